package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.FixedCountSubscriptionRecoveryPolicy;
import org.apache.activemq.broker.region.policy.FixedSizedSubscriptionRecoveryPolicy;
import org.apache.activemq.broker.region.policy.LastImageSubscriptionRecoveryPolicy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.region.policy.SubscriptionRecoveryPolicy;
import org.apache.activemq.broker.region.policy.TimedSubscriptionRecoveryPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs one program for each way of consuming, on the peer that has it and on Spillway. */
@Tag("slow")
class ConsumingComparisonTest {
  private static final long QUIET_MILLIS = 1500;

  @TempDir Path directory;

  /** Uses a broker through a transacted session, and returns what it saw. */
  private interface Program {
    Object run(Session session) throws Exception;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "o.a,queue://o.b | [1 at o.a, 3 at o.b]",
        "o.* | [1 at o.a, 3 at o.b]",
        "o.> | [1 at o.a, 3 at o.b, 4 at o.b.c]",
        "o.a,o.*,o.b.c | [1 at o.a, 3 at o.b, 4 at o.b.c]"
      })
  void aListOfQueuesOrAWildcard(String name, String expected) throws Exception {
    Program program =
        session -> {
          send(session, session.createQueue("o.a"), 1);
          MessageConsumer consumer = session.createConsumer(session.createQueue(name), "n <> 2");
          send(session, session.createQueue("o.a"), 2);
          send(session, session.createQueue("o.b"), 3);
          send(session, session.createQueue("o.b.c"), 4);
          send(session, session.createTopic("t"), 5);
          return read(consumer).stream().sorted().toList();
        };

    assertThat(onSpillway("", program))
        .isEqualTo(onClassic(broker -> {}, program))
        .hasToString(expected);
  }

  @Test
  void aListOfTopicsThatOverlap() throws Exception {
    Program program =
        session -> {
          MessageConsumer consumer = session.createConsumer(session.createTopic("t.a,t.*,u"));
          int number = 0;
          for (String topic : List.of("t.a", "t.b", "u", "v")) {
            send(session, session.createTopic(topic), ++number);
          }
          return read(consumer).stream().sorted().toList();
        };

    assertThat(onSpillway("", program))
        .isEqualTo(onClassic(broker -> {}, program))
        .hasToString("[1 at t.a, 2 at t.b, 3 at u]");
  }

  @Test
  void onlyClassicGivesAWildcardItsOwnDeadLetters() throws Exception {
    Program program =
        session -> {
          send(session, session.createQueue("q"), 1);
          MessageConsumer consumer = session.createConsumer(session.createQueue(">"));
          List<String> first = read(consumer);
          session.rollback();
          return List.of(first, read(consumer).size());
        };

    assertThat(onClassic(broker -> {}, program)).hasToString("[[1 at q], 1]");
    assertThat(onSpillway("&maxDeliveries=1", program)).hasToString("[[1 at q], 0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "retainMessages=1 | [4 at t.a, 5 at t.a]",
        "retainMessages=3 | [2 at t.a, 4 at t.a, 5 at t.a]",
        "retainTime=1m | [1 at t.a, 2 at t.a, 4 at t.a, 5 at t.a]",
        "retainBytes=1MB | [1 at t.a, 2 at t.a, 4 at t.a, 5 at t.a]"
      })
  void aRetroactiveConsumer(String setting, String expected) throws Exception {
    var entry = new PolicyEntry();
    entry.setSubscriptionRecoveryPolicy(classicPolicyFor(setting));
    var policies = new PolicyMap();
    policies.setDefaultEntry(entry);
    Program program = subscribingLate("t.*?consumer.retroactive=true");

    assertThat(onSpillway("&" + setting, program))
        .isEqualTo(onClassic(broker -> broker.setDestinationPolicy(policies), program))
        .hasToString(expected);
  }

  private static SubscriptionRecoveryPolicy classicPolicyFor(String setting) {
    var count = new FixedCountSubscriptionRecoveryPolicy();
    count.setMaximumSize(3);
    return switch (setting) {
      case "retainMessages=1" -> new LastImageSubscriptionRecoveryPolicy();
      case "retainMessages=3" -> count;
      case "retainTime=1m" -> new TimedSubscriptionRecoveryPolicy();
      default -> new FixedSizedSubscriptionRecoveryPolicy();
    };
  }

  @Test
  void aRetroactiveAddress() throws Exception {
    Program program = subscribingLate("t.a");

    assertThat(onSpillway("&retainMessages=3&retroactive=true", program))
        .isEqualTo(onArtemis(new AddressSettings().setRetroactiveMessageCount(3), program))
        .hasToString("[2 at t.a, 4 at t.a, 5 at t.a]");
  }

  private static Program subscribingLate(String name) {
    return session -> {
      for (int number = 1; number <= 4; number++) {
        send(session, session.createTopic("t.a"), number);
      }
      MessageConsumer consumer = session.createConsumer(session.createTopic(name), "n <> 3");
      List<String> seen = read(consumer);
      send(session, session.createTopic("t.a"), 5);
      seen.addAll(read(consumer));
      return seen;
    };
  }

  private Object onArtemis(AddressSettings settings, Program program) throws Exception {
    var configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("in-process", "vm://0")
        .addAddressSetting("t.#", settings);
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    try (var factory =
        new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory("vm://0")) {
      return run(factory, program);
    } finally {
      broker.stop();
    }
  }

  private static void send(Session session, Destination to, int number) throws JMSException {
    Message message = session.createMessage();
    message.setIntProperty("n", number);
    session.createProducer(to).send(message);
    session.commit();
  }

  /** Returns each message's number and JMSDestination. */
  private static List<String> read(MessageConsumer consumer) throws JMSException {
    List<String> seen = new ArrayList<>();
    for (Message it = consumer.receive(QUIET_MILLIS);
        it != null;
        it = consumer.receive(QUIET_MILLIS)) {
      Destination at = it.getJMSDestination();
      String name = at instanceof Topic topic ? topic.getTopicName() : ((Queue) at).getQueueName();
      seen.add(it.getIntProperty("n") + " at " + name);
    }
    return seen;
  }

  private static Object run(ConnectionFactory factory, Program program) throws Exception {
    try (Connection connection = factory.createConnection()) {
      connection.start();
      return program.run(connection.createSession(true, Session.SESSION_TRANSACTED));
    }
  }

  private static Object onSpillway(String settings, Program program) throws Exception {
    try (var listener = BrokerListener.start("vm://consuming?port=0&persistent=false" + settings);
        var factory = new SpillwayConnectionFactory("failover:(" + listener.url() + ")")) {
      return run(factory, program);
    }
  }

  private Object onClassic(Consumer<BrokerService> setup, Program program) throws Exception {
    var broker = new BrokerService();
    broker.setBrokerName("consuming");
    broker.setDataDirectoryFile(directory.toFile());
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.setAdvisorySupport(false);
    setup.accept(broker);
    broker.start();
    try {
      var factory = new ActiveMQConnectionFactory("vm://consuming?create=false");
      factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
      return run(factory, program);
    } finally {
      broker.stop();
    }
  }
}
