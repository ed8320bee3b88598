package io.spillway.tck;

import com.sun.ts.lib.porting.TSJMSObjectsInterface;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import java.util.Properties;
import java.util.Set;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.JmsQueue;
import org.apache.qpid.jms.JmsTopic;

/** The porting class for a run through Qpid JMS, over AMQP. See {@link AdministeredObjects}. */
public final class QpidObjects implements TSJMSObjectsInterface {
  /**
   * These tests read a queue while the consumer of their set-up is open on it, and AMQP cannot
   * recall what that one has prefetched. Each test's thread has its name.
   */
  private static final Set<String> WITHOUT_PREFETCH =
      Set.of("queueReceiveTests", "queueReceiveBodyTests", "queueReceiveBodyExceptionTests");

  private static volatile String url = "";

  /** Connects this copy of the TCK to its broker, and starts the harness. */
  public static void install(BrokerFixture broker, Properties properties) {
    url = broker.url().replace("tcp://", "amqp://");
    AdministeredObjects.startHarness(properties);
  }

  @Override
  public Queue getQueue(String name) {
    return new JmsQueue(name);
  }

  @Override
  public Topic getTopic(String name) {
    return new JmsTopic(name);
  }

  @Override
  public ConnectionFactory getConnectionFactory(String name) {
    return factory(name);
  }

  @Override
  public QueueConnectionFactory getQueueConnectionFactory(String name) {
    return factory(name);
  }

  @Override
  public TopicConnectionFactory getTopicConnectionFactory(String name) {
    return factory(name);
  }

  private static JmsConnectionFactory factory(String name) {
    boolean pulls = WITHOUT_PREFETCH.contains(Thread.currentThread().getName());
    var factory = new JmsConnectionFactory(url + (pulls ? "?jms.prefetchPolicy.all=0" : ""));
    if (name.endsWith(AdministeredObjects.DURABLE_FACTORY)) {
      factory.setClientID(AdministeredObjects.CLIENT_ID);
    }
    return factory;
  }
}
