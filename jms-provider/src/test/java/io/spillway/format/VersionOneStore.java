package io.spillway.format;

import static org.awaitility.Awaitility.await;

import io.spillway.link.HostLink;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.platform.Platform;
import io.spillway.testing.TestBroker;
import io.spillway.testing.TestClock;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.XASession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Writes the store that {@link VersionOneTest} keeps a copy of. That copy stands for what users
 * have on disk, so it must never be written again. A new format gets a store of its own beside it.
 */
final class VersionOneStore {
  static final String OPTIONS =
      "journalFileSize=64KB&largeTransactionMessages=2&destination.ticks.highWatermark=1";

  static final UUID FAILOVER_SESSION = new UUID(5, 6);
  static final long LAST_NUMBERED_SEND = 41;

  /** One value of each type that a property can have. */
  static final Map<String, Object> VALUES =
      Map.of(
          "flag", true, "byte", (byte) 1, "short", (short) 2, "int", 3, "long", 4L, "float", 5.5f,
          "double", 6.5, "text", "grüße €");

  private VersionOneStore() {}

  /** Takes the directory to write, whose contents are then zipped. */
  public static void main(String[] args) throws Exception {
    write(Path.of(args[0]), OPTIONS, broker -> {});
  }

  /** Writes all that version 1 could hold, and then whatever a later version adds. */
  static void write(Path directory, String options, Consumer<TestBroker> additions)
      throws Exception {
    // Its clock is in 2027, and the test's stays there.
    Platform system = Platform.system();
    try (var broker =
        new TestBroker(
            new Platform(system.disk(), new TestClock(), system.scheduler()), directory, options)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      send(session, "orders", "copied forward");
      session
          .createSharedDurableConsumer(session.createTopic("prices"), "ledger", "pence > 1")
          .close();
      churnUntilReclaimed(session, directory.resolve("journal/0000000001.log"));
      writeRecentCommands(broker, session);
      writeEveryBody(session);
      spillATemporarySubscription(session);
      sendAsAFailoverSession(broker);
      additions.accept(broker);
    }
  }

  private static void churnUntilReclaimed(Session session, Path firstSegment) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue("churn"));
    for (int i = 0; i < 3; i++) {
      send(session, "churn", "x".repeat(60_000));
      consumer.receive();
    }
    await().until(() -> !Files.exists(firstSegment));
  }

  private static void writeRecentCommands(TestBroker broker, Session session) throws Exception {
    TextMessage price = session.createTextMessage("tea");
    price.setIntProperty("pence", 2);
    price.setStringProperty("_AMQ_DUPL_ID", "first price");
    session.createProducer(session.createTopic("prices")).send(price);
    session.createSharedDurableConsumer(session.createTopic("prices"), "gone").close();
    session.unsubscribe("gone");
    MessageProducer orders = session.createProducer(session.createQueue("orders"));
    orders.send(session.createTextMessage("spilled"), DeliveryMode.NON_PERSISTENT, 0, 0);
    orders.setDeliveryDelay(60_000);
    orders.send(session.createTextMessage("delayed"));

    Session large = broker.session(Session.SESSION_TRANSACTED);
    send(large, "orders", "one", "two", "three");
    large.commit();
    send(large, "orders", "never", "ever");
    large.createConsumer(large.createQueue("orders")).receive();
    large.rollback();

    send(session, "requests", "held");
    XASession branch = broker.connection().createXASession();
    branch.getXAResource().start(new FixedXid(), XAResource.TMNOFLAGS);
    send(branch, "orders", "prepared");
    takeInBranch(broker);
    branch.getXAResource().end(new FixedXid(), XAResource.TMSUCCESS);
    branch.getXAResource().prepare(new FixedXid());
  }

  private static void writeEveryBody(Session session) throws JMSException {
    Message headers = session.createMessage();
    headers.setJMSType("type");
    headers.setJMSCorrelationID("correlation");
    headers.setJMSReplyTo(session.createTopic("replies"));
    MapMessage map = session.createMapMessage();
    for (Map.Entry<String, Object> value : VALUES.entrySet()) {
      headers.setObjectProperty(value.getKey(), value.getValue());
      map.setObject(value.getKey(), value.getValue());
    }
    BytesMessage bytes = session.createBytesMessage();
    bytes.writeBytes(new byte[] {1, 2});
    StreamMessage stream = session.createStreamMessage();
    stream.writeChar('c');
    stream.writeBytes(new byte[] {3});
    stream.writeObject(null);
    MessageProducer producer = session.createProducer(session.createQueue("bodies"));
    producer.send(headers, DeliveryMode.PERSISTENT, 7, Duration.ofDays(1).toMillis());
    for (Message message : List.of(map, bytes, stream, session.createObjectMessage(8L))) {
      producer.send(message);
    }
  }

  /** Only spill files ever hold the definition of something temporary. */
  private static void spillATemporarySubscription(Session session) throws JMSException {
    Topic ticks = session.createTopic("ticks");
    session.createConsumer(ticks);
    for (int i = 0; i < 3; i++) {
      session.createProducer(ticks).send(session.createTextMessage("tick"));
    }
  }

  private static void sendAsAFailoverSession(TestBroker broker) {
    var link = (HostLink) broker.broker().connect(null, null, e -> {});
    Address queue = Address.queue("numbered");
    link.openSession(SessionLink.Mode.DIRECT, FAILOVER_SESSION)
        .send(queue, new MessageBuilder(queue).persistent(true).build(), LAST_NUMBERED_SEND)
        .await();
    link.closeLost();
  }

  private static void takeInBranch(TestBroker broker) throws JMSException, XAException {
    var connection = broker.connection();
    connection.start();
    XASession joined = connection.createXASession();
    joined.getXAResource().start(new FixedXid(), XAResource.TMJOIN);
    joined.createConsumer(joined.createQueue("requests")).receive();
    joined.getXAResource().end(new FixedXid(), XAResource.TMSUCCESS);
  }

  private static void send(Session session, String queue, String... texts) throws JMSException {
    for (String text : texts) {
      session.createProducer(session.createQueue(queue)).send(session.createTextMessage(text));
    }
  }

  static final class FixedXid implements Xid {
    @Override
    public int getFormatId() {
      return 7;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {1, 2, 3};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {4};
    }
  }
}
