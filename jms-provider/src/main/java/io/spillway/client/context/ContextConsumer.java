package io.spillway.client.context;

import io.spillway.client.Unchecked;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A consumer with unchecked exceptions. The classic API has no way to receive only a body. */
public abstract class ContextConsumer implements JMSConsumer {
  private final MessageConsumer consumer;

  protected ContextConsumer(MessageConsumer consumer) {
    this.consumer = consumer;
  }

  @Override
  public @Nullable Message receive() {
    try {
      return consumer.receive();
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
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
    try {
      return consumer.receiveNoWait();
    } catch (JMSException e) {
      throw Unchecked.from(e);
    }
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, 0);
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
