package io.spillway.ra.outbound;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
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
 * A {@code JMSProducer} over a guarded producer, which it shares with the context's others and so
 * sets up afresh for each send. It belongs to its context's thread.
 */
final class ContextProducer implements JMSProducer {
  private final Session session;
  private final MessageProducer producer;

  /**
   * Never sent. It holds the headers and properties, and gives them their checks and conversions.
   */
  private final Message template;

  private byte @Nullable [] correlationIdBytes;
  private @Nullable Destination replyTo;
  private boolean disableMessageId;
  private boolean disableTimestamp;
  private int deliveryMode = Message.DEFAULT_DELIVERY_MODE;
  private int priority = Message.DEFAULT_PRIORITY;
  private long timeToLive = Message.DEFAULT_TIME_TO_LIVE;
  private long deliveryDelay = Message.DEFAULT_DELIVERY_DELAY;

  ContextProducer(Session session, MessageProducer producer) {
    this.session = session;
    this.producer = producer;
    template = Failures.get(session::createMessage);
  }

  @Override
  public JMSProducer send(Destination destination, Message message) {
    return change(() -> transmit(destination, message));
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable String body) {
    return change(() -> transmit(destination, session.createTextMessage(body)));
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Map<String, Object> body) {
    return change(() -> transmit(destination, mapMessage(body)));
  }

  @Override
  public JMSProducer send(Destination destination, byte @Nullable [] body) {
    return change(() -> transmit(destination, bytesMessage(body)));
  }

  @Override
  public JMSProducer send(Destination destination, @Nullable Serializable body) {
    return change(() -> transmit(destination, session.createObjectMessage(body)));
  }

  private Message mapMessage(@Nullable Map<String, Object> body) throws JMSException {
    MapMessage message = session.createMapMessage();
    if (body != null) {
      for (Map.Entry<String, Object> entry : body.entrySet()) {
        message.setObject(entry.getKey(), entry.getValue());
      }
    }
    return message;
  }

  private Message bytesMessage(byte @Nullable [] body) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    if (body != null) {
      message.writeBytes(body);
    }
    return message;
  }

  private void transmit(Destination destination, @Nullable Message message) throws JMSException {
    if (message != null) {
      decorate(message); // The producer refuses a null one.
    }
    producer.setDisableMessageID(disableMessageId);
    producer.setDisableMessageTimestamp(disableTimestamp);
    producer.setDeliveryDelay(deliveryDelay);
    producer.send(destination, message, deliveryMode, priority, timeToLive);
  }

  private void decorate(Message message) throws JMSException {
    for (String name : getPropertyNames()) {
      message.setObjectProperty(name, template.getObjectProperty(name));
    }
    if (correlationIdBytes != null) {
      message.setJMSCorrelationIDAsBytes(correlationIdBytes);
    } else if (template.getJMSCorrelationID() != null) {
      message.setJMSCorrelationID(template.getJMSCorrelationID());
    }
    if (template.getJMSType() != null) {
      message.setJMSType(template.getJMSType());
    }
    if (replyTo != null) {
      message.setJMSReplyTo(replyTo);
    }
  }

  private JMSProducer change(Failures.Action action) {
    Failures.run(action);
    return this;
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

  // In these four the shared producer is set only so that it refuses a bad value at once.

  @Override
  public JMSProducer setDeliveryMode(int deliveryMode) {
    Failures.run(() -> producer.setDeliveryMode(deliveryMode));
    this.deliveryMode = deliveryMode;
    return this;
  }

  @Override
  public int getDeliveryMode() {
    return deliveryMode;
  }

  @Override
  public JMSProducer setPriority(int priority) {
    Failures.run(() -> producer.setPriority(priority));
    this.priority = priority;
    return this;
  }

  @Override
  public int getPriority() {
    return priority;
  }

  @Override
  public JMSProducer setTimeToLive(long timeToLive) {
    Failures.run(() -> producer.setTimeToLive(timeToLive));
    this.timeToLive = timeToLive;
    return this;
  }

  @Override
  public long getTimeToLive() {
    return timeToLive;
  }

  @Override
  public JMSProducer setDeliveryDelay(long deliveryDelay) {
    Failures.run(() -> producer.setDeliveryDelay(deliveryDelay));
    this.deliveryDelay = deliveryDelay;
    return this;
  }

  @Override
  public long getDeliveryDelay() {
    return deliveryDelay;
  }

  @Override
  public JMSProducer setAsync(@Nullable CompletionListener listener) {
    if (listener != null) {
      throw Failures.unchecked(Failures.noAsyncSend());
    }
    return this;
  }

  @Override
  public @Nullable CompletionListener getAsync() {
    return null;
  }

  @Override
  public JMSProducer setProperty(String name, boolean value) {
    return change(() -> template.setBooleanProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, byte value) {
    return change(() -> template.setByteProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, short value) {
    return change(() -> template.setShortProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, int value) {
    return change(() -> template.setIntProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, long value) {
    return change(() -> template.setLongProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, float value) {
    return change(() -> template.setFloatProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, double value) {
    return change(() -> template.setDoubleProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable String value) {
    return change(() -> template.setStringProperty(name, value));
  }

  @Override
  public JMSProducer setProperty(String name, @Nullable Object value) {
    return change(() -> template.setObjectProperty(name, value));
  }

  @Override
  public boolean getBooleanProperty(String name) {
    return Failures.get(() -> template.getBooleanProperty(name));
  }

  @Override
  public byte getByteProperty(String name) {
    return Failures.get(() -> template.getByteProperty(name));
  }

  @Override
  public short getShortProperty(String name) {
    return Failures.get(() -> template.getShortProperty(name));
  }

  @Override
  public int getIntProperty(String name) {
    return Failures.get(() -> template.getIntProperty(name));
  }

  @Override
  public long getLongProperty(String name) {
    return Failures.get(() -> template.getLongProperty(name));
  }

  @Override
  public float getFloatProperty(String name) {
    return Failures.get(() -> template.getFloatProperty(name));
  }

  @Override
  public double getDoubleProperty(String name) {
    return Failures.get(() -> template.getDoubleProperty(name));
  }

  @Override
  public @Nullable String getStringProperty(String name) {
    return Failures.getOrNull(() -> template.getStringProperty(name));
  }

  @Override
  public @Nullable Object getObjectProperty(String name) {
    return Failures.getOrNull(() -> template.getObjectProperty(name));
  }

  @Override
  public JMSProducer clearProperties() {
    return change(template::clearProperties);
  }

  @Override
  public boolean propertyExists(String name) {
    return Failures.get(() -> template.propertyExists(name));
  }

  @Override
  public Set<String> getPropertyNames() {
    Enumeration<?> all = Failures.get(template::getPropertyNames);
    Set<String> names = new LinkedHashSet<>();
    all.asIterator().forEachRemaining(name -> names.add((String) name));
    return Collections.unmodifiableSet(names);
  }

  @Override
  public JMSProducer setJMSCorrelationIDAsBytes(byte @Nullable [] id) {
    correlationIdBytes = id == null ? null : id.clone();
    return change(() -> template.setJMSCorrelationIDAsBytes(id));
  }

  @Override
  public byte @Nullable [] getJMSCorrelationIDAsBytes() {
    return Failures.getOrNull(template::getJMSCorrelationIDAsBytes);
  }

  @Override
  public JMSProducer setJMSCorrelationID(@Nullable String id) {
    correlationIdBytes = null;
    return change(() -> template.setJMSCorrelationID(id));
  }

  @Override
  public @Nullable String getJMSCorrelationID() {
    return Failures.getOrNull(template::getJMSCorrelationID);
  }

  @Override
  public JMSProducer setJMSType(@Nullable String type) {
    return change(() -> template.setJMSType(type));
  }

  @Override
  public @Nullable String getJMSType() {
    return Failures.getOrNull(template::getJMSType);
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
}
