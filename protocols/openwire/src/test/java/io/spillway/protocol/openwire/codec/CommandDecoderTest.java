package io.spillway.protocol.openwire.codec;

import static io.spillway.protocol.openwire.codec.ClassicPeer.CONNECTION;
import static io.spillway.protocol.openwire.codec.ClassicPeer.CONSUMER;
import static io.spillway.protocol.openwire.codec.ClassicPeer.PRODUCER;
import static io.spillway.protocol.openwire.codec.ClassicPeer.SESSION;
import static io.spillway.protocol.openwire.codec.ClassicPeer.addressed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.spillway.wire.ProtocolViolationException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.command.ActiveMQBytesMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.command.ExceptionResponse;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.SessionInfo;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandDecoderTest {
  /** Counts its instances, as a class with a dangerous constructor would act on one. */
  public static final class Named extends Exception {
    private static final long serialVersionUID = 1L;
    static final AtomicInteger MADE = new AtomicInteger();

    public Named(String text) {
      super(text);
      MADE.incrementAndGet();
    }
  }

  private static ClassicPeer usual() throws IOException {
    return ClassicPeer.loggedIn(options -> {});
  }

  private static byte[] prefix(int size, byte type) {
    return ByteBuffer.allocate(5).putInt(size).put(type).array();
  }

  private static void assertViolation(ClassicPeer peer, byte[] bytes, String reason) {
    assertThatThrownBy(() -> peer.feed(bytes))
        .isInstanceOf(ProtocolViolationException.class)
        .hasMessageContaining(reason);
  }

  /** The rounds put more into the marshal cache than it holds, so entries are reused. */
  @ParameterizedTest
  @CsvSource({
    "12, true, 1024", "12, false, 1024", "12, true, 200", "12, false, 0",
    "11, true, 1024", "10, false, 1024", "9, true, 1024", "9, false, 0"
  })
  void everyCommandIsReadAsClassicWroteIt(int version, boolean tight, int cache) throws Exception {
    ClassicPeer peer =
        ClassicPeer.loggedIn(
            options -> {
              options.setVersion(version);
              options.setTightEncodingEnabled(tight);
              options.setCacheSize(cache);
              options.setSizePrefixDisabled(true);
            });
    var plain = new OpenWireFormat(12);
    for (int seed = 0; seed < 50; seed++) {
      for (Command command : new SampleCommands(seed).all()) {
        byte[] expected = bytesOf(plain.marshal(command));
        assertThat(bytesOf(plain.marshal(peer.send(command))))
            .as("seed %s", seed)
            .isEqualTo(expected);
      }
    }
  }

  private static byte[] bytesOf(ByteSequence frame) {
    return Arrays.copyOf(frame.getData(), frame.getLength());
  }

  @Test
  void anExceptionThatAClientNamesIsOnlyText() throws IOException {
    var ack = new MessageAck();
    ack.setConsumerId(CONSUMER);
    ack.setLastMessageId(new MessageId(PRODUCER, 1));
    ack.setPoisonCause(new Named("gave up"));
    var response = new ExceptionResponse(ack.getPoisonCause());
    ClassicPeer peer = usual();
    int made = Named.MADE.get();

    assertThat(((MessageAck) peer.send(ack)).getPoisonCause())
        .hasMessage(Named.class.getName() + ": gave up");
    assertViolation(peer, peer.frameOf(response), "a command of unexpected type 31");
    ClassicPeer other = usual();
    assertViolation(other, other.frameOf(new RemoveInfo(response)), "a structure of type 31");
    assertThat(Named.MADE).hasValue(made);
  }

  @Test
  void beforeLoginOnlyTinyFramesOfAFewKindsAreTaken() throws IOException {
    assertViolation(
        new ClassicPeer(options -> {}),
        prefix(4097, CommandTypes.CONNECTION_INFO),
        "4097 bytes before it had logged in");
    var peer = new ClassicPeer(options -> {});
    assertThat(peer.send(new ConnectionControl())).isInstanceOf(ConnectionControl.class);
    assertViolation(peer, peer.frameOf(new SessionInfo(SESSION)), "before it had logged in");
  }

  @Test
  void framesBehindALoginWaitForItsOutcome() throws IOException {
    var peer = new ClassicPeer(options -> {});
    peer.send(new ConnectionInfo(CONNECTION));
    ByteBuf next = Unpooled.wrappedBuffer(peer.frameOf(new SessionInfo(SESSION)));

    assertThat(peer.decoder.decode(next)).isFalse();
    assertThat(peer.admitted).hasSize(1);
    peer.decoder.loggedIn();
    assertThat(peer.decoder.decode(next)).isTrue();
    assertThat(peer.seen).last().isInstanceOf(SessionInfo.class);
  }

  @Test
  void aVersionThatIsTooOldIsNamed() {
    assertThatThrownBy(() -> new ClassicPeer(options -> options.setVersion(1)))
        .hasMessage("it speaks OpenWire version 1, and this broker 9 to 12");
  }

  @Test
  void aClaimedSizeIsNotAllocated() throws IOException {
    ClassicPeer peer = usual();
    byte[] start = Arrays.copyOf(prefix(1 << 20, CommandTypes.ACTIVEMQ_BYTES_MESSAGE), 100);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    peer.feed(start);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000);
    assertThat(peer.decoder.isInFrame()).isTrue();
  }

  @Test
  void impossibleSizesAreRefusedAtOnce() throws IOException {
    assertViolation(usual(), prefix(-1, CommandTypes.KEEP_ALIVE_INFO), "a frame of -1 bytes");
    assertViolation(usual(), prefix(300_000, CommandTypes.CONSUMER_INFO), "the limit is 262144");
  }

  @Test
  void aMessageThatIsTooLargeIsSkippedAndTheConnectionGoesOn() throws IOException {
    ClassicPeer peer = usual();
    ActiveMQBytesMessage message = addressed(new ActiveMQBytesMessage());
    message.setContent(new ByteSequence(new byte[2 * ClassicPeer.MAX_MESSAGE_BYTES]));
    message.setTransactionId(new LocalTransactionId(CONNECTION, 5));
    message.setCommandId(9);

    var refusal = (Refusal) peer.send(message);

    assertThat(refusal.commandId()).isEqualTo(9);
    assertThat(refusal.failure().text()).contains("maxMessageSize is 1048576");
    assertThat(refusal.head().getTransactionId()).isEqualTo(message.getTransactionId());
    assertThat(peer.admitted).hasSize(1);
    message.setContent(new ByteSequence(new byte[ClassicPeer.MAX_MESSAGE_BYTES]));
    assertThat(((ActiveMQMessage) peer.send(message)).getProducerId()).isEqualTo(PRODUCER);
  }

  @Test
  void aNetworkBridgeIsToldThatItIsNotSupported() throws IOException {
    var refusal = (Refusal) new ClassicPeer(options -> {}).send(new BrokerInfo());

    assertThat(refusal.failure().text()).contains("BrokerInfo", "network of brokers");
  }

  @Test
  void anAdvisoryMayBePassedOnButNotNestedWithoutEnd() throws IOException {
    ClassicPeer peer = usual();
    ActiveMQMessage message = addressed(new ActiveMQMessage());
    message.setDataStructure(new ConnectionInfo(CONNECTION));
    for (int depth = 1; depth <= 4; depth++) {
      assertThat(peer.send(message)).isInstanceOf(ActiveMQMessage.class);
      ActiveMQMessage outer = addressed(new ActiveMQMessage());
      outer.setDataStructure(message);
      message = outer;
    }

    assertViolation(peer, peer.frameOf(message), "nested over 4 deep");
  }

  @Test
  void theMarshalCacheIsBounded() throws IOException {
    ClassicPeer peer = usual();

    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 100; i++) {
                var name = new ActiveMQQueue(i + "x".repeat(4000));
                peer.send(new DestinationInfo(CONNECTION, (byte) 0, name));
              }
            })
        .hasMessageContaining("wireFormat.cacheEnabled=false");
  }

  @Test
  void anEntryThatWasNeverCachedCannotBeUsed() throws IOException {
    ClassicPeer peer = usual();
    peer.frameOf(new SessionInfo(SESSION));

    assertViolation(peer, peer.frameOf(new SessionInfo(SESSION)), "which it had not set");
  }
}
