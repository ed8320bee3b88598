package io.spillway.protocol.amqp.codec;

import io.netty.buffer.ByteBuf;
import io.spillway.config.Printable;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a client's bytes into protocol headers and frames. No frame takes memory before its size has
 * been checked and admitted. Owned by the event loop.
 */
public final class FrameDecoder {
  /** The {@code max-frame-size} that the server announces. */
  public static final int MAX_FRAME_BYTES = 128 << 10;

  public static final int MAX_LOGIN_FRAME_BYTES = 4 << 10;

  private static final int HEADER_BYTES = 8;
  private static final int MAX_TRANSFER_FIELD_BYTES = 1 << 10;
  private static final int MAX_LEVELS = 16;
  private static final long AMQP_HEADER = 0x414d5150_00010000L;
  private static final long SASL_HEADER = 0x414d5150_03010000L;

  /** How a transfer begins. One that is written in a longer form is only charged more. */
  private static final byte[] TRANSFER_DESCRIPTOR = {0x00, 0x53, 0x14};

  /** What a frame's objects take in the heap, and how many times its size its fields may take. */
  private static final int OBJECT_BYTES = 300;

  private static final int DECODED_FACTOR = 24;

  /** Takes what has been decoded. */
  public interface Sink {
    /** Learns of a protocol header. Frames of that layer follow it. */
    void header(boolean isSasl);

    /** Takes memory for a frame after the login, and tells whether there was any. */
    boolean admit(long heapBytes, boolean isTransfer);

    /** Takes a frame, and what was admitted for it, which is nothing before the login. */
    void accept(InboundFrame frame, long heapBytes, boolean isTransfer);
  }

  private final Sink sink;
  private final ByteBuffer start = ByteBuffer.allocate(HEADER_BYTES + TRANSFER_DESCRIPTOR.length);
  private Decoder decoder = CodecFactory.getSaslDecoder();
  private DecoderState state = decoder.newDecoderState();
  private boolean expectsHeader = true;
  private boolean isSasl;
  private boolean paused;
  private boolean loggedIn;

  // The frame that is arriving, once it has been admitted.
  private @Nullable ByteBuffer frame;
  private long heapBytes;
  private boolean isTransfer;

  public FrameDecoder(Sink sink) {
    this.sink = sink;
  }

  /** Takes no more bytes until a step of the login has been checked. */
  public void pause() {
    paused = true;
  }

  /** Goes on after SASL, with a second protocol header. */
  public void resumeWithHeader() {
    paused = false;
    expectsHeader = true;
  }

  public void resumeLoggedIn() {
    paused = false;
    loggedIn = true;
  }

  public boolean isInFrame() {
    return start.position() > 0;
  }

  /** Takes bytes until they run out, and returns true, or until a frame has to wait. */
  public boolean decode(ByteBuf bytes) {
    while (!paused) {
      if (frame != null) {
        if (!fill(frame, frame.capacity(), bytes)) {
          return true;
        }
        finish(frame.array());
      } else if (!fill(start, HEADER_BYTES, bytes)) {
        return true;
      } else if (expectsHeader) {
        readHeader();
      } else if (!fill(start, Math.min(checkedSize(), start.capacity()), bytes)) {
        return true;
      } else if (!begin(start.getInt(0))) {
        return false;
      }
    }
    return !bytes.isReadable();
  }

  private static boolean fill(ByteBuffer target, int wanted, ByteBuf bytes) {
    int length = Math.max(0, Math.min(wanted - target.position(), bytes.readableBytes()));
    bytes.readBytes(target.array(), target.arrayOffset() + target.position(), length);
    return target.position(target.position() + length).position() >= wanted;
  }

  private void readHeader() {
    long header = start.clear().getLong(0);
    if (header != AMQP_HEADER && (header != SASL_HEADER || isSasl)) {
      throw new ProtocolViolationException(
          "its protocol header is %016x, and Spillway speaks only AMQP 1.0, not 0-9-1"
              .formatted(header));
    }
    expectsHeader = false;
    isSasl = header == SASL_HEADER;
    if (!isSasl) {
      decoder = CodecFactory.getDecoder();
      state = decoder.newDecoderState();
    }
    sink.header(isSasl);
  }

  private int checkedSize() {
    int size = start.getInt(0);
    int limit = loggedIn ? MAX_FRAME_BYTES : MAX_LOGIN_FRAME_BYTES;
    if (size < HEADER_BYTES || size > limit) {
      throw new ProtocolViolationException(
          "it began a frame of %s bytes, where %d to %d are allowed"
              .formatted(Integer.toUnsignedString(size), HEADER_BYTES, limit));
    }
    if (bodyOffset() < HEADER_BYTES || bodyOffset() > size || start.get(5) != (isSasl ? 1 : 0)) {
      throw new ProtocolViolationException("it sent a frame with a wrong type or data offset");
    }
    return size;
  }

  private int bodyOffset() {
    return 4 * Byte.toUnsignedInt(start.get(4));
  }

  private boolean begin(int size) {
    if (size == HEADER_BYTES) {
      start.clear(); // A heartbeat.
      return true;
    }
    isTransfer =
        bodyOffset() == HEADER_BYTES
            && Arrays.equals(
                start.array(),
                HEADER_BYTES,
                start.position(),
                TRANSFER_DESCRIPTOR,
                0,
                TRANSFER_DESCRIPTOR.length);
    heapBytes = loggedIn ? OBJECT_BYTES + (long) size * (isTransfer ? 1 : DECODED_FACTOR) : 0;
    if (loggedIn && !sink.admit(heapBytes, isTransfer)) {
      return false;
    }
    frame = ByteBuffer.allocate(size).put(start.array(), 0, start.position());
    return true;
  }

  private void finish(byte[] bytes) {
    int bodyStart = bodyOffset();
    int channel = Short.toUnsignedInt(start.getShort(6));
    var in = new ValueReader(bytes, bodyStart, bytes.length);
    in.check(MAX_LEVELS);
    if (isTransfer && in.position() > MAX_TRANSFER_FIELD_BYTES) {
      throw new ProtocolViolationException(
          "it sent a transfer with more than " + MAX_TRANSFER_FIELD_BYTES + " bytes of fields");
    }
    Object body = read(decoder, state, bytes, bodyStart, in.position());
    if (body == null
        || !(isSasl ? body instanceof SaslPerformative : body instanceof Performative)) {
      throw new ProtocolViolationException("it sent a frame that has no performative");
    }
    frame = null;
    start.clear();
    sink.accept(new InboundFrame(channel, body, bytes, in.position()), heapBytes, isTransfer);
  }

  /** Decodes the sections of a message to the transaction coordinator, and returns its value. */
  public static @Nullable Object controlValueOf(InboundFrame transfer) {
    Decoder decoder = CodecFactory.getDecoder();
    var in = new ValueReader(transfer.bytes(), transfer.payloadStart(), transfer.bytes().length);
    while (in.hasMore()) {
      int start = in.position();
      in.check(MAX_LEVELS);
      if (read(decoder, decoder.newDecoderState(), transfer.bytes(), start, in.position())
          instanceof AmqpValue<?> body) {
        return body.getValue();
      }
    }
    return null;
  }

  private static @Nullable Object read(
      Decoder decoder, DecoderState state, byte[] bytes, int start, int end) {
    try {
      return decoder.readObject(
          new ProtonByteArrayBuffer(bytes).setWriteOffset(end).setReadOffset(start), state);
    } catch (RuntimeException e) {
      // protonj2 reports a field of a wrong type with one of several exceptions.
      throw new ProtocolViolationException(
          "it sent a value that cannot be decoded: " + Printable.quote(e.toString()));
    }
  }
}
