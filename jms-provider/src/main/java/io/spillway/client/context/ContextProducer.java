package io.spillway.client.context;

import io.spillway.client.Unchecked;
import io.spillway.message.NestedValue;
import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.Serializable;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JMSProducer: the options, headers and properties to put on every message. It may share its
 * {@code MessageProducer} with the context's other producers, and so sets the options before each
 * send. It belongs to its context's thread.
 */
final class ContextProducer implements JMSProducer {
  private final SessionContext context;
  private final Session session;
  private final MessageProducer producer;

  /** A message that is never sent, which gives properties their checks and conversions. */
  private @Nullable Message properties;

  private @Nullable String correlationId;
  private byte @Nullable [] correlationIdBytes;
  private @Nullable String type;
  private @Nullable Destination replyTo;
  private @Nullable CompletionListener completionListener;
  private boolean disableMessageId;
  private boolean disableTimestamp;
  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;

  ContextProducer(SessionContext context, MessageProducer producer) {
    this.context = context;
    this.session = context.session();
    this.producer = producer;
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Message message) {
    try {
      if (message != null) {
        decorate(message); // The producer refuses a null one.
      }
      producer.setDisableMessageID(disableMessageId);
      producer.setDisableMessageTimestamp(disableTimestamp);
      producer.setDeliveryDelay(deliveryDelay);
      if (completionListener == null) {
        producer.send(destination, message, deliveryMode, priority, timeToLive);
      } else {
        producer.send(destination, message, deliveryMode, priority, timeToLive, completionListener);
      }
      return this;
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable String body) {
    try {
      return send(destination, session.createTextMessage(body));
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
    try {
      MapMessage message = session.createMapMessage();
      if (body != null) {
        for (Map.Entry<String, Object> entry : body.entrySet()) {
          refuseMapOrList(entry.getValue(), "MapMessage.setObject");
          message.setObject(entry.getKey(), entry.getValue());
        }
      }
      return send(destination, message);
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public JMSProducer send(Destination destination, byte @Nullable [] body) {
    try {
      BytesMessage message = session.createBytesMessage();
      if (body != null) {
        message.writeBytes(body);
      }
      return send(destination, message);
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Serializable body) {
    try {
      return send(destination, session.createObjectMessage(body));
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  /** The TCK requires this of a JMSProducer, though not of a message's own setters. */
  private static void refuseMapOrList(@Nullable Object value, String instead) {
    if (NestedValue.isMapOrList(value)) {
      throw new MessageFormatRuntimeException(
          "A JMSProducer takes no map or list as a value. Use "
              + instead
              + ", and send the message.");
    }
  }

  private void decorate(Message message) throws JMSException {
    if (properties != null) {
      for (String name : getPropertyNames()) {
        message.setObjectProperty(name, getObjectProperty(name));
      }
      // These three headers can be set by their names as properties, but are not listed as such.
      setHeaders(
          message,
          properties.getJMSCorrelationID(),
          properties.getJMSType(),
          properties.getJMSReplyTo());
    }
    setHeaders(message, correlationId, type, replyTo);
    if (correlationIdBytes != null) {
      message.setJMSCorrelationIDAsBytes(correlationIdBytes);
    }
  }

  private static void setHeaders(
      Message message,
      @Nullable String correlationId,
      @Nullable String type,
      @Nullable Destination replyTo)
      throws JMSException {
    if (correlationId != null) {
      message.setJMSCorrelationID(correlationId);
    }
    if (type != null) {
      message.setJMSType(type);
    }
    if (replyTo != null) {
      message.setJMSReplyTo(replyTo);
    }
  }

  @Override
  public JMSProducer setDisableMessageID(boolean disable) {
    disableMessageId = disable;
    return this;
  }

  @Override
  public boolean getDisableMessageID() {
    return disableMessageId;
  }

  @Override
  public JMSProducer setDisableMessageTimestamp(boolean disable) {
    disableTimestamp = disable;
    return this;
  }

  @Override
  public boolean getDisableMessageTimestamp() {
    return disableTimestamp;
  }

  // These four setters call the producer only so that a bad value is refused at once.

  @Override
  public JMSProducer setDeliveryMode(int deliveryMode) {
    Unchecked.run(() -> producer.setDeliveryMode(deliveryMode));
    this.deliveryMode = deliveryMode;
    return this;
  }

  @Override
  public int getDeliveryMode() {
    return deliveryMode;
  }

  @Override
  public JMSProducer setPriority(int priority) {
    Unchecked.run(() -> producer.setPriority(priority));
    this.priority = priority;
    return this;
  }

  @Override
  public int getPriority() {
    return priority;
  }

  @Override
  public JMSProducer setTimeToLive(long timeToLive) {
    Unchecked.run(() -> producer.setTimeToLive(timeToLive));
    this.timeToLive = timeToLive;
    return this;
  }

  @Override
  public long getTimeToLive() {
    return timeToLive;
  }

  @Override
  public JMSProducer setDeliveryDelay(long deliveryDelay) {
    Unchecked.run(() -> producer.setDeliveryDelay(deliveryDelay));
    this.deliveryDelay = deliveryDelay;
    return this;
  }

  @Override
  public long getDeliveryDelay() {
    return deliveryDelay;
  }

  @Override
  public JMSProducer setAsync(@Nullable CompletionListener completionListener) {
    if (completionListener != null) {
      Unchecked.run(context::checkAsyncSend);
    }
    this.completionListener = completionListener;
    return this;
  }

  @Override
  public @Nullable CompletionListener getAsync() {
    return completionListener;
  }

  @Override
  public JMSProducer setJMSCorrelationID(@Nullable String correlationId) {
    this.correlationId = correlationId;
    correlationIdBytes = null;
    return this;
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return correlationId;
  }

  @Override
  public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] bytes) {
    correlationIdBytes = bytes == null ? null : bytes.clone();
    correlationId = null;
    return this;
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return correlationIdBytes == null ? null : correlationIdBytes.clone();
  }

  @Override
  public JMSProducer setJMSType(@Nullable String type) {
    this.type = type;
    return this;
  }

  @Override
  public @Nullable String getJMSType() {
    return type;
  }

  @Override
  public JMSProducer setJMSReplyTo(@Nullable Destination replyTo) {
    this.replyTo = replyTo;
    return this;
  }

  @Override
  public @Nullable Destination getJMSReplyTo() {
    return replyTo;
  }

  @Override
  public JMSProducer setProperty(String name, boolean value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, byte value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, short value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, int value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, long value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, float value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, double value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable String value) {
    return setProperty(name, (Object) value);
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable Object value) {
    refuseMapOrList(value, "Message.setObjectProperty");
    Unchecked.run(() -> properties().setObjectProperty(name, value));
    return this;
  }

  @Override
  public boolean getBooleanProperty(String name) {
    return Unchecked.get(() -> properties().getBooleanProperty(name));
  }

  @Override
  public byte getByteProperty(String name) {
    return Unchecked.get(() -> properties().getByteProperty(name));
  }

  @Override
  public short getShortProperty(String name) {
    return Unchecked.get(() -> properties().getShortProperty(name));
  }

  @Override
  public int getIntProperty(String name) {
    return Unchecked.get(() -> properties().getIntProperty(name));
  }

  @Override
  public long getLongProperty(String name) {
    return Unchecked.get(() -> properties().getLongProperty(name));
  }

  @Override
  public float getFloatProperty(String name) {
    return Unchecked.get(() -> properties().getFloatProperty(name));
  }

  @Override
  public double getDoubleProperty(String name) {
    return Unchecked.get(() -> properties().getDoubleProperty(name));
  }

  @Override
  public @Nullable String getStringProperty(String name) {
    return Unchecked.getOrNull(() -> properties().getStringProperty(name));
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    return Unchecked.getOrNull(() -> properties().getObjectProperty(name));
  }

  @Override
  public boolean propertyExists(String name) {
    return Unchecked.get(() -> properties().propertyExists(name));
  }

  @Override
  public Set<String> getPropertyNames() {
    Enumeration<?> all = Unchecked.get(() -> properties().getPropertyNames());
    Set<String> names = new LinkedHashSet<>();
    while (all.hasMoreElements()) {
      names.add((String) all.nextElement());
    }
    return Collections.unmodifiableSet(names);
  }

  @Override
  public JMSProducer clearProperties() {
    properties = null;
    return this;
  }

  private Message properties() throws JMSException {
    if (properties == null) {
      properties = session.createMessage();
    }
    return properties;
  }
}
