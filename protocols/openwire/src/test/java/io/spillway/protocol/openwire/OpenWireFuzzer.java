package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.spillway.link.BrokerException;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.openwire.codec.ClassicPeer;
import io.spillway.protocol.openwire.codec.CommandDecoder;
import io.spillway.protocol.openwire.codec.CommandEncoder;
import io.spillway.protocol.openwire.codec.Refusal;
import io.spillway.protocol.openwire.codec.WireFormat;
import io.spillway.protocol.openwire.message.InboundMessages;
import io.spillway.protocol.openwire.message.OutboundMessage;
import io.spillway.wire.ProtocolViolationException;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Any bytes from a client give commands or a clear refusal, the same however they are split up. A
 * message that is taken is well formed in the store, and Classic's client can read it back.
 */
public final class OpenWireFuzzer implements CommandDecoder.Sink {
  private final CommandDecoder decoder = new CommandDecoder(this, ClassicPeer.MAX_MESSAGE_BYTES);
  private final List<Object> seen = new ArrayList<>();
  private final boolean shortOfRoom;
  private boolean refused;
  private @Nullable ClassicPeer receiver;

  private OpenWireFuzzer(boolean shortOfRoom) {
    this.shortOfRoom = shortOfRoom;
  }

  /** Jazzer's checks of {@code Unsafe} fail inside Netty's allocator. */
  public static void fuzzerInitialize() {
    System.setProperty("io.netty.noUnsafe", "true");
  }

  public static void fuzzerTestOneInput(byte[] input) {
    assertThat(decode(input, 1 + input.length % 7, true))
        .isEqualTo(decode(input, Integer.MAX_VALUE, false));
  }

  /** Returns what each frame held, and then any violation. */
  static List<Object> decode(byte[] input, int packetBytes, boolean shortOfRoom) {
    var sink = new OpenWireFuzzer(shortOfRoom);
    try {
      for (ByteBuf all = Unpooled.wrappedBuffer(input); all.isReadable(); ) {
        ByteBuf packet = all.readSlice(Math.min(packetBytes, all.readableBytes()));
        while (!sink.decoder.decode(packet)) {
          assertThat(sink.refused).isTrue();
        }
      }
    } catch (ProtocolViolationException e) {
      sink.seen.add(e.getMessage());
    }
    return sink.seen;
  }

  @Override
  public void negotiated(WireFormat format) {
    new CommandEncoder(format, UnpooledByteBufAllocator.DEFAULT).greeting().release();
    seen.add(format);
  }

  @Override
  public boolean admit(int frameBytes, boolean isMessage) {
    refused = shortOfRoom && !refused;
    return !refused;
  }

  @Override
  public void accept(Command command, int frameBytes) {
    seen.add(command.getClass());
    if (command instanceof ConnectionInfo) {
      decoder.loggedIn();
    } else if (command instanceof ActiveMQMessage message) {
      try {
        EncodedMessage stored = InboundMessages.translate(message, ClassicPeer.MAX_MESSAGE_BYTES);
        deliver(EncodedMessage.parse(stored.bytes()));
      } catch (BrokerException e) {
        seen.add(e.getMessage());
      }
    }
  }

  private void deliver(EncodedMessage stored) {
    try {
      receiver = receiver != null ? receiver : ClassicPeer.loggedIn(options -> {});
      ActiveMQMessage delivered =
          requireNonNull(receiver).deliver(OutboundMessage.of(stored, 1, 1));
      delivered.getProperties();
      if (delivered instanceof ActiveMQTextMessage text) {
        assertThat(text.getText()).isEqualTo(stored.textBody());
      } else if (delivered instanceof ActiveMQMapMessage map) {
        map.getContentMap();
      }
    } catch (IOException | JMSException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void refuse(Refusal refusal, int frameBytes) {
    seen.add(refusal.failure());
  }
}
