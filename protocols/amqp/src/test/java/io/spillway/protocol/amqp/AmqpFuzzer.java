package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.amqp.codec.FrameDecoder;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.message.InboundMessage;
import io.spillway.wire.ProtocolViolationException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Transfer;

/**
 * Any bytes from a client give frames or a clear refusal, the same however they are split up. A
 * message that is taken is well formed in the store, and goes out again with the same bytes.
 */
public final class AmqpFuzzer implements FrameDecoder.Sink {
  private final FrameDecoder decoder = new FrameDecoder(this);
  private final List<Object> seen = new ArrayList<>();
  private final boolean shortOfRoom;
  private boolean refused;

  private AmqpFuzzer(boolean shortOfRoom) {
    this.shortOfRoom = shortOfRoom;
  }

  /** Jazzer's checks of {@code Unsafe} fail inside Netty's allocator. */
  public static void fuzzerInitialize() {
    System.setProperty("io.netty.noUnsafe", "true");
  }

  public static void fuzzerTestOneInput(byte[] input) {
    assertThat(decode(input, 1 + input.length % 7, true))
        .isEqualTo(decode(input, Integer.MAX_VALUE, false));
    // As a message alone, an input needs no frame's size to be right.
    new AmqpFuzzer(false).translate(input, 0);
  }

  /** Returns what each frame held, and then any violation. */
  static List<Object> decode(byte[] input, int packetBytes, boolean shortOfRoom) {
    var sink = new AmqpFuzzer(shortOfRoom);
    try {
      for (ByteBuf all = Unpooled.wrappedBuffer(input); all.isReadable(); ) {
        ByteBuf packet = all.readSlice(Math.min(packetBytes, all.readableBytes()));
        while (!sink.decoder.decode(packet)) {
          assertThat(sink.refused).isTrue();
        }
      }
    } catch (ProtocolViolationException e) {
      sink.seen.add("a violation");
    }
    return sink.seen;
  }

  @Override
  public void header(boolean isSasl) {
    seen.add(isSasl);
  }

  @Override
  public boolean admit(long heapBytes, boolean isTransfer) {
    refused = shortOfRoom && !refused;
    return !refused;
  }

  @Override
  public void accept(InboundFrame frame, long heapBytes, boolean isTransfer) {
    seen.add(frame.body().getClass());
    if (frame.body() instanceof SaslInit) {
      decoder.resumeWithHeader();
    } else if (frame.body() instanceof Open) {
      decoder.resumeLoggedIn();
    } else if (frame.body() instanceof Transfer) {
      translate(frame.bytes(), frame.payloadStart());
      seen.add(FrameDecoder.controlValueOf(frame) instanceof Declare);
    }
  }

  private void translate(byte[] bytes, int start) {
    EncodedMessage stored;
    try {
      stored = InboundMessage.translate(bytes, start, bytes.length, Address.queue("q"));
    } catch (BrokerException e) {
      seen.add(e.reason());
      return;
    }
    EncodedMessage.parse(stored.bytes());
    if (!requireNonNull(stored.envelope()).amended()) {
      byte[] out = Messages.afterHeader(Messages.sent(stored));
      assertThat(Arrays.copyOfRange(bytes, bytes.length - out.length, bytes.length)).isEqualTo(out);
    }
    // As a dead letter, and as if a JMS client had sent it, it must still be a message.
    for (EncodedMessage changed :
        List.of(stored.amend(Set.of(), Map.of("n", 1)).build(), Messages.withoutEnvelope(stored))) {
      Messages.stored(Messages.sent(changed));
    }
  }
}
