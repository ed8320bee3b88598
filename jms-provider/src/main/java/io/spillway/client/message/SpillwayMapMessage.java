package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message whose body is named values, kept in the order in which they were set. */
public final class SpillwayMapMessage extends SpillwayMessage implements MapMessage {

  /** Null until first used. */
  private @Nullable Map<String, @Nullable Object> entries;

  SpillwayMapMessage(@Nullable ReceivedMessage source) {
    super(source);
  }

  @Override
  public boolean getBoolean(String name) throws JMSException {
    return Conversions.toBoolean(entries().get(name));
  }

  @Override
  public byte getByte(String name) throws JMSException {
    return Conversions.toByte(entries().get(name));
  }

  @Override
  public short getShort(String name) throws JMSException {
    return Conversions.toShort(entries().get(name));
  }

  @Override
  public int getInt(String name) throws JMSException {
    return Conversions.toInt(entries().get(name));
  }

  @Override
  public long getLong(String name) throws JMSException {
    return Conversions.toLong(entries().get(name));
  }

  @Override
  public float getFloat(String name) throws JMSException {
    return Conversions.toFloat(entries().get(name));
  }

  @Override
  public double getDouble(String name) throws JMSException {
    return Conversions.toDouble(entries().get(name));
  }

  @Override
  public char getChar(String name) throws JMSException {
    return Conversions.toChar(entries().get(name));
  }

  @Override
  public @Nullable String getString(String name) throws JMSException {
    return Conversions.toText(NestedValue.decoded(entries().get(name)));
  }

  @Override
  public byte @Nullable [] getBytes(String name) throws JMSException {
    return Conversions.toBytes(getObject(name));
  }

  @Override
  public @Nullable Object getObject(String name) throws JMSException {
    return Conversions.unshared(entries().get(name));
  }

  @Override
  public Enumeration<String> getMapNames() throws JMSException {
    return Collections.enumeration(new ArrayList<>(entries().keySet()));
  }

  @Override
  public boolean itemExists(String name) throws JMSException {
    return entries().containsKey(name);
  }

  @Override
  public void setBoolean(String name, boolean value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setByte(String name, byte value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setShort(String name, short value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setInt(String name, int value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setLong(String name, long value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setFloat(String name, float value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setDouble(String name, double value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setChar(String name, char value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setString(String name, @Nullable String value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setBytes(String name, byte @Nullable [] value) throws JMSException {
    setObject(name, value);
  }

  @Override
  public void setBytes(String name, byte[] value, int offset, int length) throws JMSException {
    checkSettable(name);
    Objects.checkFromIndexSize(offset, length, value.length);
    entries().put(name, Arrays.copyOfRange(value, offset, offset + length));
  }

  @Override
  public void setObject(String name, @Nullable Object value) throws JMSException {
    checkSettable(name);
    checkNesting(name, value);
    entries()
        .put(
            name,
            value != null && NestedValue.isMapOrList(value)
                ? Conversions.checkedMapOrList(name, value)
                : Conversions.toBodyValue(value));
  }

  @Override
  public void clearBody() {
    super.clearBody();
    entries = null;
  }

  @Override
  Body writtenBody() throws JMSException {
    return Body.map(entries());
  }

  @Override
  @Nullable Object bodyValue() throws JMSException {
    if (entries().isEmpty()) {
      return null;
    }
    Map<String, @Nullable Object> copy = new LinkedHashMap<>(entries());
    copy.replaceAll((name, value) -> Conversions.unshared(value));
    return copy;
  }

  private Map<String, @Nullable Object> entries() throws JMSException {
    if (entries == null) {
      EncodedMessage received = received();
      entries = received == null ? new LinkedHashMap<>() : received.mapBody();
    }
    return entries;
  }

  private void checkSettable(@Nullable String name) throws JMSException {
    if (name == null || name.isEmpty()) {
      throw new IllegalArgumentException("A name in a MapMessage cannot be null or empty.");
    }
    checkWritable();
  }
}
