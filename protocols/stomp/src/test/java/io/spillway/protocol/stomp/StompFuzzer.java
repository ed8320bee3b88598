package io.spillway.protocol.stomp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.FrameDecoder;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import io.spillway.protocol.stomp.message.DestinationNames;
import io.spillway.protocol.stomp.message.InboundMessages;
import io.spillway.protocol.stomp.message.OutboundMessages;
import io.spillway.protocol.stomp.message.Transformation;
import io.spillway.protocol.stomp.websocket.Opcode;
import io.spillway.protocol.stomp.websocket.WebSocketDecoder;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Any bytes from a client give frames or a clear refusal, the same however they are split up, and
 * inside a WebSocket too. A message that is taken is well formed in the store, and can be
 * delivered.
 */
public final class StompFuzzer implements FrameDecoder.Sink, WebSocketDecoder.Sink {
  static final int MAX_BODY_BYTES = 4096;

  private final FrameDecoder decoder = new FrameDecoder(this, MAX_BODY_BYTES);
  private final DestinationNames names =
      new DestinationNames(kind -> Address.temporary(kind, "own"));
  private final InboundMessages messages = new InboundMessages(names, MAX_BODY_BYTES);
  private final List<Object> seen = new ArrayList<>();
  private final boolean shortOfRoom;
  private Version version = Version.V1_0;
  private boolean refused;

  /** A frame, with one character for each byte of its body. */
  record Seen(Command command, Map<String, String> headers, @Nullable String body) {}

  private StompFuzzer(boolean shortOfRoom) {
    this.shortOfRoom = shortOfRoom;
  }

  /** Jazzer's checks of {@code Unsafe} fail inside Netty's allocator. */
  public static void fuzzerInitialize() {
    System.setProperty("io.netty.noUnsafe", "true");
  }

  public static void fuzzerTestOneInput(byte[] input) {
    for (boolean isWebSocket : List.of(false, true)) {
      assertThat(decode(input, isWebSocket, 1 + input.length % 7, true))
          .isEqualTo(decode(input, isWebSocket, Integer.MAX_VALUE, false));
    }
  }

  /** Returns what each frame held, and then any violation. */
  static List<Object> decode(
      byte[] input, boolean isWebSocket, int packetBytes, boolean shortOfRoom) {
    var sink = new StompFuzzer(shortOfRoom);
    Predicate<ByteBuf> decoder = isWebSocket ? new WebSocketDecoder(sink)::decode : sink::onData;
    try {
      for (ByteBuf all = Unpooled.copiedBuffer(input); all.isReadable(); ) {
        ByteBuf packet = all.readSlice(Math.min(packetBytes, all.readableBytes()));
        while (!decoder.test(packet)) {
          assertThat(sink.refused).isTrue();
        }
      }
    } catch (ProtocolViolationException e) {
      sink.seen.add(e.getMessage());
    }
    return sink.seen;
  }

  @Override
  public boolean mayGather(long bytes) {
    refused = shortOfRoom && !refused;
    return !refused;
  }

  @Override
  public boolean admit(long heapBytes, boolean isSend) {
    return mayGather(heapBytes);
  }

  @Override
  public void accept(ClientFrame frame) {
    ByteBuffer body = frame.body();
    seen.add(
        new Seen(
            frame.command(),
            new LinkedHashMap<>(frame.headers()),
            body == null ? null : ISO_8859_1.decode(body.duplicate()).toString()));
    if (frame.command() == Command.CONNECT) {
      version = requireNonNullElse(Version.negotiate(frame.header("accept-version")), Version.V1_2);
      decoder.loggedIn(version);
    } else if (frame.command() == Command.SEND) {
      try {
        deliver(EncodedMessage.parse(messages.translate(frame, names.addressIn(frame), 1).bytes()));
      } catch (BrokerException e) {
        seen.add(e.reason());
      }
    }
  }

  private void deliver(EncodedMessage stored) {
    var assignment = new Assignment(1, new Delivery(1, 1, stored, 1), null, false, false);
    for (Transformation transformation : Transformation.values()) {
      ServerFrame frame =
          new OutboundMessages(names, version, "s", transformation, MAX_BODY_BYTES)
              .frameOf(stored, assignment, null);
      String head = UTF_8.decode(frame.head()).toString();
      assertThat(head)
          .doesNotContain("\0")
          .containsOnlyOnce("\n\n")
          .containsOnlyOnce("\nsubscription:");
      assertThat(
              head.contains("\ncontent-length:")
                  || ISO_8859_1.decode(frame.body()).chars().noneMatch(each -> each == 0))
          .isTrue();
    }
  }

  @Override
  public boolean onData(ByteBuf bytes) {
    return decoder.decode(bytes);
  }

  @Override
  public void onPing(byte[] payload) {}

  @Override
  public void onClose() {
    seen.add(Opcode.CLOSE);
  }
}
