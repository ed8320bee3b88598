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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A consumer in all its forms. It takes each message straight from its link, on the thread that
 * receives or on the session's listener thread, and buffers nothing.
 *
 * <p>{@code delivering} is held from taking a message until it is handed over and acknowledged, but
 * never while waiting for one. So to stop or close is to set a flag and pass through that lock.
 */
public final class ClientConsumer implements QueueReceiver, TopicSubscriber {
  private static final long NO_WAIT = -1;

  private record Listening(MessageListener listener, @Nullable ClassLoader loader) {}

  private final Deliveries session;
  private final Acknowledgements acknowledgements;
  private final Destination source;
  private final ConsumerSpec spec;
  private final ConsumerLink link;
  private final ReentrantLock delivering = new ReentrantLock();

  private volatile @Nullable Listening listening;
  private volatile boolean closing;
  private volatile boolean closed;

  ClientConsumer(
      Deliveries session, Destination source, ConsumerSpec spec, SessionLink sessionLink) {
    this.session = session;
    this.acknowledgements = session.acknowledgements();
    this.source = source;
    this.spec = spec;
    this.link =
        sessionLink.openConsumer(ConsumerSpecs.forBroker(spec, session.messages()), this::wake);
  }

  private void wake() {
    if (listening != null) {
      session.dispatcher().wake(this);
    }
    session.signal().raise();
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

  public <T> @Nullable T receiveBodyNoWait(Class<T> type) throws JMSException {
    return receiveBody(type, NO_WAIT);
  }

  /** Returns the next message, or its body if a type is given. */
  private @Nullable Object next(long timeoutMillis, @Nullable Class<?> bodyType)
      throws JMSException {
    checkOpen();
    if (listening != null) {
      throw new IllegalStateException(
          "A consumer that has a MessageListener cannot also receive. Remove the listener first.");
    }
    if (timeoutMillis < 0) {
      return take(ConsumerLink::ask, bodyType);
    }
    Object received = take(at -> at.poll(false), bodyType);
    return received != null ? received : awaitNext(timeoutMillis, bodyType);
  }

  private @Nullable Object awaitNext(long timeoutMillis, @Nullable Class<?> bodyType)
      throws JMSException {
    Signal signal = session.signal();
    boolean timed = timeoutMillis > 0;
    long leftNanos = timed ? TimeUnit.MILLISECONDS.toNanos(timeoutMillis) : Signal.FOREVER;
    long deadlineNanos = timed ? System.nanoTime() + leftNanos : 0;
    try {
      while (true) {
        int seen = signal.count();
        Object received = take(at -> at.poll(true), bodyType);
        if (received != null || closing || session.isEnding()) {
          return received;
        }
        if (timed) {
          leftNanos = deadlineNanos - System.nanoTime();
          if (leftNanos <= 0) {
            // A timeout shorter than the way to the broker and back must not hide what is there.
            return take(ConsumerLink::ask, bodyType);
          }
        }
        signal.await(seen, leftNanos);
      }
    } catch (InterruptedException e) {
      JMSException interrupted = JmsErrors.interrupted("a message", e);
      // Only a wait is interrupted, and a remote consumer may not have known that there need be
      // none.
      Object received = take(ConsumerLink::ask, bodyType);
      if (received == null) {
        throw interrupted;
      }
      return received;
    } finally {
      withdraw();
    }
  }

  private @Nullable Object take(
      Function<ConsumerLink, @Nullable Delivery> how, @Nullable Class<?> bodyType)
      throws JMSException {
    session.health().check();
    delivering.lock();
    try {
      if (closing || !session.allowsReceives()) {
        withdraw();
        return null;
      }
      boolean automatic = acknowledgements.isAutomatic();
      Delivery delivery = how.apply(link);
      if (delivery == null) {
        return null;
      }
      Message message = acknowledgements.handOver(delivery);
      Object received = bodyType == null ? message : body(message, bodyType, delivery, automatic);
      if (automatic) {
        acknowledgements.acknowledgeAutomatically(delivery);
      }
      return received;
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    } finally {
      delivering.unlock();
    }
  }

  /** In the automatic modes a failure is as if the call was never made; in others, a delivery. */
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
        session.putBack(delivery);
      }
    }
  }

  /**
   * Gives the listener its next message, and returns whether there was one. If not, it stands by.
   *
   * @param beforeCall run once a message is in hand
   */
  boolean dispatch(Runnable beforeCall) {
    delivering.lock();
    try {
      Listening target = listening;
      if (target == null) {
        return false;
      }
      if (closing || !session.allowsListeners()) {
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
      // A link that is closed or broken has no credit to take back.
    }
  }

  /** Waits for the delivery that is under way, if any. */
  void awaitIdle() {
    CallbackThreads.passThrough(delivering);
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
      session.dispatcher().add(this);
    } else if (listening != null) {
      listening = null;
      session.dispatcher().remove(this);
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
    session.signal().raise();
    delivering.lock();
    try {
      if (!closed && !session.isClosed()) {
        closed = true;
        session.dispatcher().remove(this);
        session.health().tidy(link::close);
        session.forget(this);
      }
    } finally {
      delivering.unlock();
    }
  }

  private void checkOpen() throws IllegalStateException {
    if (closed || session.isClosed()) {
      throw JmsErrors.closed("consumer");
    }
  }
}
