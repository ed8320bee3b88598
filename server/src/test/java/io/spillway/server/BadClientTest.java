package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.MessageBuilder;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each of these costs its own connection and one line in the log, and a bystander nothing. The time
 * limits bind the bystander too, so they are longer than a busy machine stalls.
 */
class BadClientTest extends RemoteFixture {
  private Session bystander;

  private void startWithBystander(String settings) throws JMSException {
    start(settings);
    bystander = session();
  }

  private RawClient client() throws IOException {
    return closeLater(new RawClient(listener.port()));
  }

  private void assertOnlyCost(String reason) throws JMSException {
    eventually().until(() -> log().contains(reason));
    send(bystander, "bystander", "still here");
    assertThat(take(consumer(bystander, "bystander"))).isEqualTo("still here");
    assertThat(log().lines()).hasSize(1);
  }

  static Stream<Arguments> beginnings() {
    ByteBuffer greeting = ByteBuffer.wrap(Protocol.greeting());
    Supplier<ByteBuffer> greeted = () -> ByteBuffer.allocate(32).put(greeting.duplicate());
    return Stream.of(
        Arguments.of("GET / HTTP/1.1\r\nHost: x\r\n\r\n".getBytes(UTF_8), "it seems to speak HTTP"),
        Arguments.of("\u001b[2J\nforged line".getBytes(UTF_8), "began with '\\u001b[2J\\nfor'"),
        Arguments.of(new byte[] {0x16, 3, 1, 0, 0, 0, 0, 0}, "TLS handshake"),
        Arguments.of(greeted.get().putInt(4, 7).array(), "protocol version 7, and this broker 1"),
        Arguments.of(
            greeted.get().putInt(2000).array(), "head of 2000 bytes, and the limit is 1024"),
        Arguments.of(
            greeted.get().putInt(9).putInt(1).array(), "payload of 1 bytes, and the limit is 0"),
        Arguments.of(
            greeted.get().putInt(9).putInt(0).put((byte) 200).array(), "no frame of kind 200"),
        Arguments.of(
            greeted.get().putInt(9).putInt(0).put((byte) Op.SYNC.code()).array(),
            "SYNC frame is out of place"));
  }

  @ParameterizedTest
  @MethodSource("beginnings")
  void aBadBeginning(byte[] bytes, String reason) throws Exception {
    startWithBystander("");
    RawClient client = client();
    client.write(bytes);
    client.awaitEnd();
    assertOnlyCost(reason);
  }

  @Test
  @Tag("slow")
  void aLoginThatNeverComes() throws Exception {
    startWithBystander("loginTimeout=8s");
    RawClient client = client();
    client.write(new byte[] {'S', 'P'});
    client.awaitEnd();
    assertOnlyCost("did not log in within loginTimeout=8s");
  }

  static Stream<Arguments> frames() {
    return Stream.of(
        Arguments.of(
            ByteBuffer.allocate(8).putInt(9).putInt(Integer.MAX_VALUE).array(),
            "the limit is 1048576"),
        Arguments.of(ByteBuffer.allocate(8).putInt(-1).array(), "head of -1 bytes"),
        Arguments.of(ByteBuffer.allocate(8).putInt(9).putInt(500_000).array(), "no room reserved"),
        Arguments.of(
            RawClient.bytesOf(
                new FrameWriter(Op.SEND, 1).putFlag(true).putLong(0).payload(new byte[100])),
            "malformed message"),
        Arguments.of(
            RawClient.bytesOf(new FrameWriter(Op.CLAIM_CLIENT_ID, 0).putInt(1 << 30)), "cut short"),
        Arguments.of(
            RawClient.bytesOf(new FrameWriter(Op.RESERVE, 0).putInt(1 << 30)), "asked for room"),
        Arguments.of(
            RawClient.bytesOf(new FrameWriter(Op.INTERRUPT, 1).payload(new byte[1])),
            "has a payload"),
        Arguments.of(RawClient.bytesOf(RawClient.login()), "LOGIN frame is out of place"));
  }

  @ParameterizedTest
  @MethodSource("frames")
  void aBadFrame(byte[] bytes, String reason) throws Exception {
    startWithBystander("maxMessageSize=1MB");
    RawClient client = client().logIn();
    client.openSession(1);
    client.write(bytes);
    client.awaitEnd();
    assertOnlyCost(reason);
  }

  @Test
  void moreAcknowledgementsThanMessages() throws Exception {
    startWithBystander("");
    RawClient client = client().logIn();
    client.openSession(1);
    var spec = ConsumerSpec.of(Address.queue("q"), null, false);
    client.call(new FrameWriter(Op.OPEN_CONSUMER, 1).putInt(2).putSpec(spec));
    client.write(new FrameWriter(Op.DELIVERED, 1).putInt(2).putInt(0).putInt(1000));
    client.awaitEnd();
    assertOnlyCost("acknowledged 1000 of 0 messages");
  }

  @Test
  void aFrameThatEndsWithItsSocket() throws Exception {
    startWithBystander("");
    try (RawClient client = client().logIn()) {
      client.write(ByteBuffer.allocate(20).putInt(9).putInt(1000).array());
    }
    assertOnlyCost("in the middle of a frame");
  }

  @Test
  @Tag("slow")
  void aClientThatFallsSilent() throws Exception {
    startWithBystander("heartbeatTimeout=8s");
    client().logIn().awaitEnd();
    assertOnlyCost("heartbeatTimeout=8s");
  }

  @Test
  @Tag("slow")
  void aHalfSentMessageThatHoldsTheRoomForLargeOnes() throws Exception {
    // The bystander has to outwait the stall, which is noticed within half of the heartbeatTimeout.
    startWithBystander("networkMemory=1MB&heartbeatTimeout=20s&sendTimeout=2m");
    RawClient client = client().logIn();
    client.call(new FrameWriter(Op.RESERVE, 0).putInt(900_000));
    client.write(ByteBuffer.allocate(1000).putInt(18).putInt(900_000).array());

    send(bystander, "large", "x".repeat(500_000));
    assertOnlyCost("stalled in the middle of a transfer");
  }

  @Test
  void aCommitBehindASendThatWasNotUnderstoodDoesNotGoThrough() throws Exception {
    start("");
    RawClient client = client().logIn();
    client.call(
        new FrameWriter(Op.OPEN_SESSION, 1).putChoice(SessionLink.Mode.TRANSACTED).putFlag(false));
    var bytes = new ByteArrayOutputStream();
    for (byte[] message :
        List.of(new MessageBuilder(Address.queue("q")).build().bytes(), new byte[100])) {
      bytes.write(
          RawClient.bytesOf(new FrameWriter(Op.SEND, 1).putFlag(true).putLong(0).payload(message)));
    }
    bytes.write(RawClient.bytesOf(new FrameWriter(Op.COMMIT, 1).putLong(1)));

    client.write(bytes.toByteArray());
    client.awaitEnd();
    listener.close();

    start("");
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aLargeMessageOnItsWayAmongSmallOnesHoldsUpNoOthers() throws Exception {
    startWithBystander("networkMemory=1MB&heartbeatTimeout=10m");
    send(bystander, "q", "x".repeat(3_000_000));
    fill("q", 100);
    fetchAndNeverRead();

    send(bystander, "other", "small");

    assertThat(take(consumer(bystander, "other"))).isEqualTo("small");
  }

  private void fetchAndNeverRead() throws IOException {
    RawClient client = client().logIn();
    client.openSession(1);
    client.call(
        new FrameWriter(Op.OPEN_CONSUMER, 1)
            .putInt(2)
            .putSpec(ConsumerSpec.of(Address.queue("q"), null, false)));
    client.write(
        new FrameWriter(Op.FETCH, 1)
            .putInt(2)
            .putChoice(PrefetchConsumer.Want.WAITING)
            .putInt(1000));
    eventually().until(() -> client.socket.getInputStream().available() > 1000);
  }

  @Test
  @Tag("slow")
  void aConsumerThatNeverReads() throws Exception {
    startWithBystander("networkMemory=1MB&heartbeatTimeout=20s");
    String text = "x".repeat(1_000_000);
    send(bystander, "q", text, text);
    fetchAndNeverRead();

    MessageConsumer consumer = consumer(bystander, "q");
    assertThat(List.of(take(consumer), take(consumer))).allMatch(text::equals);
    assertOnlyCost("stalled in the middle of a transfer");
  }

  @Test
  @Tag("slow")
  void aClientThatAsksWithoutEndAndNeverReads() throws Exception {
    startWithBystander("heartbeatTimeout=8s");
    RawClient client = client().logIn();
    byte[] request = RawClient.bytesOf(new FrameWriter(Op.SYNC, 9).request(1));
    ByteBuffer flood = ByteBuffer.allocate(1000 * request.length);
    while (flood.hasRemaining()) {
      flood.put(request);
    }
    assertThatThrownBy(
            () -> {
              while (true) {
                client.write(flood.array());
              }
            })
        .isInstanceOf(SocketException.class);
    assertOnlyCost("neither read nor sent");
  }

  @Test
  void aConnectionTooMany() throws Exception {
    startWithBystander("maxConnections=1");
    assertThatThrownBy(this::session)
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("maxConnections=1");
    assertOnlyCost("maxConnections=1");
  }

  @Test
  void aHealthCheckThatOnlyConnectsIsNotLogged() throws Exception {
    start("");
    client().close();
    listener.close();
    assertThat(log()).isEmpty();
  }

  @Test
  void aClientNamesAServerThatIsNotSpillway() throws Exception {
    try (var other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      inAnotherThread(
          () -> {
            closeLater(other.accept())
                .getOutputStream()
                .write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
            return null;
          });
      assertThatThrownBy(() -> connect("tcp://127.0.0.1:" + other.getLocalPort()))
          .hasMessageContainingAll("127.0.0.1:" + other.getLocalPort(), "no Spillway broker");
    }
  }
}
