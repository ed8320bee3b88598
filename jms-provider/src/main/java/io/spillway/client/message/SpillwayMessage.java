package io.spillway.client.message;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.Text;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import java.util.Enumeration;
import org.jspecify.annotations.Nullable;

/**
 * A message with headers and properties but no body, and the base of those that have one. Like any
 * JMS message it is used by one thread at a time.
 *
 * <p>The message classes are public only so that expression languages can call them by reflection.
 */
public sealed class SpillwayMessage implements Message
    permits SpillwayTextMessage,
        SpillwayBytesMessage,
        SpillwayMapMessage,
        SpillwayStreamMessage,
        SpillwayObjectMessage {
  private final @Nullable ReceivedMessage source;
  private final MessageProperties properties;

  /** Null until first used: many consumers read only the body. */
  private @Nullable Headers headers;

  /** The message that holds the received body, until the body is cleared. */
  private @Nullable EncodedMessage received;

  /** Set while the received body is with the broker, and not in {@link #received}. */
  private @Nullable StoredBody stored;

  private boolean bodyReadOnly;
  private boolean refusesMapsAndLists;

  SpillwayMessage(@Nullable ReceivedMessage source) {
    this.source = source;
    this.properties = new MessageProperties(source);
    this.received = source == null ? null : source.encoded();
    this.stored = source == null ? null : source.storedBody();
    this.bodyReadOnly = source != null;
  }

  final Headers headers() {
    if (headers == null) {
      headers = source == null ? new Headers() : Headers.of(source);
    }
    return headers;
  }

  final MessageProperties properties() {
    return properties;
  }

  /** Returns the message that holds the received body, after reading a stored body whole. */
  final @Nullable EncodedMessage received() throws JMSException {
    if (stored != null) {
      received = stored.load();
      stored = null;
    }
    return received;
  }

  final @Nullable StoredBody stored() {
    return stored;
  }

  /** Returns the body if it is to be streamed, in which case {@link #body} is empty. */
  @Nullable BodyStream takeStream() throws JMSException {
    return stored == null ? null : BodyStream.of(stored);
  }

  /** Returns the body for encoding, and leaves its mode and read position as they are. */
  final Body body() throws JMSException {
    if (received == null) {
      return writtenBody();
    }
    return stored == null ? Body.of(received) : new Body(received.bodyType(), new byte[0], 0, 0);
  }

  Body writtenBody() throws JMSException {
    return Body.NONE;
  }

  /** Returns the body as {@link #getBody} gives it, or null if there is none. */
  @Nullable Object bodyValue() throws JMSException {
    return null;
  }

  final boolean isBodyReadOnly() {
    return bodyReadOnly;
  }

  final void makeBodyReadOnly() {
    bodyReadOnly = true;
  }

  final void checkWritable() throws MessageNotWriteableException {
    if (bodyReadOnly) {
      throw new MessageNotWriteableException(
          "The message's body is read-only. Call clearBody() before writing to it.");
    }
  }

  final void checkReadable() throws MessageNotReadableException {
    if (!bodyReadOnly) {
      throw new MessageNotReadableException(
          "The message's body is write-only. Call reset() before reading from it.");
    }
  }

  @Override
  public void clearBody() {
    received = null;
    stored = null;
    bodyReadOnly = false;
  }

  @Override
  public <T> @Nullable T getBody(Class<T> type) throws JMSException {
    Object value = bodyValue();
    if (value != null && !type.isInstance(value)) {
      throw new MessageFormatException(
          "The message's body is a %s, which cannot be assigned to %s."
              .formatted(value.getClass().getTypeName(), type.getTypeName()));
    }
    return type.cast(value);
  }

  @Override
  @SuppressWarnings("rawtypes") // As the interface declares it.
  public final boolean isBodyAssignableTo(Class type) throws JMSException {
    if (stored != null && this instanceof SpillwayBytesMessage) {
      return type.isInstance(new byte[0]); // The answer is not worth reading the body for.
    }
    try {
      Object value = bodyValue();
      return value == null || type.isInstance(value);
    } catch (MessageFormatException unreadable) {
      return false;
    }
  }

  @Override
  public final void acknowledge() throws JMSException {
    Acknowledger acknowledger = source == null ? null : source.acknowledger();
    if (acknowledger != null) {
      acknowledger.acknowledge();
    }
  }

  @Override
  public final @Nullable String getJMSMessageID() {
    return headers().idAsText();
  }

  @Override
  public final void setJMSMessageID(@Nullable String id) {
    headers().id = id;
  }

  @Override
  public final @Nullable String getJMSCorrelationID() {
    Object id = headers().correlationId;
    return id instanceof byte[] bytes ? Text.decode(bytes, 0, bytes.length) : (String) id;
  }

  @Override
  public final void setJMSCorrelationID(@Nullable String id) {
    headers().correlationId = id;
  }

  @Override
  public final byte @Nullable [] getJMSCorrelationIDAsBytes() {
    Object id = headers().correlationId;
    return id instanceof String text ? Text.encode(text) : (byte[]) Conversions.unshared(id);
  }

  @Override
  public final void setJMSCorrelationIDAsBytes(byte @Nullable [] id) {
    headers().correlationId = Conversions.unshared(id);
  }

  @Override
  public final @Nullable Destination getJMSDestination() {
    return headers().destination;
  }

  @Override
  public final void setJMSDestination(@Nullable Destination destination) {
    headers().destination = destination;
  }

  @Override
  public final @Nullable Destination getJMSReplyTo() {
    return headers().replyTo;
  }

  @Override
  public final void setJMSReplyTo(@Nullable Destination replyTo) {
    headers().replyTo = replyTo;
  }

  @Override
  public final @Nullable String getJMSType() {
    return headers().type;
  }

  @Override
  public final void setJMSType(@Nullable String type) {
    headers().type = type;
  }

  @Override
  public final int getJMSDeliveryMode() {
    return headers().deliveryMode;
  }

  @Override
  public final void setJMSDeliveryMode(int deliveryMode) {
    headers().deliveryMode = deliveryMode;
  }

  @Override
  public final int getJMSPriority() {
    return headers().priority;
  }

  @Override
  public final void setJMSPriority(int priority) {
    headers().priority = priority;
  }

  @Override
  public final boolean getJMSRedelivered() {
    return headers().redelivered;
  }

  @Override
  public final void setJMSRedelivered(boolean redelivered) {
    headers().redelivered = redelivered;
  }

  @Override
  public final long getJMSTimestamp() {
    return headers().timestamp;
  }

  @Override
  public final void setJMSTimestamp(long timestamp) {
    headers().timestamp = timestamp;
  }

  @Override
  public final long getJMSExpiration() {
    return headers().expiration;
  }

  @Override
  public final void setJMSExpiration(long expiration) {
    headers().expiration = expiration;
  }

  @Override
  public final long getJMSDeliveryTime() {
    return headers().deliveryTime;
  }

  @Override
  public final void setJMSDeliveryTime(long deliveryTime) {
    headers().deliveryTime = deliveryTime;
  }

  @Override
  public final void clearProperties() {
    properties.clear();
  }

  @Override
  public final boolean propertyExists(String name) {
    return properties.contains(name)
        || (name != null && ReservedProperties.get(this, name) != null);
  }

  @Override
  public final Enumeration<String> getPropertyNames() {
    return properties.names();
  }

  @Override
  public final boolean getBooleanProperty(String name) throws JMSException {
    return Conversions.toBoolean(getObjectProperty(name));
  }

  @Override
  public final byte getByteProperty(String name) throws JMSException {
    return Conversions.toByte(getObjectProperty(name));
  }

  @Override
  public final short getShortProperty(String name) throws JMSException {
    return Conversions.toShort(getObjectProperty(name));
  }

  @Override
  public final int getIntProperty(String name) throws JMSException {
    return Conversions.toInt(getObjectProperty(name));
  }

  @Override
  public final long getLongProperty(String name) throws JMSException {
    return Conversions.toLong(getObjectProperty(name));
  }

  @Override
  public final float getFloatProperty(String name) throws JMSException {
    return Conversions.toFloat(getObjectProperty(name));
  }

  @Override
  public final double getDoubleProperty(String name) throws JMSException {
    return Conversions.toDouble(getObjectProperty(name));
  }

  @Override
  public final @Nullable String getStringProperty(String name) throws JMSException {
    return Conversions.toPropertyText(getObjectProperty(name));
  }

  @Override
  public final @Nullable Object getObjectProperty(@Nullable String name) {
    Object value = NestedValue.decoded(properties.get(name));
    if (value != null || name == null) {
      return value;
    }
    return ReservedProperties.isCounter(name)
        ? Integer.valueOf(0)
        : ReservedProperties.get(this, name);
  }

  @Override
  public final void setBooleanProperty(String name, boolean value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setByteProperty(String name, byte value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setShortProperty(String name, short value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setIntProperty(String name, int value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setLongProperty(String name, long value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setFloatProperty(String name, float value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setDoubleProperty(String name, double value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setStringProperty(String name, @Nullable String value) throws JMSException {
    setObjectProperty(name, value);
  }

  @Override
  public final void setObjectProperty(String name, @Nullable Object value) throws JMSException {
    if (StreamProperties.includes(name)) {
      StreamProperties.set(this, name, value);
    } else {
      checkNesting(name, value);
      properties.checkSettable(name, value);
      ReservedProperties.set(this, name, value);
    }
  }

  final void allowMapsAndLists(boolean allowed) {
    refusesMapsAndLists = !allowed;
  }

  final void checkNesting(String name, @Nullable Object value) throws MessageFormatException {
    if (refusesMapsAndLists && value != null && NestedValue.isMapOrList(value)) {
      throw new MessageFormatException(
          "'%s' cannot hold a map or a list (nestedMapAndListEnabled=false).".formatted(name));
    }
  }

  /** Names the message in one line. Bodies and properties may be private, so it shows neither. */
  @Override
  public final String toString() {
    String fields = "id=" + getJMSMessageID() + ", destination=" + getJMSDestination();
    String oneLine = fields.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    return getClass().getSimpleName() + "[" + oneLine + "]";
  }
}
