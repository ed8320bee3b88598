package io.spillway.ra.outbound;

import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import org.jspecify.annotations.Nullable;

/** A {@code JMSConsumer} over a guarded consumer. */
final class ContextConsumer implements JMSConsumer {
  private static final long NO_WAIT = -1;

  /** The longest wait in one local transaction, far below any transaction timeout. */
  private static final long ROUND_MILLIS = 500;

  private final SessionGuard session;
  private final MessageConsumer consumer;
  private volatile boolean closed;

  ContextConsumer(SessionGuard session, MessageConsumer consumer) {
    this.session = session;
    this.consumer = consumer;
  }

  @Override
  public @Nullable Message receive() {
    return Failures.getOrNull(consumer::receive);
  }

  @Override
  public @Nullable Message receive(long timeoutMillis) {
    return Failures.getOrNull(() -> consumer.receive(timeoutMillis));
  }

  @Override
  public @Nullable Message receiveNoWait() {
    return Failures.getOrNull(consumer::receiveNoWait);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type) {
    return receiveBody(type, 0);
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    return Failures.getOrNull(
        () -> session.enlist() ? body(type, timeoutMillis) : bodyOrNothing(type, timeoutMillis));
  }

  @Override
  public <T> @Nullable T receiveBodyNoWait(Class<T> type) {
    return receiveBody(type, NO_WAIT);
  }

  /** Outside a transaction, a message whose body does not fit must stay in its queue. */
  private <T> @Nullable T bodyOrNothing(Class<T> type, long timeoutMillis) throws JMSException {
    long leftMillis = timeoutMillis == 0 ? Long.MAX_VALUE : timeoutMillis;
    T body;
    do {
      long roundMillis = Math.min(leftMillis, ROUND_MILLIS);
      body = session.atomically(() -> body(type, roundMillis));
      leftMillis -= roundMillis;
    } while (body == null && leftMillis > 0 && !closed && !session.isClosed());
    return body;
  }

  private <T> @Nullable T body(Class<T> type, long timeoutMillis) throws JMSException {
    Message message =
        timeoutMillis < 0 ? consumer.receiveNoWait() : consumer.receive(timeoutMillis);
    if (message == null) {
      return null;
    }
    T body = message.getBody(type);
    if (body == null) {
      throw new MessageFormatException("The next message has no body. Take it with receive().");
    }
    return body;
  }

  @Override
  public @Nullable String getMessageSelector() {
    return Failures.getOrNull(consumer::getMessageSelector);
  }

  @Override
  public @Nullable MessageListener getMessageListener() {
    return Failures.getOrNull(consumer::getMessageListener);
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) {
    Failures.run(() -> consumer.setMessageListener(listener));
  }

  @Override
  public void close() {
    closed = true;
    Failures.run(consumer::close);
  }
}
