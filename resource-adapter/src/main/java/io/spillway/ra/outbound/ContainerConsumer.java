package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.client.context.ContextConsumer;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/** A {@code JMSConsumer} over a guarded consumer. */
final class ContainerConsumer extends ContextConsumer {
  private static final long NO_WAIT = -1;

  /** The longest wait in one local transaction, far below any transaction timeout. */
  private static final long ROUND_MILLIS = 500;

  private final SessionGuard session;
  private final MessageConsumer consumer;
  private volatile boolean closed;

  ContainerConsumer(SessionGuard session, MessageConsumer consumer) {
    super(consumer);
    this.session = session;
    this.consumer = consumer;
  }

  @Override
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) {
    return Unchecked.getOrNull(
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
  public void close() {
    closed = true;
    super.close();
  }
}
