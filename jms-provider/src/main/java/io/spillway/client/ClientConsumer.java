package io.spillway.client;

import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;
import jakarta.jms.QueueReceiver;
import jakarta.jms.Topic;
import jakarta.jms.TopicSubscriber;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A MessageConsumer, QueueReceiver and TopicSubscriber. It takes each message straight from its
 * link, on the receiving thread or the session's listener thread, and buffers nothing.
 *
 * <p>The lock {@code delivering} is held from taking a message until it is acknowledged, but never
 * while waiting for one. Stopping or closing therefore sets a flag and then waits for that lock.
 */
public final class ClientConsumer implements QueueReceiver, TopicSubscriber {
  private static final long NO_WAIT = -1;

  /** How to get a message from the link. See {@link ConsumerLink}. */
  private enum Fetch {
    POLL,
    POLL_AND_STAND_BY,
    ASK
  }

  private record Listening(MessageListener listener, @Nullable ClassLoader loader) {}

  private final Deliveries deliveries;
  private final Acknowledgements acknowledgements;
  private final Destination source;
  private final ConsumerSpec spec;
  private final ConsumerLink link;
  private final ReentrantLock delivering = new ReentrantLock();

  private volatile @Nullable Listening listening;
  private volatile boolean closing;
  private volatile boolean closed;

  ClientConsumer(
      Deliveries deliveries, Destination source, ConsumerSpec spec, SessionLink sessionLink) {
    this.deliveries = deliveries;
    this.acknowledgements = deliveries.acknowledgements();
    this.source = source;
    this.spec = spec;
    this.link =
        sessionLink.openConsumer(ConsumerSpecs.forBroker(spec, deliveries.messages()), this::wake);
  }

  private void wake() {
    if (listening != null) {
      deliveries.dispatcher().wake(this);
    }
    deliveries.signal().raise();
  }

  @Override
  public @Nullable Message receive() throws JMSException {
    return receive(0);
  }

  @Override
  public @Nullable Message receive(long timeoutMillis) throws JMSException {
    return (Message) next(timeoutMillis, null);
  }

  @Override
  public @Nullable Message receiveNoWait() throws JMSException {
    return receive(NO_WAIT);
  }

  /** Does {@code JMSConsumer.receiveBody}. A timeout of zero never expires. */
  public <T> @Nullable T receiveBody(Class<T> type, long timeoutMillis) throws JMSException {
    return type.cast(next(timeoutMillis, type));
  }

  /** Returns the next message, or its body if a type is given. */
  private @Nullable Object next(long timeoutMillis, @Nullable Class<?> bodyType)
      throws JMSException {
    checkOpen();
    if (listening != null) {
      throw new IllegalStateException(
          "A consumer that has a MessageListener cannot also receive. Remove the listener first.");
    }
    if (acknowledgements.isAutomatic()) {
      acknowledgements.unread().keepAll();
    }
    if (timeoutMillis < 0) {
      return take(Fetch.ASK, bodyType);
    }
    Object received = take(Fetch.POLL, bodyType);
    return received != null ? received : awaitNext(timeoutMillis, bodyType);
  }

  private @Nullable Object awaitNext(long timeoutMillis, @Nullable Class<?> bodyType)
      throws JMSException {
    WakeupSignal signal = deliveries.signal();
    boolean timed = timeoutMillis > 0;
    long leftNanos = timed ? TimeUnit.MILLISECONDS.toNanos(timeoutMillis) : WakeupSignal.FOREVER;
    long deadlineNanos = timed ? System.nanoTime() + leftNanos : 0;
    try {
      while (true) {
        int seen = signal.count();
        Object received = take(Fetch.POLL_AND_STAND_BY, bodyType);
        if (received != null || closing || deliveries.isEnding()) {
          return received;
        }
        if (timed) {
          leftNanos = deadlineNanos - System.nanoTime();
          if (leftNanos <= 0) {
            // A timeout shorter than a round trip must not hide a waiting message.
            return take(Fetch.ASK, bodyType);
          }
        }
        signal.await(seen, leftNanos);
      }
    } catch (InterruptedException e) {
      JMSException interrupted = JmsErrors.interrupted("a message", e);
      // If a message was ready, an embedded consumer would not have waited at all. A remote one
      // must behave the same, so it asks the broker once more.
      Object received = take(Fetch.ASK, bodyType);
      if (received == null) {
        throw interrupted;
      }
      return received;
    } finally {
      withdraw();
    }
  }

  private @Nullable Object take(Fetch fetch, @Nullable Class<?> bodyType) throws JMSException {
    deliveries.health().check();
    delivering.lock();
    try {
      if (closing || !deliveries.allowsReceives()) {
        withdraw();
        return null;
      }
      boolean automatic = acknowledgements.isAutomatic();
      while (true) {
        Delivery delivery =
            fetch == Fetch.ASK ? link.ask() : link.poll(fetch == Fetch.POLL_AND_STAND_BY);
        if (delivery == null) {
          return null;
        }
        try {
          return handOver(delivery, bodyType, automatic);
        } catch (BrokerException e) {
          // After a failover or an ackTimeout, another consumer may have had the message meanwhile.
          if (e.reason() != BrokerException.Reason.BODY_GONE) {
            throw e;
          }
        }
      }
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    } finally {
      delivering.unlock();
    }
  }

  private Object handOver(Delivery delivery, @Nullable Class<?> bodyType, boolean automatic)
      throws JMSException {
    Acknowledgements.Opened opened = acknowledgements.open(delivery);
    Message message = opened.message();
    Object received = bodyType == null ? message : body(message, bodyType, delivery, automatic);
    LargeBody unreadBody = opened.unreadBody();
    if (automatic && unreadBody != null) {
      acknowledgements.unread().acknowledgeOnceRead(unreadBody, this);
    } else if (automatic) {
      acknowledgements.acknowledgeAutomatically(delivery);
    }
    return received;
  }

  /** Returns the body. If that fails in an automatic mode, the message goes back undelivered. */
  private Object body(Message message, Class<?> type, Delivery delivery, boolean automatic)
      throws JMSException {
    Object body = null;
    try {
      body = message.getBody(type);
      if (body == null) {
        throw new MessageFormatException("The next message has no body. Take it with receive().");
      }
      return body;
    } finally {
      if (body == null && automatic) {
        deliveries.putBack(delivery);
      }
    }
  }

  /**
   * Gives the listener its next message. If there is none, returns false and asks to be woken.
   *
   * @param beforeCall runs after a message is taken, before the listener is called
   */
  boolean dispatch(Runnable beforeCall) {
    delivering.lock();
    try {
      Listening target = listening;
      if (target == null) {
        return false;
      }
      if (closing || !deliveries.allowsListeners()) {
        withdraw();
        return false;
      }
      boolean automatic = acknowledgements.isAutomatic();
      Delivery delivery = link.poll(true);
      if (delivery == null) {
        return false;
      }
      beforeCall.run();
      CallbackThreads.prepareFor(target.loader());
      boolean handled = acknowledgements.call(target.listener(), delivery);
      if (automatic) {
        acknowledgements.settle(delivery, handled);
      }
      return true;
    } finally {
      delivering.unlock();
    }
  }

  /** Lets the broker wake another consumer in place of this one. */
  void withdraw() {
    try {
      link.withdraw();
    } catch (BrokerException e) {
      // A closed or broken link has no wake-up request to cancel.
    }
  }

  /** Waits for the delivery that is under way, if any. */
  void awaitIdle() {
    CallbackThreads.awaitUnlocked(delivering);
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    Listening current = listening;
    return current == null ? null : current.listener();
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    if (listener != null) {
      listening = new Listening(listener, Thread.currentThread().getContextClassLoader());
      deliveries.dispatcher().add(this);
    } else if (listening != null) {
      listening = null;
      deliveries.dispatcher().remove(this);
      awaitIdle();
      withdraw();
    }
  }

  @Override
  public @Nullable String getMessageSelector() throws JMSException {
    checkOpen();
    return spec.selector();
  }

  @Override
  public boolean getNoLocal() throws JMSException {
    checkOpen();
    return spec.noLocal();
  }

  @Override
  public Queue getQueue() throws JMSException {
    checkOpen();
    if (source instanceof Queue queue) {
      return queue;
    }
    throw new IllegalStateException("This consumer is on a topic, so it has no queue.");
  }

  @Override
  public Topic getTopic() throws JMSException {
    checkOpen();
    if (source instanceof Topic topic) {
      return topic;
    }
    throw new IllegalStateException("This consumer is on a queue, so it has no topic.");
  }

  @Override
  public void close() {
    closing = true;
    deliveries.signal().raise();
    delivering.lock();
    try {
      if (!closed && !deliveries.isClosed()) {
        closed = true;
        deliveries.dispatcher().remove(this);
        deliveries.health().closeQuietly(link::close);
        deliveries.health().closeQuietly(() -> acknowledgements.unread().closeConsumer(this));
        deliveries.forget(this);
      }
    } finally {
      delivering.unlock();
    }
  }

  private void checkOpen() throws IllegalStateException {
    if (closed || deliveries.isClosed()) {
      throw JmsErrors.closed("consumer");
    }
  }
}
