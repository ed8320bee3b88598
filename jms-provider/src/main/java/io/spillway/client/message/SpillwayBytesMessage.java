package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message whose body is bytes, laid out as by {@link java.io.DataOutput}. */
public final class SpillwayBytesMessage extends SpillwayMessage implements BytesMessage {
  /** The longest array that every JVM can allocate. */
  private static final int MAX_CAPACITY = Integer.MAX_VALUE - 8;

  private static final int MIN_CAPACITY = 64;
  private static final byte[] EMPTY = {};

  /**
   * The body runs from {@link #start} to the position while it is written, and to the limit while
   * it is read. A received body is the end of the encoded message itself, which is never written.
   */
  private ByteBuffer buffer;

  private int start;

  SpillwayBytesMessage(@Nullable ReceivedMessage source) {
    super(source);
    if (source == null) {
      buffer = ByteBuffer.wrap(EMPTY);
    } else {
      EncodedMessage encoded = source.encoded();
      start = encoded.bodyOffset();
      buffer = ByteBuffer.wrap(encoded.bytes(), start, encoded.bodyLength());
    }
  }

  @Override
  public long getBodyLength() throws JMSException {
    checkReadable();
    return (long) end() - start;
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return readByte() != 0;
  }

  @Override
  public byte readByte() throws JMSException {
    return readable(Byte.BYTES).get();
  }

  @Override
  public int readUnsignedByte() throws JMSException {
    return Byte.toUnsignedInt(readByte());
  }

  @Override
  public int readUnsignedShort() throws JMSException {
    return Short.toUnsignedInt(readShort());
  }

  @Override
  public short readShort() throws JMSException {
    return readable(Short.BYTES).getShort();
  }

  @Override
  public char readChar() throws JMSException {
    return readable(Character.BYTES).getChar();
  }

  @Override
  public int readInt() throws JMSException {
    return readable(Integer.BYTES).getInt();
  }

  @Override
  public long readLong() throws JMSException {
    return readable(Long.BYTES).getLong();
  }

  @Override
  public float readFloat() throws JMSException {
    return readable(Float.BYTES).getFloat();
  }

  @Override
  public double readDouble() throws JMSException {
    return readable(Double.BYTES).getDouble();
  }

  @Override
  public String readUTF() throws JMSException {
    int at = readable(Short.BYTES).position();
    int size = Short.BYTES + Short.toUnsignedInt(buffer.getShort(at));
    byte[] bytes = readable(size).array();
    try {
      String text = new DataInputStream(new ByteArrayInputStream(bytes, at, size)).readUTF();
      buffer.position(at + size);
      return text;
    } catch (IOException e) {
      throw FormatErrors.causedBy(
          e, "The next bytes of the message are not a string from writeUTF.");
    }
  }

  @Override
  public int readBytes(byte[] target) throws JMSException {
    return readBytes(target, target.length);
  }

  @Override
  public int readBytes(byte[] target, int length) throws JMSException {
    checkReadable();
    Objects.checkFromIndexSize(0, length, target.length);
    // As for an InputStream: an empty body read into an array of its length is not cut short.
    if (length > 0 && !buffer.hasRemaining()) {
      return -1;
    }
    int count = Math.min(length, buffer.remaining());
    buffer.get(target, 0, count);
    return count;
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeByte(value ? (byte) 1 : (byte) 0);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    withRoomFor(Byte.BYTES).put(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    withRoomFor(Short.BYTES).putShort(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    withRoomFor(Character.BYTES).putChar(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    withRoomFor(Integer.BYTES).putInt(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    withRoomFor(Long.BYTES).putLong(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    withRoomFor(Float.BYTES).putFloat(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    withRoomFor(Double.BYTES).putDouble(value);
  }

  @Override
  public void writeUTF(String value) throws JMSException {
    checkWritable();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      new DataOutputStream(bytes).writeUTF(value);
    } catch (IOException e) {
      throw FormatErrors.causedBy(
          e, "writeUTF takes at most 65535 bytes. Use writeBytes, or a TextMessage.");
    }
    writeBytes(bytes.toByteArray());
  }

  @Override
  public void writeBytes(byte[] value) throws JMSException {
    writeBytes(value, 0, value.length);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    checkWritable();
    Objects.checkFromIndexSize(offset, length, value.length);
    withRoomFor(length).put(value, offset, length);
  }

  @Override
  public void writeObject(Object value) throws JMSException {
    checkWritable();
    Objects.requireNonNull(value, "A BytesMessage cannot hold null.");
    if (value instanceof byte[] bytes) {
      writeBytes(bytes);
    } else if (value instanceof String text) {
      writeUTF(text);
    } else if (value instanceof Boolean truth) {
      writeBoolean(truth);
    } else if (value instanceof Character character) {
      writeChar(character);
    } else if (value instanceof Byte number) {
      writeByte(number);
    } else if (value instanceof Short number) {
      writeShort(number);
    } else if (value instanceof Integer number) {
      writeInt(number);
    } else if (value instanceof Long number) {
      writeLong(number);
    } else if (value instanceof Float number) {
      writeFloat(number);
    } else if (value instanceof Double number) {
      writeDouble(number);
    } else {
      throw Conversions.notABodyValue(value);
    }
  }

  @Override
  public void reset() {
    buffer.limit(end()).position(start);
    makeBodyReadOnly();
  }

  @Override
  public void clearBody() {
    super.clearBody();
    buffer = ByteBuffer.wrap(EMPTY);
    start = 0;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    reset();
    return super.getBody(type);
  }

  @Override
  Body writtenBody() {
    return Body.bytes(buffer.array(), start, end() - start);
  }

  @Override
  @Nullable Object bodyValue() {
    return end() == start ? null : Arrays.copyOfRange(buffer.array(), start, end());
  }

  private int end() {
    return isBodyReadOnly() ? buffer.limit() : buffer.position();
  }

  private ByteBuffer readable(int size) throws JMSException {
    checkReadable();
    if (buffer.remaining() < size) {
      throw new MessageEOFException(
          "Cannot read " + size + " bytes: the message has " + buffer.remaining() + " left.");
    }
    return buffer;
  }

  private ByteBuffer withRoomFor(int size) throws JMSException {
    checkWritable();
    if (buffer.remaining() < size) {
      long needed = (long) buffer.position() + size;
      if (needed > MAX_CAPACITY) {
        throw new MessageFormatException("A BytesMessage cannot hold " + needed + " bytes.");
      }
      // A body that is written in one call, as most are, gets no more room than it needs.
      long doubled = Math.min(Math.max(2L * buffer.capacity(), MIN_CAPACITY), MAX_CAPACITY);
      buffer = ByteBuffer.allocate((int) Math.max(needed, doubled)).put(buffer.flip());
    }
    return buffer;
  }
}
