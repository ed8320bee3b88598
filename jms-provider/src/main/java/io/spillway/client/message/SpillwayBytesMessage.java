package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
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
  private ByteBuffer buffer = ByteBuffer.wrap(EMPTY);

  private int start;

  /** How much of a stored body has been fetched. The buffer then holds only the last piece. */
  private long fetched;

  /** What replaces the written body in the next send. */
  private @Nullable InputStream input;

  private boolean inputTaken;

  SpillwayBytesMessage(@Nullable ReceivedMessage source) {
    super(source);
    if (source != null && source.storedBody() == null) {
      hold(source.encoded());
    }
  }

  private void hold(EncodedMessage encoded) {
    start = encoded.bodyOffset();
    buffer = ByteBuffer.wrap(encoded.bytes(), start, encoded.bodyLength());
  }

  @Override
  public long getBodyLength() throws JMSException {
    checkReadable();
    StoredBody stored = stored();
    return stored != null ? stored.length() : (long) end() - start;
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
    int size = Short.BYTES + Short.toUnsignedInt(readable(Short.BYTES).getShort(buffer.position()));
    byte[] bytes = readable(size).array();
    int at = buffer.position();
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
    int count = 0;
    while (count < length && fetch(1)) {
      int part = Math.min(length - count, buffer.remaining());
      readable(part).get(target, count, part);
      count += part;
    }
    // As for an InputStream: an empty body read into an array of its length is not cut short.
    return length > 0 && count == 0 ? -1 : count;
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
    if (fetched > 0) {
      buffer = ByteBuffer.wrap(EMPTY);
      fetched = 0;
    }
    buffer.limit(end()).position(start);
    makeBodyReadOnly();
  }

  @Override
  public void clearBody() {
    super.clearBody();
    buffer = ByteBuffer.wrap(EMPTY);
    start = 0;
    fetched = 0;
    input = null;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    reset();
    return super.getBody(type);
  }

  void readFrom(InputStream body) throws JMSException {
    checkWritable();
    input = body;
    inputTaken = false;
  }

  @Override
  @Nullable BodyStream takeStream() throws JMSException {
    if (input == null) {
      return super.takeStream();
    }
    if (inputTaken) {
      throw new IllegalStateException(
          "An earlier send has used up this message's stream. Set %s again."
              .formatted(StreamProperties.INPUT_STREAM));
    }
    inputTaken = true;
    return BodyStream.of(input);
  }

  /** Writes the whole body. The stream is closed only if that works, since closing says so. */
  void saveTo(OutputStream out) throws JMSException {
    StoredBody stored = stored();
    try {
      if (stored == null) {
        out.write(buffer.array(), start, end() - start);
      }
      for (long position = 0; stored != null && position < stored.length(); ) {
        ByteBuffer piece = stored.read(position);
        out.write(piece.array(), piece.arrayOffset() + piece.position(), piece.remaining());
        position += piece.remaining();
      }
      out.flush();
      out.close();
    } catch (IOException e) {
      var failure = new JMSException("The body could not be written to its stream: " + e);
      failure.initCause(e);
      failure.setLinkedException(e);
      throw failure;
    }
    if (stored != null) {
      stored.markRead();
    }
  }

  @Override
  Body writtenBody() {
    return input != null ? Body.bytes(EMPTY) : Body.bytes(buffer.array(), start, end() - start);
  }

  @Override
  @Nullable Object bodyValue() throws JMSException {
    if (stored() != null) {
      hold(Objects.requireNonNull(received()));
    }
    return end() == start ? null : Arrays.copyOfRange(buffer.array(), start, end());
  }

  private int end() {
    return isBodyReadOnly() ? buffer.limit() : buffer.position();
  }

  private ByteBuffer readable(int size) throws JMSException {
    checkReadable();
    if (!fetch(size)) {
      throw new MessageEOFException(
          "Cannot read " + size + " bytes: the message has " + buffer.remaining() + " left.");
    }
    StoredBody stored = stored();
    if (stored != null && buffer.remaining() == size && fetched == stored.length()) {
      stored.markRead();
    }
    return buffer;
  }

  /** Tells whether the buffer has so many bytes, after fetching any that a stored body has left. */
  private boolean fetch(int size) throws JMSException {
    StoredBody stored = stored();
    while (buffer.remaining() < size && stored != null && fetched < stored.length()) {
      ByteBuffer piece = stored.read(fetched);
      fetched += piece.remaining();
      buffer =
          buffer.hasRemaining()
              ? ByteBuffer.allocate(buffer.remaining() + piece.remaining())
                  .put(buffer)
                  .put(piece)
                  .flip()
              : piece;
    }
    return buffer.remaining() >= size;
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
