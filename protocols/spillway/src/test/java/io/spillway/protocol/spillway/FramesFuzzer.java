package io.spillway.protocol.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.Unpooled;
import io.spillway.wire.Frame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Any bytes from a client give frames or a clear refusal, the same however they are split up. */
public final class FramesFuzzer implements FrameDecoder.Sink {
  private static final int MAX_PAYLOAD_BYTES = 1 << 20;

  private final List<Object> seen = new ArrayList<>();
  private final boolean shortOfRoom;
  private boolean refused;

  private FramesFuzzer(boolean shortOfRoom) {
    this.shortOfRoom = shortOfRoom;
  }

  public static void fuzzerTestOneInput(byte[] input) {
    assertThat(decode(input, 1 + input.length % 7, true))
        .isEqualTo(decode(input, Integer.MAX_VALUE, false));
  }

  /** Returns what each frame held, and then any refusal. */
  public static List<Object> decode(byte[] input, int packetBytes, boolean shortOfRoom) {
    var sink = new FramesFuzzer(shortOfRoom);
    var decoder = new FrameDecoder(sink);
    try {
      for (var all = Unpooled.wrappedBuffer(input); all.isReadable(); ) {
        var packet = all.readSlice(Math.min(packetBytes, all.readableBytes()));
        while (!decoder.decode(packet)) {
          assertThat(sink.refused).isTrue();
        }
      }
    } catch (ProtocolViolationException e) {
      sink.seen.add(e.getMessage());
    }
    return sink.seen;
  }

  @Override
  public boolean admit(int headBytes, int payloadBytes) {
    Frame.checkLengths(headBytes, payloadBytes, Protocol.MAX_HEAD_BYTES, MAX_PAYLOAD_BYTES);
    refused = shortOfRoom && !refused;
    return !refused;
  }

  @Override
  public void accept(Frame frame) {
    seen.add(List.of(frame.op(), frame.session(), frame.request(), fieldsOf(frame)));
  }

  private static Object fieldsOf(Frame frame) {
    return switch (frame.op()) {
      case LOGIN -> Arrays.asList(frame.readId(), frame.readTextOrNull(), frame.readTextOrNull());
      case SEND -> List.of(frame.readFlag(), frame.readLong(), frame.readMessage().destination());
      case OPEN_CONSUMER -> List.of(frame.readInt(), frame.readSpec());
      case CLAIM_CLIENT_ID, UNSUBSCRIBE -> frame.readName();
      case CHECK_DESTINATION, DELETE_TEMPORARY, BROWSE -> frame.readAddress();
      case XA_START, XA_END, XA_PREPARE, XA_COMMIT -> frame.readXid().toString();
      case ACKNOWLEDGE, RELEASE, TRANSFER -> frame.readDeliveryName().key();
      case FAILURE -> frame.readFailure().toString();
      default -> Arrays.hashCode(frame.payload());
    };
  }
}
