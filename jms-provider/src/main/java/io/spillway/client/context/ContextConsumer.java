package io.spillway.client.context;

import io.spillway.client.Unchecked;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A JMSConsumer: a MessageConsumer with unchecked exceptions. */
public final class ContextConsumer implements JMSConsumer {
  /** What the classic API lacks: a receive that leaves a message of the wrong type in its queue. */
  public interface BodyReceiver {
    /** A timeout of zero never expires, and a negative one does not wait. */
    <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException;
  }

  private static final long NO_WAIT = -1;

  private final MessageConsumer consumer;
  private final BodyReceiver bodies;

  public ContextConsumer(MessageConsumer consumer, BodyReceiver bodies) {
    this.consumer = consumer;
    this.bodies = bodies;
  }

  @Override
  public @Nullable Message receive() {
    return receive(0);
  }

  @Override
  public @Nullable Message receive(long timeoutMillis) {
    try {
      return consumer.receive(timeoutMillis);
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public @Nullable Message receiveNoWait() {
    return receive(NO_WAIT);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, 0);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    try {
      return bodies.receiveBody(type, timeoutMillis);
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, NO_WAIT);
  }

  @Override
  public @Nullable String getMessageSelector() {
    return Unchecked.getOrNull(() -> consumer.getMessageSelector());
  }

  @Override
  public @Nullable MessageListener getMessageListener() {
    return Unchecked.getOrNull(() -> consumer.getMessageListener());
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) {
    Unchecked.run(() -> consumer.setMessageListener(listener));
  }

  @Override
  public void close() {
    Unchecked.run(consumer::close);
  }
}
