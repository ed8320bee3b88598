package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.DivertConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.DestinationInterceptor;
import org.apache.activemq.broker.region.policy.IndividualDeadLetterStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.region.virtual.CompositeQueue;
import org.apache.activemq.broker.region.virtual.FilteredDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestination;
import org.apache.activemq.broker.region.virtual.VirtualDestinationInterceptor;
import org.apache.activemq.broker.region.virtual.VirtualTopic;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs one program for each routing feature, on the peer that has it and on Spillway. */
@Tag("slow")
class RoutingComparisonTest {
  private static final long QUIET_MILLIS = 1500;

  @TempDir Path directory;

  /** Uses a broker through a transacted session, and returns what it saw. */
  private interface Program {
    Object run(Session session) throws Exception;
  }

  @Test
  void aCompositeSend() throws Exception {
    Program program =
        session -> {
          MessageConsumer news = session.createConsumer(session.createTopic("news"));
          send(session, session.createQueue("a, queue://b,topic://news,a"), 1);
          return List.of(read(session, "a"), read(session, "b"), read(news));
        };

    assertThat(onSpillway("", program))
        .isEqualTo(onClassic(broker -> {}, program))
        .hasToString("[[1 at a], [1 at b], [1 at news]]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "copy | [[1 at in, 2 at in], [2 at out]]",
        "divert | [[1 at in], [2 at out]]",
        "forwardOnly | [[], [2 at out]]"
      })
  void aCompositeQueueWithASelector(String mode, String expected) throws Exception {
    var filtered = new FilteredDestination();
    filtered.setQueue("out");
    filtered.setSelector("n = 2");
    var composite = new CompositeQueue();
    composite.setName("in");
    composite.setForwardTo(List.of(filtered));
    composite.setForwardOnly(!mode.equals("copy"));
    composite.setSendWhenNotMatched(mode.equals("divert"));

    assertThat(onSpillway(forward(mode), RoutingComparisonTest::forwardTwo))
        .isEqualTo(
            onClassic(broker -> intercept(broker, composite), RoutingComparisonTest::forwardTwo))
        .hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"copy | [[1 at in, 2 at in], [2 at out]]", "divert | [[1 at in], [2 at out]]"})
  void aDivert(String mode, String expected) throws Exception {
    var divert =
        new DivertConfiguration()
            .setName("d")
            .setAddress("in")
            .setForwardingAddress("out")
            .setFilterString("n = 2")
            .setExclusive(mode.equals("divert"));
    Consumer<Configuration> setup =
        broker ->
            broker
                .addQueueConfiguration(anycast("in"))
                .addQueueConfiguration(anycast("out"))
                .addDivertConfiguration(divert);

    assertThat(onSpillway(forward(mode), RoutingComparisonTest::forwardTwo))
        .isEqualTo(onArtemis(setup, RoutingComparisonTest::forwardTwo))
        .hasToString(expected);
  }

  @Test
  void aMirroredQueue() throws Exception {
    Program program =
        session -> {
          MessageConsumer mirror =
              session.createConsumer(session.createTopic("VirtualTopic.Mirror.q"));
          send(session, session.createQueue("q"), 1);
          return List.of(numbers(read(mirror)), read(session, "q"));
        };

    assertThat(
            onSpillway(
                "forward.m.from=>&forward.m.to=topic://VirtualTopic.Mirror.{queue}", program))
        .isEqualTo(onClassic(broker -> broker.setUseMirroredQueues(true), program))
        .hasToString("[[1], [1 at q]]");
  }

  @Test
  void aDeclaredQueueOfAVirtualTopicWithAnotherName() throws Exception {
    var topic = new VirtualTopic();
    topic.setName("events.>");
    topic.setPrefix("Sub.*.");
    Consumer<BrokerService> setup =
        broker -> {
          intercept(broker, topic);
          broker.setDestinations(new ActiveMQDestination[] {new ActiveMQQueue("Sub.A.events.eu")});
        };
    Program program =
        session -> {
          send(session, session.createTopic("events.eu"), 1);
          return List.of(
              numbers(read(session, "Sub.A.events.eu")), read(session, "Sub.B.events.eu"));
        };

    assertThat(onSpillway("virtualTopics=Sub.*.{events.>}&queues=Sub.A.events.eu", program))
        .isEqualTo(onClassic(setup, program))
        .hasToString("[[1], []]");
  }

  @Test
  void aDeadLetterQueueForEachQueue() throws Exception {
    var strategy = new IndividualDeadLetterStrategy();
    strategy.setQueuePrefix("DLQ.");
    var entry = new PolicyEntry();
    entry.setDeadLetterStrategy(strategy);
    var policies = new PolicyMap();
    policies.setDefaultEntry(entry);
    Program program =
        session -> {
          send(session, session.createQueue("q"), 1);
          MessageConsumer consumer = session.createConsumer(session.createQueue("q"));
          while (consumer.receive(QUIET_MILLIS) != null) {
            session.rollback();
          }
          return numbers(read(session, "DLQ.q"));
        };

    assertThat(onSpillway("deadLetterQueue=DLQ.{queue}", program))
        .isEqualTo(onClassic(broker -> broker.setDestinationPolicy(policies), program))
        .hasToString("[1]");
  }

  @Test
  void anAbandonedSubscriptionIsDeleted() throws Exception {
    Consumer<BrokerService> setup =
        broker -> {
          broker.setOfflineDurableSubscriberTimeout(1000);
          broker.setOfflineDurableSubscriberTaskSchedule(200);
        };
    Program program =
        session -> {
          Topic topic = session.createTopic("t");
          // Opening it starts its time again, so each try leaves it alone for longer than that.
          await()
              .pollDelay(Duration.ZERO)
              .atMost(Duration.ofMinutes(1))
              .until(
                  () -> {
                    session.createDurableSubscriber(topic, "s").close();
                    send(session, topic, 1);
                    session.createConsumer(session.createQueue("empty")).receive(4000);
                    try (MessageConsumer again = session.createDurableSubscriber(topic, "s")) {
                      return read(again).isEmpty();
                    }
                  });
          return "deleted";
        };

    assertThat(onSpillway("deleteWhenIdle=1s", program)).isEqualTo(onClassic(setup, program));
  }

  @Test
  void theSendersName() throws Exception {
    Program program =
        session -> {
          Message forged = session.createMessage();
          forged.setStringProperty("JMSXUserID", "bob");
          session.createProducer(session.createQueue("q")).send(forged);
          session.commit();
          return session
              .createConsumer(session.createQueue("q"))
              .receive(30_000)
              .getStringProperty("JMSXUserID");
        };

    assertThat(onSpillway("populateUserId=true", program))
        .isEqualTo(onClassic(broker -> broker.setPopulateJMSXUserID(true), program))
        .isEqualTo("ann");
  }

  @Test
  void qualifiedNames() throws Exception {
    Program program =
        session -> {
          MessageConsumer one = session.createConsumer(session.createTopic("t::one"));
          session.createConsumer(session.createTopic("t::two")).close();
          send(session, session.createTopic("t::two"), 1);
          send(session, session.createTopic("t"), 2);
          send(session, session.createQueue("address::q"), 3);
          return List.of(
              numbers(read(one)),
              numbers(read(session, "t::two")),
              numbers(read(session, "address::q")));
        };
    Consumer<Configuration> setup =
        broker -> broker.addAddressSetting("#", new AddressSettings().setAutoDeleteQueues(false));

    assertThat(onSpillway("", program))
        .isEqualTo(onArtemis(setup, program))
        .hasToString("[[2], [1, 2], [3]]");
  }

  @Test
  void aSchemeBeforeAName() throws Exception {
    Program program =
        session -> {
          send(session, session.createQueue("queue://q"), 1);
          return numbers(read(session, "q"));
        };

    assertThat(onSpillway("", program))
        .isEqualTo(onArtemis(broker -> broker.addQueueConfiguration(anycast("q")), program))
        .hasToString("[1]");
  }

  @Test
  void withoutAutoCreate() throws Exception {
    Consumer<Configuration> setup =
        broker ->
            broker
                .addQueueConfiguration(anycast("q"))
                .addAddressSetting(
                    "#",
                    new AddressSettings().setAutoCreateQueues(false).setAutoCreateAddresses(false));
    Program program =
        session -> {
          send(session, session.createQueue("q"), 1);
          assertThatThrownBy(() -> send(session, session.createQueue("typo"), 2))
              .isInstanceOf(JMSException.class);
          return read(session, "q");
        };

    assertThat(onSpillway("autoCreate=false&queues=q", program))
        .isEqualTo(onArtemis(setup, program))
        .hasToString("[1 at q]");
  }

  @Test
  void aMapOrListInAPropertyAndABody() throws Exception {
    Object nested = Map.of("lines", List.of(Map.of("count", 2L), "tea"));
    Program program =
        session -> {
          MapMessage sent = session.createMapMessage();
          sent.setObject("order", nested);
          sent.setObjectProperty("tags", List.of(1, "a"));
          session.createProducer(session.createQueue("q")).send(sent);
          session.commit();
          var got = (MapMessage) session.createConsumer(session.createQueue("q")).receive(30_000);
          return List.of(got.getObject("order"), got.getObjectProperty("tags"));
        };

    assertThat(onSpillway("", program))
        .isEqualTo(onClassic(broker -> {}, program))
        .isEqualTo(List.of(nested, List.of(1, "a")));
  }

  private static String forward(String mode) {
    return "forward.f.from=in&forward.f.to=out&forward.f.selector=n = 2&forward.f.mode=" + mode;
  }

  private static Object forwardTwo(Session session) throws JMSException {
    send(session, session.createQueue("in"), 1);
    send(session, session.createQueue("in"), 2);
    return List.of(read(session, "in"), read(session, "out"));
  }

  private static void send(Session session, Destination to, int number) throws JMSException {
    Message message = session.createMessage();
    message.setIntProperty("n", number);
    session.createProducer(to).send(message);
    session.commit();
  }

  private static List<String> read(Session session, String queue) throws JMSException {
    return read(session.createConsumer(session.createQueue(queue)));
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

  private static List<String> numbers(List<String> seen) {
    return seen.stream().map(each -> each.substring(0, each.indexOf(' '))).toList();
  }

  private static Object run(ConnectionFactory factory, Program program) throws Exception {
    try (Connection connection = factory.createConnection("ann", "secret")) {
      connection.setClientID("shop");
      connection.start();
      return program.run(connection.createSession(true, Session.SESSION_TRANSACTED));
    }
  }

  private static Object onSpillway(String settings, Program program) throws Exception {
    String url =
        "vm://routing?persistent=false&users.ann=secret"
            + (settings.isEmpty() ? "" : "&" + settings);
    try (var factory = new SpillwayConnectionFactory(url)) {
      return run(factory, program);
    }
  }

  private Object onClassic(Consumer<BrokerService> setup, Program program) throws Exception {
    var broker = new BrokerService();
    broker.setBrokerName("routing");
    broker.setDataDirectoryFile(directory.toFile());
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.setAdvisorySupport(false);
    setup.accept(broker);
    broker.start();
    try {
      var factory = new ActiveMQConnectionFactory("vm://routing?create=false");
      factory.getRedeliveryPolicy().setMaximumRedeliveries(0);
      return run(factory, program);
    } finally {
      broker.stop();
    }
  }

  private static void intercept(BrokerService broker, VirtualDestination destination) {
    var interceptor = new VirtualDestinationInterceptor();
    interceptor.setVirtualDestinations(new VirtualDestination[] {destination});
    broker.setDestinationInterceptors(new DestinationInterceptor[] {interceptor});
  }

  private Object onArtemis(Consumer<Configuration> setup, Program program) throws Exception {
    String url = "tcp://127.0.0.1:" + LoopbackCluster.freePort();
    var configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration(
            "loopback", url + "?anycastPrefix=queue://;multicastPrefix=topic://");
    setup.accept(configuration);
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    try (var factory = new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url)) {
      return run(factory, program);
    } finally {
      broker.stop();
    }
  }

  private static QueueConfiguration anycast(String name) {
    return QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST);
  }
}
