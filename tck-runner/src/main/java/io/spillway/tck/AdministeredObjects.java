package io.spillway.tck;

import com.sun.ts.lib.porting.TSJMSObjectsInterface;
import com.sun.ts.lib.util.TestUtil;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnectionFactory;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The TCK's porting class: where its tests get factories and destinations. The TCK creates it by
 * name, so its state is static. Each {@link TestEnvironment} loads a copy of its own.
 */
public final class AdministeredObjects implements TSJMSObjectsInterface {
  static final String DURABLE_FACTORY = "DURABLE_SUB_CONNECTION_FACTORY";
  static final String CLIENT_ID = "cts";

  private static volatile @Nullable SpillwayConnectionFactory plain;
  private static volatile @Nullable SpillwayConnectionFactory withClientId;

  /** Connects this copy of the TCK to its broker, and starts the harness. */
  public static void install(BrokerFixture broker, Properties properties) {
    SpillwayConnectionFactory durable = broker.newFactory();
    durable.setClientID(CLIENT_ID);
    plain = broker.newFactory();
    withClientId = durable;
    startHarness(properties);
  }

  static void startHarness(Properties properties) {
    PrintWriter log = new PrintWriter(System.err, true, Charset.defaultCharset());
    TestUtil.setCurrentTest("tck", log, log);
    TestUtil.initNoLogging(properties);
  }

  @Override
  public Queue getQueue(String name) {
    try (JMSContext context = factory("").createContext()) {
      return context.createQueue(name);
    }
  }

  @Override
  public Topic getTopic(String name) {
    try (JMSContext context = factory("").createContext()) {
      return context.createTopic(name);
    }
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

  private static SpillwayConnectionFactory factory(String name) {
    return Objects.requireNonNull(name.endsWith(DURABLE_FACTORY) ? withClientId : plain);
  }
}
