package io.spillway.protocol.amqp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.codec.encoders.ProtonEncoderState;
import org.jspecify.annotations.Nullable;

/** Encodes AMQP values with protonj2 into an array that grows. Used by one thread. */
public final class ValueBuffer {
  private static final int LIST = 0xd0;
  private static final int MAP = 0xd1;

  private final Encoder encoder;
  private final EncoderState state;
  private final ProtonByteArrayBuffer buffer;

  public ValueBuffer(int expectedBytes) {
    this(CodecFactory.getEncoder(), expectedBytes);
  }

  ValueBuffer(Encoder encoder, int expectedBytes) {
    this.encoder = encoder;
    // protonj2's own way throws at a lone surrogate, which a Java client may put in any string.
    this.state =
        ((ProtonEncoderState) encoder.newEncoderState())
            .setUTF8Encoder((out, text) -> out.writeBytes(text.toString().getBytes(UTF_8)));
    this.buffer = new ProtonByteArrayBuffer(expectedBytes);
  }

  /** Writes one of protonj2's types, or a boxed primitive, a string or null. */
  public ValueBuffer write(@Nullable Object value) {
    encoder.writeObject(buffer, state, value);
    return this;
  }

  /** Writes what is encoded already. */
  public void writeEncoded(ByteBuffer value) {
    buffer.writeBytes(value.array(), value.arrayOffset() + value.position(), value.remaining());
  }

  /** Begins a described value, whose descriptor is one of the standard's own. */
  public ValueBuffer describeAs(int descriptor) {
    buffer.writeByte((byte) ValueReader.DESCRIBED);
    buffer.writeByte(EncodingCodes.SMALLULONG).writeByte((byte) descriptor);
    return this;
  }

  /** Writes the start of a string or a binary whose bytes follow elsewhere. */
  public ValueBuffer writeSize(boolean isString, long bytes) {
    buffer.writeByte(isString ? EncodingCodes.STR32 : EncodingCodes.VBIN32).writeInt((int) bytes);
    return this;
  }

  /** Begins a map or a list, and returns what {@link #endCompound} needs. */
  public int beginCompound(boolean isMap) {
    return buffer.writeByte((byte) (isMap ? MAP : LIST)).writeLong(0).getWriteOffset();
  }

  /** Ends a map or a list of so many values, which include a map's keys. */
  public void endCompound(int start, int count) {
    buffer.setInt(start - Long.BYTES, buffer.getWriteOffset() - start + Integer.BYTES);
    buffer.setInt(start - Integer.BYTES, count);
  }

  /** Returns what has been written, without copying it. */
  public ByteBuffer bytes() {
    return ByteBuffer.wrap(
        buffer.getReadableArray(), buffer.getReadableArrayOffset(), buffer.getReadableBytes());
  }

  ValueBuffer clear() {
    buffer.clear();
    return this;
  }
}
