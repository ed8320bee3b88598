package io.spillway.protocol.amqp.codec;

import io.netty.buffer.ByteBuf;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.protocol.FrameEncoding;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/** Turns one connection's frames into bytes. Used by one thread at a time. */
public final class FrameEncoder implements FrameEncoding<Outbound> {
  /** The most that a transfer's header and fields take. */
  public static final int TRANSFER_HEAD_BYTES = 48;

  /** Frames are copied into the socket's buffer, so none may count as a large payload. */
  public static final int MAX_FRAME_BYTES = 64 << 10;

  private static final int HEADER_BYTES = 8;
  private static final int USUAL_BYTES = 128;

  private enum Stage {
    BEFORE_HEADER,
    SASL,
    BEFORE_OPEN,
    OPEN,
    CLOSED
  }

  private final ValueBuffer fields = new ValueBuffer(USUAL_BYTES);

  /**
   * How many transfers each open session has had. A flow must give that count as of its place among
   * the frames, and it may have waited for a sync while transfers went ahead.
   */
  private final Map<Integer, int[]> transfersByChannel = new HashMap<>();

  private Stage stage = Stage.BEFORE_HEADER;

  @Override
  public int payloadBytes(Outbound frame) {
    return frame instanceof Outbound.Payload payload ? payload.bytes() : 0;
  }

  @Override
  public int headBytes(Outbound frame) {
    return TRANSFER_HEAD_BYTES;
  }

  @Override
  public Outbound farewell(BrokerException failure) {
    return new Outbound.Farewell(failure);
  }

  @Override
  public @Nullable ByteBuf write(Outbound frame, boolean large, ByteBuf out) {
    if (stage == Stage.CLOSED) {
      return null;
    }
    if (frame instanceof Outbound.Payload payload) {
      transfersOn(payload.channel())[0]++;
      writeFrame(false, payload.channel(), encode(payload.body()), payload.bytes(), out);
      payload.slices().forEach(slice -> append(slice, out));
    } else if (frame instanceof Outbound.Plain plain) {
      writePlain(plain.channel(), plain.body(), out);
    } else if (frame instanceof Outbound.ProtocolHeader header) {
      writeHeader(header.isSasl(), out);
    } else if (frame instanceof Outbound.Sasl sasl) {
      writeSasl(sasl.body(), out);
    } else if (frame instanceof Outbound.Farewell farewell) {
      writeFarewell(farewell.failure(), out);
    } else if (stage == Stage.OPEN) {
      writeFrame(false, 0, ByteBuffer.allocate(0), 0, out);
    }
    return null;
  }

  private int[] transfersOn(int channel) {
    return transfersByChannel.computeIfAbsent(channel, absent -> new int[1]);
  }

  private void writePlain(int channel, Performative body, ByteBuf out) {
    if (body instanceof Flow flow) {
      flow.setNextOutgoingId(Integer.toUnsignedLong(transfersOn(channel)[0]));
    } else if (body instanceof End) {
      transfersByChannel.remove(channel);
    } else if (body instanceof Open) {
      stage = Stage.OPEN;
    } else if (body instanceof Close) {
      stage = Stage.CLOSED;
    }
    // An attach may be long, and its buffer is not worth keeping.
    ByteBuffer encoded =
        body instanceof Attach ? new ValueBuffer(USUAL_BYTES).write(body).bytes() : encode(body);
    writeFrame(false, channel, encoded, 0, out);
  }

  private ByteBuffer encode(Performative body) {
    return fields.clear().write(body).bytes();
  }

  private void writeHeader(boolean isSasl, ByteBuf out) {
    stage = isSasl ? Stage.SASL : Stage.BEFORE_OPEN;
    out.writeBytes(new byte[] {'A', 'M', 'Q', 'P', (byte) (isSasl ? 3 : 0), 1, 0, 0});
  }

  private void writeSasl(SaslPerformative body, ByteBuf out) {
    stage = body instanceof SaslOutcome ? Stage.BEFORE_HEADER : stage;
    var encoded = new ValueBuffer(CodecFactory.getSaslEncoder(), USUAL_BYTES).write(body);
    writeFrame(true, 0, encoded.bytes(), 0, out);
  }

  private void writeFarewell(BrokerException failure, ByteBuf out) {
    if (stage == Stage.SASL) {
      SaslCode code = failure.reason() == Reason.SECURITY ? SaslCode.AUTH : SaslCode.SYS_TEMP;
      writeSasl(new SaslOutcome().setCode(code), out);
      stage = Stage.CLOSED;
      return;
    }
    if (stage == Stage.BEFORE_HEADER) {
      writeHeader(false, out);
    }
    if (stage == Stage.BEFORE_OPEN) {
      // A close must follow an open, and this property tells the client to wait for it.
      Symbol failed = Symbol.valueOf("amqp:connection-establishment-failed");
      writePlain(0, new Open().setContainerId("").setProperties(Map.of(failed, true)), out);
    }
    writePlain(0, new Close().setError(Errors.closing(failure)), out);
  }

  private static void writeFrame(
      boolean isSasl, int channel, ByteBuffer body, int payloadBytes, ByteBuf out) {
    out.writeInt(HEADER_BYTES + body.remaining() + payloadBytes);
    out.writeByte(HEADER_BYTES / 4).writeByte(isSasl ? 1 : 0).writeShort(channel);
    append(body, out);
  }

  private static void append(ByteBuffer bytes, ByteBuf out) {
    out.writeBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
  }
}
