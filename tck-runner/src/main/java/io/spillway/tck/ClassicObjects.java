package io.spillway.tck;

import com.sun.ts.lib.porting.TSJMSObjectsInterface;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import java.util.Properties;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;

/**
 * The porting class for a run through ActiveMQ Classic's client. See {@link AdministeredObjects}.
 */
public final class ClassicObjects implements TSJMSObjectsInterface {
  private static volatile String url = "";

  /** Connects this copy of the TCK to its broker, and starts the harness. */
  public static void install(BrokerFixture broker, Properties properties) {
    // Or the client listens on every interface for a moment, to find a number for its ids.
    System.setProperty("activemq.idgenerator.localport", "1");
    url = broker.url();
    AdministeredObjects.startHarness(properties);
  }

  @Override
  public Queue getQueue(String name) {
    return new ActiveMQQueue(name);
  }

  @Override
  public Topic getTopic(String name) {
    return new ActiveMQTopic(name);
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

  private static ActiveMQConnectionFactory factory(String name) {
    var factory = new ActiveMQConnectionFactory(url);
    // By default the client departs from the specification, and refuses the tests' objects.
    factory.setStrictCompliance(true);
    factory.setTrustAllPackages(true);
    if (name.endsWith(AdministeredObjects.DURABLE_FACTORY)) {
      factory.setClientID(AdministeredObjects.CLIENT_ID);
    }
    return factory;
  }
}
