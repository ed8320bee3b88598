package io.spillway.server;

import static io.spillway.server.Generated.MB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.XAConnection;
import jakarta.jms.XASession;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large bodies between a client and a listener. */
class StreamingTest extends RemoteFixture {
  private static final String SMALL_THRESHOLD = "bodyFileThreshold=64KB&";

  private List<Path> bodyFiles() throws IOException {
    try (Stream<Path> files =
        Files.find(directory, 9, (path, attributes) -> path.toString().endsWith(".body"))) {
      return files.toList();
    }
  }

  private void assertNothingIsLeft() throws JMSException {
    assertThat(consumer(session(), "q").receiveNoWait()).isNull();
    eventually().ignoreExceptions().until(() -> bodyFiles().isEmpty());
  }

  private static Generated doingAt(long mark, long length, Runnable action) {
    return new Generated(length) {
      private boolean done;

      @Override
      void at(long reached) {
        if (reached >= mark && !done) {
          done = true;
          action.run();
        }
      }
    };
  }

  @Test
  void streamsOfEveryAwkwardLengthArriveWholeHoweverSmallTheLimitOnMessages() throws Exception {
    start("maxMessageSize=100KB");
    Session session = session();
    MessageConsumer consumer = consumer(session, "q");
    for (int length : new int[] {0, 1, 65_536, 65_537, 65_537 + MB, 2 * MB + 70_000}) {
      var body = new Generated(length);
      Generated.send(session, "q", body);

      assertThat(body.closed).isTrue();
      assertThat(Generated.check(consumer.receiveNoWait())).isEqualTo(length);
    }
  }

  @Test
  void ordinaryMessagesOfEveryTypeGoToFiles() throws Exception {
    start(SMALL_THRESHOLD);
    Session session = session();
    String text = "é".repeat(200_000);
    MapMessage map = session.createMapMessage();
    map.setString("text", text);
    StreamMessage stream = session.createStreamMessage();
    stream.writeString(text);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    for (Message message :
        List.of(session.createTextMessage(text), map, stream, session.createObjectMessage(text))) {
      producer.send(message);
    }
    assertThat(bodyFiles()).hasSize(4);
    Object browsed = session.createBrowser(session.createQueue("q")).getEnumeration().nextElement();

    MessageConsumer consumer = consumer(session, "q");
    assertThat(take(consumer)).isEqualTo(text);
    assertThat(((MapMessage) consumer.receiveNoWait()).getString("text")).isEqualTo(text);
    assertThat(((StreamMessage) consumer.receiveNoWait()).readString()).isEqualTo(text);
    assertThat(take(consumer)).isEqualTo(text);
    assertThat(((Message) browsed).getBody(String.class)).isEqualTo(text);
  }

  @Test
  void aStreamThatFailsOrIsTooLongLeavesNothing() throws Exception {
    start("maxStreamSize=2MB");
    Session session = session();
    var failing =
        new Generated(2 * MB) {
          @Override
          void at(long reached) throws IOException {
            if (reached > MB) {
              throw new IOException("the tape has snapped");
            }
          }
        };

    assertThatThrownBy(() -> Generated.send(session, "q", failing))
        .hasMessageContaining("the tape has snapped");
    assertThatThrownBy(() -> Generated.send(session, "q", new Generated(Long.MAX_VALUE)))
        .hasMessageContaining("maxStreamSize=2MB");
    assertThat(failing.closed).isTrue();
    assertNothingIsLeft();
  }

  @Test
  @Tag("slow")
  void aStreamThatStallsLosesItsFileWhileItsSenderIsStillStuck() throws Exception {
    start("streamTimeout=1s");
    Runnable stall =
        () -> {
          eventually().ignoreExceptions().until(() -> !bodyFiles().isEmpty());
          eventually().ignoreExceptions().until(() -> bodyFiles().isEmpty());
        };

    assertThatThrownBy(() -> Generated.send(session(), "q", doingAt(MB, 3 * MB, stall)))
        .hasMessageContaining("streamTimeout=1s");
    assertNothingIsLeft();
  }

  @Test
  void streamPropertiesAreRefusedWhereTheyMeanNothing() throws Exception {
    start("");
    Session session = session();
    BytesMessage message = Generated.message(session, new Generated(1));
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.send(message);

    assertThatThrownBy(() -> producer.send(message)).hasMessageContaining("used up");
    assertThatThrownBy(() -> message.setObjectProperty("JMS_AMQ_InputStream", "a file"))
        .isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(
            () -> message.setObjectProperty("JMS_AMQ_SaveStream", OutputStream.nullOutputStream()))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(
            () ->
                session
                    .createTextMessage()
                    .setObjectProperty("JMS_AMQ_InputStream", new Generated(1)))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void otherSessionsOfTheConnectionWorkInTheMiddleOfAnUpload() throws Exception {
    start("");
    Connection connection = connect(listener.url());
    var halfway = new CompletableFuture<Void>();
    var goOn = new CompletableFuture<Void>();
    Generated body =
        doingAt(
            MB,
            2 * MB,
            () -> {
              halfway.complete(null);
              goOn.join();
            });
    Future<?> upload =
        inAnotherThread(
            () -> {
              Generated.send(connection.createSession(), "q", body);
              return null;
            });
    halfway.join();

    Session other = connection.createSession();
    send(other, "q", "small");
    MessageConsumer consumer = consumer(other, "q");
    assertThat(drain(consumer)).containsExactly("small");
    goOn.complete(null);
    upload.get();
    assertThat(Generated.check(consumer.receiveNoWait())).isEqualTo(2 * MB);
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void aStreamBelongsToItsTransactionOrBranch(int mode) throws Exception {
    start("");
    Session session = session(Session.SESSION_TRANSACTED);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.send(Generated.message(session, new Generated(100_000)), mode, 4, 0);
    session.rollback();
    producer.send(Generated.message(session, new Generated(100_001)), mode, 4, 0);
    session.commit();
    XASession inBranch = ((XAConnection) connect(listener.url())).createXASession();
    XAResource xa = inBranch.getXAResource();
    xa.start(xid(1), XAResource.TMNOFLAGS);
    inBranch
        .createProducer(session.createQueue("q"))
        .send(Generated.message(session, new Generated(100_002)), mode, 4, 0);
    xa.end(xid(1), XAResource.TMSUCCESS);
    xa.prepare(xid(1));
    xa.commit(xid(1), false);

    MessageConsumer consumer = consumer(session(), "q");
    assertThat(Generated.check(consumer.receiveNoWait())).isEqualTo(100_001);
    assertThat(Generated.check(consumer.receiveNoWait())).isEqualTo(100_002);
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aCutFailsAStreamWithNothingStoredAndTheSessionGoesOn() throws Exception {
    start("");
    var proxy = closeLater(new CuttingProxy(listener.port()));
    Session session = connect(proxy.failoverUrl("")).createSession();

    assertThatThrownBy(() -> Generated.send(session, "q", doingAt(MB, 3 * MB, proxy::cut)))
        .hasMessageContaining("The message was not sent");
    assertNothingIsLeft();
    Generated.send(session, "other", new Generated(MB));
    assertThat(Generated.check(consumer(session, "other").receiveNoWait())).isEqualTo(MB);
  }

  @Test
  void anOrdinaryMessageIsUploadedAgainAfterACutAndItsDownloadResumes() throws Exception {
    start(SMALL_THRESHOLD);
    var proxy = closeLater(new CuttingProxy(listener.port()));
    // The third link is cut in the download, and no later one could carry the body whole.
    var lives = new ArrayDeque<>(List.of(1L * MB, 2L * MB, 5L * MB));
    proxy.cutEachAfter(() -> lives.isEmpty() ? 2L * MB : lives.remove());
    Session session = connect(proxy.failoverUrl("")).createSession();
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(Generated.bytes(4 * MB));

    session.createProducer(session.createQueue("q")).send(message);
    MessageConsumer consumer = consumer(session, "q");
    assertThat(Generated.check(consumer.receive(PATIENCE_MILLIS))).isEqualTo(4 * MB);
    assertThat(proxy.cuts()).isGreaterThanOrEqualTo(4);
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aDamagedBodyIsNotDeliveredAndBlocksNoOtherMessage() throws Exception {
    start("");
    Session session = session();
    Generated.send(session, "q", new Generated(MB));
    send(session, "q", "next");
    damageTheBodyFile();
    MessageConsumer consumer = consumer(session, "q");

    assertThatThrownBy(consumer::receiveNoWait)
        .isInstanceOfSatisfying(
            JMSException.class, e -> assertThat(e.getErrorCode()).isEqualTo("BODY_DAMAGED"));
    assertThat(take(consumer)).isEqualTo("next");
    expectError("is damaged at offset");
  }

  private void damageTheBodyFile() throws IOException {
    try (var file = new RandomAccessFile(bodyFiles().get(0).toFile(), "rw")) {
      file.seek(MB / 2);
      file.writeLong(0);
    }
  }

  @Test
  void uploadsThatWaitForAFullVolumeLeaveTheNetworkMemoryToOthers() throws Exception {
    start(
        "networkMemory=4MB&sendTimeout=5m&streamTimeout=5m&destination.full.ioManager=full&ioManager.full.diskFloor=1000TB&ioManager.full.dir=%s&destination.q.ioManager=bulk&ioManager.bulk.dir=%s"
            .formatted(
                Files.createDirectory(directory.resolve("full")),
                Files.createDirectory(directory.resolve("bulk"))));
    Session blocked = session();
    var endless = new Generated(Long.MAX_VALUE);
    Future<?> waiting =
        inAnotherThread(
            () -> {
              Generated.send(blocked, "full", endless);
              return null;
            });

    for (int i = 0; i < 2; i++) {
      Generated.send(session(), "q", new Generated(2 * MB));
      assertThat(Generated.check(consumer(session(), "q").receiveNoWait())).isEqualTo(2 * MB);
    }
    assertThat(waiting).isNotDone();
  }

  private RawClient consumerThatKnowsNoPointers() throws IOException {
    return consumerThatKnowsNoPointers(closeLater(new RawClient(listener.port())));
  }

  static RawClient consumerThatKnowsNoPointers(RawClient client) throws IOException {
    client.logIn();
    client.openSession(1);
    var spec = new ConsumerSpec(Address.queue("q"), null, false, null, false, false);
    client.call(new FrameWriter(Op.OPEN_CONSUMER, 1).putInt(2).putSpec(spec));
    return client;
  }

  static Frame fetch(RawClient client) throws IOException {
    client.write(new FrameWriter(Op.FETCH, 1).putInt(2).putChoice(Want.WAITING).putInt(10));
    return client.read();
  }

  private static void assertInline(Frame frame, int length) throws IOException {
    EncodedMessage message = frame.readMessage();
    assertThat(message.bodyLength()).isEqualTo(length);
    assertThat(message.bytes()).endsWith(Generated.bytes(length));
  }

  @Test
  void aClientThatKnowsNoPointersGetsTheBodyInlineAndInOrder() throws Exception {
    start("");
    Session session = session();
    send(session, "q", "small");
    Generated.send(session, "q", new Generated(70_000));
    RawClient client = consumerThatKnowsNoPointers();

    client.write(
        new FrameWriter(Op.BROWSE, 1)
            .request(1)
            .putAddress(Address.queue("q"))
            .putText(null)
            .putLong(0));
    long firstKey = client.read().readDelivery().key();
    assertThat(client.read().op()).isEqualTo(Op.REPLY);
    client.write(
        new FrameWriter(Op.BROWSE, 1)
            .request(1)
            .putAddress(Address.queue("q"))
            .putText(null)
            .putLong(firstKey + 1));
    assertInline(client.read(), 70_000);
    assertThat(client.read().op()).isEqualTo(Op.REPLY);

    assertThat(fetch(client).readMessage().textBody()).isEqualTo("small");
    assertThat(client.read().op()).isEqualTo(Op.FETCHED);
    client.write(new FrameWriter(Op.DELIVERED, 1).putInt(2).putInt(1).putInt(1));
    assertInline(fetch(client), 70_000);
  }

  @Test
  void aClientThatKnowsNoPointersGetsTheMessageAfterADamagedOne() throws Exception {
    start("");
    Generated.send(session(), "q", new Generated(MB));
    send(session(), "q", "next");
    damageTheBodyFile();
    RawClient client = consumerThatKnowsNoPointers();

    assertThat(fetch(client).readMessage().textBody()).isEqualTo("next");
    Object letter =
        session().createBrowser(session().createQueue("DLQ")).getEnumeration().nextElement();
    assertThat(((Message) letter).getStringProperty("JMS_Spillway_DeadLetterReason"))
        .contains("is damaged at offset");
    expectError("is damaged at offset");
  }

  @Test
  void aReadOutsideABodyEndsItsConnection() throws Exception {
    start("");
    RawClient client = closeLater(new RawClient(listener.port())).logIn();
    var pointer = new BodyPointer(UUID.randomUUID(), 100);

    client.write(
        new FrameWriter(Op.READ_BODY, 0).request(1).putPointer(pointer).putLong(0).putInt(100));
    assertThat(client.read().readFailure().reason()).hasToString("BODY_GONE");
    client.write(
        new FrameWriter(Op.READ_BODY, 0).request(1).putPointer(pointer).putLong(1).putInt(100));
    client.awaitEnd();
    assertThat(log()).contains("it asked for 100 bytes at 1 of a body of 100");
  }
}
