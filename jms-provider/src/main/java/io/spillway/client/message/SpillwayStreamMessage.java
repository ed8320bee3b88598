package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.StreamMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A message whose body is a sequence of typed fields. A read that fails does not move on, so the
 * field can be read again as another type.
 */
public final class SpillwayStreamMessage extends SpillwayMessage implements StreamMessage {
  private static final int NOT_STARTED = -1;

  /** Null until first used. */
  private @Nullable List<@Nullable Object> fields;

  private int nextField;

  /** How much of the next field {@link #readBytes} has handed out. */
  private int bytesRead = NOT_STARTED;

  SpillwayStreamMessage(@Nullable ReceivedMessage source) {
    super(source);
  }

  @Override
  public boolean readBoolean() throws JMSException {
    return advancePast(Conversions.toBoolean(wholeField()));
  }

  @Override
  public byte readByte() throws JMSException {
    return advancePast(Conversions.toByte(wholeField()));
  }

  @Override
  public short readShort() throws JMSException {
    return advancePast(Conversions.toShort(wholeField()));
  }

  @Override
  public int readInt() throws JMSException {
    return advancePast(Conversions.toInt(wholeField()));
  }

  @Override
  public long readLong() throws JMSException {
    return advancePast(Conversions.toLong(wholeField()));
  }

  @Override
  public float readFloat() throws JMSException {
    return advancePast(Conversions.toFloat(wholeField()));
  }

  @Override
  public double readDouble() throws JMSException {
    return advancePast(Conversions.toDouble(wholeField()));
  }

  @Override
  public char readChar() throws JMSException {
    return advancePast(Conversions.toChar(wholeField()));
  }

  @Override
  public @Nullable String readString() throws JMSException {
    String value = Conversions.toText(wholeField());
    advance();
    return value;
  }

  @Override
  public @Nullable Object readObject() throws JMSException {
    Object value = Conversions.unshared(wholeField());
    advance();
    return value;
  }

  @Override
  public int readBytes(byte[] buffer) throws JMSException {
    byte[] field = Conversions.toBytes(field());
    if (field == null || bytesRead == field.length) {
      advance();
      return -1;
    }
    int from = Math.max(bytesRead, 0);
    int count = Math.min(buffer.length, field.length - from);
    System.arraycopy(field, from, buffer, 0, count);
    bytesRead = from + count;
    // After a full buffer the caller cannot know that the field has ended, and must ask again.
    if (count < buffer.length) {
      advance();
    }
    return count;
  }

  @Override
  public void writeBoolean(boolean value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeByte(byte value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeShort(short value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeInt(int value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeLong(long value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeFloat(float value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeDouble(double value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeChar(char value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeString(@Nullable String value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte @Nullable [] value) throws JMSException {
    writeObject(value);
  }

  @Override
  public void writeBytes(byte[] value, int offset, int length) throws JMSException {
    checkWritable();
    Objects.checkFromIndexSize(offset, length, value.length);
    fields().add(Arrays.copyOfRange(value, offset, offset + length));
  }

  @Override
  public void writeObject(@Nullable Object value) throws JMSException {
    checkWritable();
    fields().add(Conversions.toBodyValue(value));
  }

  @Override
  public void reset() {
    makeBodyReadOnly();
    nextField = 0;
    bytesRead = NOT_STARTED;
  }

  @Override
  public void clearBody() {
    super.clearBody();
    fields = null;
  }

  @Override
  Body writtenBody() throws JMSException {
    return Body.stream(fields());
  }

  @Override
  Object bodyValue() throws MessageFormatException {
    throw new MessageFormatException(
        "The body of a StreamMessage cannot be had as one object. Read it field by field.");
  }

  private List<@Nullable Object> fields() throws JMSException {
    if (fields == null) {
      EncodedMessage received = received();
      fields = received == null ? new ArrayList<>() : received.streamBody();
    }
    return fields;
  }

  private @Nullable Object field() throws JMSException {
    checkReadable();
    if (nextField == fields().size()) {
      throw new MessageEOFException("All " + nextField + " fields of the message have been read.");
    }
    return fields().get(nextField);
  }

  private @Nullable Object wholeField() throws JMSException {
    Object field = field();
    if (bytesRead != NOT_STARTED) {
      throw new MessageFormatException(
          "A byte[] field is partly read. Call readBytes until it returns less than the buffer's length.");
    }
    return field;
  }

  private <T> T advancePast(T converted) {
    advance();
    return converted;
  }

  private void advance() {
    nextField++;
    bytesRead = NOT_STARTED;
  }
}
