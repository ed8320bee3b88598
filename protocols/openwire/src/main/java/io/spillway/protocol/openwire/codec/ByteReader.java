package io.spillway.protocol.openwire.codec;

import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.activemq.util.ByteSequence;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a client's bytes. It throws {@link ProtocolViolationException} rather than leave
 * them, and allocates only for what is there. Used by one thread.
 */
public final class ByteReader {
  private final byte[] bytes;
  private final ByteBuffer numbers;
  private final int end;
  private int position;

  public ByteReader(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.numbers = ByteBuffer.wrap(bytes);
    this.position = offset;
    this.end = offset + length;
  }

  public ByteReader(ByteSequence bytes) {
    this(bytes.getData(), bytes.getOffset(), bytes.getLength());
  }

  public int remaining() {
    return end - position;
  }

  public byte readByte() {
    return bytes[take(1)];
  }

  int readUnsignedShort() {
    return numbers.getChar(take(Short.BYTES));
  }

  public int readInt() {
    return numbers.getInt(take(Integer.BYTES));
  }

  long readLong() {
    return numbers.getLong(take(Long.BYTES));
  }

  /** Reads a string that follows a length of two bytes. */
  public String readString() {
    return readString(readUnsignedShort());
  }

  /** Returns a view of the next bytes. */
  public ByteSequence readSlice(int length) {
    return new ByteSequence(bytes, take(length), length);
  }

  byte[] readBytes(int length) {
    int at = take(length);
    return Arrays.copyOfRange(bytes, at, at + length);
  }

  /** Reads what follows the tag of a property, map entry or stream field that is no map or list. */
  public @Nullable Object readScalar(byte tag) {
    return switch (tag) {
      case MarshallingSupport.NULL -> null;
      case MarshallingSupport.BOOLEAN_TYPE -> readByte() != 0;
      case MarshallingSupport.BYTE_TYPE -> readByte();
      case MarshallingSupport.CHAR_TYPE -> (char) readUnsignedShort();
      case MarshallingSupport.SHORT_TYPE -> (short) readUnsignedShort();
      case MarshallingSupport.INTEGER_TYPE -> readInt();
      case MarshallingSupport.LONG_TYPE -> readLong();
      case MarshallingSupport.FLOAT_TYPE -> Float.intBitsToFloat(readInt());
      case MarshallingSupport.DOUBLE_TYPE -> Double.longBitsToDouble(readLong());
      case MarshallingSupport.STRING_TYPE -> readString();
      case MarshallingSupport.BIG_STRING_TYPE -> readString(readInt());
      case MarshallingSupport.BYTE_ARRAY_TYPE -> readBytes(readInt());
      default -> throw new ProtocolViolationException("it sent a value of unexpected type " + tag);
    };
  }

  private String readString(int length) {
    return ModifiedUtf8.decode(bytes, take(length), length);
  }

  /** Moves over some bytes, and returns the offset of the first. */
  private int take(int length) {
    if (length < 0 || length > remaining()) {
      throw new ProtocolViolationException(
          "it sent a field of " + length + " bytes where " + remaining() + " were left");
    }
    int start = position;
    position += length;
    return start;
  }
}
