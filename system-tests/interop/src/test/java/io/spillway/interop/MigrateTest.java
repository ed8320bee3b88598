package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.BrokerListener;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.Topic;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQSession;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Moves queues out of real brokers, with the command as its users run it. */
@Tag("slow")
class MigrateTest {
  private static final long HOUR = 3_600_000;

  @TempDir Path directory;

  /** Its class is not among the jars that the command gets, so it could not deserialize one. */
  record Order(String item) implements Serializable {}

  @ParameterizedTest
  @EnumSource
  void aRunThatIsKilledAndRepeatedLosesAndDoublesNothing(Peer.Kind kind) throws Exception {
    // Small batches make the run last long enough for the kill to come on the way.
    moveWithAKill(kind, 2_000, 1, "--batch=5");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("full-size")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void soDoesOneOfAHundredThousandMessages(Peer.Kind kind) throws Exception {
    moveWithAKill(kind, 100_000, 30_000, "--batch=500");
  }

  private void moveWithAKill(Peer.Kind kind, int count, int killAfter, String batch)
      throws Exception {
    try (Peer peer = Peer.start(kind, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      Session session = source.createSession(Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue("orders"));
      for (int i = 0; i < count; i++) {
        Message message = session.createTextMessage(bodyOf(i));
        message.setIntProperty("number", i);
        producer.setDisableMessageID(i % 2 == 0); // Artemis takes the hint.
        // JMS promises order only within a delivery mode, so each priority has just one.
        int mode = priorityOf(i) == 8 ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
        producer.send(message, mode, priorityOf(i), 0);
        if (i % 1000 == 999) {
          session.commit();
        }
      }
      try (var killed =
          new Migration(
              directory,
              peer,
              Migration.targetUrl(directory),
              Migration.peerJars(),
              batch,
              "jms/Orders")) {
        killed.killAfter(killAfter);
      }
      try (var again =
          new Migration(
              directory,
              peer,
              Migration.targetUrl(directory),
              Migration.peerJars(),
              batch,
              "jms/Orders")) {
        String output = again.exitsWith(0);
        assertThat(output).as("the kill came on the way").containsPattern("'orders': moved [1-9]");
      }
      assertThat(
              session
                  .createBrowser(session.createQueue("orders"))
                  .getEnumeration()
                  .hasMoreElements())
          .isFalse();
    }
    try (var factory = new SpillwayConnectionFactory(Migration.targetUrl(directory));
        JMSContext jms = factory.createContext()) {
      JMSConsumer moved = jms.createConsumer(jms.createQueue("orders"));
      Comparator<Integer> urgentFirst = Comparator.comparing(i -> -priorityOf(i));
      for (int i : IntStream.range(0, count).boxed().sorted(urgentFirst).toList()) {
        Message message = moved.receiveNoWait();
        assertThat(message.getIntProperty("number")).isEqualTo(i);
        assertThat(message.getBody(String.class)).isEqualTo(bodyOf(i));
        assertThat(message.getJMSPriority()).isEqualTo(priorityOf(i));
      }
      assertThat(moved.receiveNoWait()).isNull();
    }
  }

  @Test
  void aLargeMessageOfArtemisNeedNotFitTheHeap() throws Exception {
    Path file = directory.resolve("body");
    var random = new Random(1);
    byte[] megabyte = new byte[1 << 20];
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int i = 0; i < 140; i++) {
        random.nextBytes(megabyte);
        out.write(megabyte);
      }
    }
    String target = Migration.targetUrl(directory);
    try (Peer peer = Peer.start(Peer.Kind.ARTEMIS, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      Session session = source.createSession();
      Message message = session.createBytesMessage();
      message.setObjectProperty("JMS_AMQ_InputStream", Files.newInputStream(file));
      session.createProducer(session.createQueue("orders")).send(message);
      try (var run = new Migration(directory, peer, target, Migration.peerJars(), "jms/Orders")) {
        assertThat(run.exitsWith(0)).contains("moved 1");
      }
    }
    Path copy = directory.resolve("copy");
    try (var factory = new SpillwayConnectionFactory(target);
        JMSContext jms = factory.createContext()) {
      jms.createConsumer(jms.createQueue("orders"))
          .receiveNoWait()
          .setObjectProperty("JMS_AMQ_SaveStream", Files.newOutputStream(copy));
    }
    assertThat(Files.mismatch(file, copy)).isEqualTo(-1);
  }

  private static String bodyOf(int number) {
    return "order " + number + " " + "x".repeat(200);
  }

  private static int priorityOf(int number) {
    return number % 7 == 0 ? 8 : 4;
  }

  @ParameterizedTest
  @CsvSource({
    "CLASSIC, ?jms.useCompression=true, false",
    "CLASSIC, '', true",
    "ARTEMIS, '', false"
  })
  void everyKindOfMessageArrivesWhole(Peer.Kind kind, String options, boolean javaxClient)
      throws Exception {
    List<String> jars = javaxClient ? List.of("--jars=target/javax-client") : Migration.peerJars();
    byte[] large = new byte[300_000];
    new Random(1).nextBytes(large);
    Message first;
    try (Peer peer = Peer.start(kind, directory.resolve("peer"));
        Connection source = peer.connect(options)) {
      first = sendEveryKind(source.createSession(), large);
      try (var dry =
          new Migration(
              directory, peer, Migration.targetUrl(directory), jars, "--dry-run", "orders")) {
        assertThat(dry.exitsWith(0)).contains("'orders': would move 8.");
        assertThat(directory.resolve("target")).doesNotExist();
      }
      try (var server = BrokerListener.start(Migration.targetUrl(directory) + "&port=0");
          var real =
              new Migration(directory, peer, server.url(), jars, "--rename=orders=new", "orders")) {
        assertThat(real.exitsWith(0)).contains("'orders' to 'new': moved 8.");
      }
    }
    try (var factory =
            new SpillwayConnectionFactory(
                Migration.targetUrl(directory) + "&trustedPackages=io.spillway.interop");
        JMSContext jms = factory.createContext()) {
      JMSConsumer moved = jms.createConsumer(jms.createQueue("new"));
      assertHeadersAndProperties(moved.receiveNoWait(), first);
      assertThat(moved.receiveBodyNoWait(byte[].class)).isEqualTo(large);
      assertThat(moved.receiveNoWait().getBody(Map.class))
          .isEqualTo(Map.of("price", 2.5, "grade", 'a'));
      StreamMessage stream = (StreamMessage) moved.receiveNoWait();
      assertThat(List.of(stream.readObject(), stream.readObject())).containsExactly(7L, "seven");
      assertThat(moved.receiveBodyNoWait(Order.class)).isEqualTo(new Order("tea"));
      assertThat(moved.receiveBodyNoWait(Serializable.class)).isEqualTo(large);
      assertThat(((ObjectMessage) moved.receiveNoWait()).getObject()).isNull();
      assertThat(moved.receiveNoWait().getJMSCorrelationIDAsBytes()).containsExactly(1, 2);
      assertThat(moved.receiveNoWait()).isNull();
      assertThat(jms.createConsumer(jms.createQueue("spillway.migrate")).receiveNoWait()).isNull();
    }
  }

  private static Message sendEveryKind(Session session, byte[] large) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue("orders"));
    Message text = session.createTextMessage("größe 😀");
    text.setJMSCorrelationID("request 1");
    text.setJMSType("order");
    text.setJMSReplyTo(session.createTopic("replies"));
    text.setStringProperty("JMSXGroupID", "ann");
    for (Object value : List.of(true, (byte) 1, (short) 2, 3, 4L, 5f, 6d, "7")) {
      text.setObjectProperty("a" + value.getClass().getSimpleName(), value);
    }
    producer.send(text, DeliveryMode.PERSISTENT, 9, HOUR);
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(large);
    MapMessage map = session.createMapMessage();
    map.setDouble("price", 2.5);
    map.setChar("grade", 'a');
    StreamMessage stream = session.createStreamMessage();
    stream.writeLong(7);
    stream.writeString("seven");
    Message plain = session.createMessage();
    plain.setJMSCorrelationIDAsBytes(new byte[] {1, 2});
    for (Message message :
        List.of(
            bytes,
            map,
            stream,
            session.createObjectMessage(new Order("tea")),
            session.createObjectMessage(large),
            session.createObjectMessage(),
            plain)) {
      producer.send(message);
    }
    return text;
  }

  private static void assertHeadersAndProperties(Message copy, Message original)
      throws JMSException {
    assertThat(copy.getBody(String.class)).isEqualTo("größe 😀");
    assertThat(copy.getJMSCorrelationID()).isEqualTo("request 1");
    assertThat(copy.getJMSType()).isEqualTo("order");
    assertThat(((Topic) copy.getJMSReplyTo()).getTopicName()).isEqualTo("replies");
    assertThat(copy.getJMSPriority()).isEqualTo(9);
    // A time to live that started afresh would be later by the seconds that the two runs took.
    long tookMillis = copy.getJMSTimestamp() - original.getJMSTimestamp();
    assertThat(copy.getJMSExpiration())
        .isCloseTo(original.getJMSExpiration(), Offset.offset(tookMillis * 3 / 4));
    assertThat(copy.getStringProperty("JMSXGroupID")).isEqualTo("ann");
    assertThat(copy.getStringProperty("JMS_Spillway_OriginalMessageID"))
        .isEqualTo(original.getJMSMessageID());
    assertThat(copy.getLongProperty("JMS_Spillway_OriginalTimestamp"))
        .isEqualTo(original.getJMSTimestamp());
    for (Object value : List.of(true, (byte) 1, (short) 2, 3, 4L, 5f, 6d, "7")) {
      assertThat(copy.getObjectProperty("a" + value.getClass().getSimpleName())).isEqualTo(value);
    }
  }

  @Test
  void classicsMapsAndListsArriveWhole() throws Exception {
    Object order = Map.of("lines", List.of("tea", Map.of("grade", 'a'), 2L));
    try (Peer peer = Peer.start(Peer.Kind.CLASSIC, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      Session session = source.createSession();
      MapMessage message = session.createMapMessage();
      message.setObject("order", order);
      message.setObjectProperty("order", order);
      session.createProducer(session.createQueue("orders")).send(message);
      try (var run =
          new Migration(
              directory, peer, Migration.targetUrl(directory), Migration.peerJars(), "orders")) {
        assertThat(run.exitsWith(0)).contains("moved 1");
      }
    }
    try (var factory = new SpillwayConnectionFactory(Migration.targetUrl(directory));
        JMSContext jms = factory.createContext()) {
      Message moved = jms.createConsumer(jms.createQueue("orders")).receiveNoWait();
      assertThat(moved.getObjectProperty("order")).isEqualTo(order);
      assertThat(moved.getBody(Object.class)).isEqualTo(Map.of("order", order));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFactoryThatBypassesTransactionsIsRefused(Peer.Kind kind) throws Exception {
    String option = kind == Peer.Kind.ARTEMIS ? "?preAcknowledge=true" : "\r\nxa=true";
    try (Peer peer = Peer.start(kind, directory.resolve("peer"));
        var run =
            new Migration(
                directory,
                new Peer(kind, peer.url() + option, peer),
                Migration.targetUrl(directory),
                Migration.peerJars(),
                "orders")) {
      assertThat(run.exitsWith(1)).contains("acknowledges outside the transaction");
    }
  }

  @Test
  void aMessageThatWouldArriveWithoutItsBodyStaysInTheSource() throws Exception {
    try (Peer peer = Peer.start(Peer.Kind.CLASSIC, directory.resolve("peer"));
        Connection source = peer.connect("")) {
      var session = (ActiveMQSession) source.createSession();
      Message blob = session.createBlobMessage(directory.resolve("blob").toUri().toURL());
      session.createProducer(session.createQueue("orders")).send(blob);

      try (var run =
          new Migration(
              directory, peer, Migration.targetUrl(directory), Migration.peerJars(), "orders")) {
        assertThat(run.exitsWith(1)).contains(blob.getJMSMessageID(), "--selector");
      }
      assertThat(session.createConsumer(session.createQueue("orders")).receive(120_000))
          .isNotNull();
    }
  }
}
