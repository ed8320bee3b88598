package io.spillway.client;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Uninterruptibly;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's asynchronous sends. One thread, which exists only while there are any, waits for each
 * send in order and calls its CompletionListener. The monitor guards all state.
 */
final class AsyncSends {
  private static final Logger LOG = LoggerFactory.getLogger(AsyncSends.class);

  // Each send keeps its message until the callback, so a sender may run only so far ahead.
  private static final int MAX_SENDS = 16_384;
  private static final long MAX_BYTES = 8L << 20;
  private static final long MAX_WAIT_SECONDS = 30;

  /** How long the thread waits for another send, so that a steady sender needs only one. */
  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** A send that has been passed to the broker, with the listener for its outcome. */
  record Send(
      MessageProducer producer,
      Completion completion,
      Message message,
      int sizeBytes,
      CompletionListener listener,
      @Nullable ClassLoader loader) {}

  /** A send stays in this queue until its listener has returned. */
  private final Deque<Send> sends = new ArrayDeque<>(0);

  private long bytes;
  private long finished;
  private boolean running;
  private boolean aborted;
  private boolean closed;
  private volatile @Nullable Thread thread;

  /** Waits until earlier sends have made room for one more. */
  synchronized void awaitRoom() throws JMSException {
    if (closed) {
      // Otherwise callbacks that each send again would keep close() waiting for ever.
      throw JmsErrors.closed("session");
    }
    if (!isFull() || isCallbackThread()) {
      return;
    }
    long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(MAX_WAIT_SECONDS);
    while (isFull()) {
      long leftNanos = deadlineNanos - System.nanoTime();
      if (aborted) {
        throw JmsErrors.closed("session");
      }
      if (leftNanos <= 0) {
        throw new ResourceAllocationException(
            "%d asynchronous sends are under way, and none completed within %ds. Check whether a CompletionListener is blocked."
                .formatted(sends.size(), MAX_WAIT_SECONDS));
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
      } catch (InterruptedException e) {
        throw JmsErrors.interrupted("earlier asynchronous sends", e);
      }
    }
  }

  private boolean isFull() {
    return sends.size() >= MAX_SENDS || bytes >= MAX_BYTES;
  }

  synchronized void add(Send send) {
    sends.add(send);
    bytes += send.sizeBytes();
    if (!running) {
      Thread fresh = CallbackThreads.create("completion", this::run);
      thread = fresh;
      fresh.start();
      running = true;
    } else if (sends.size() == 1) {
      notifyAll();
    }
  }

  boolean isCallbackThread() {
    return thread == Thread.currentThread();
  }

  /** Whether the caller is the listener of one of this producer's sends. */
  synchronized boolean isCallbackOf(MessageProducer producer) {
    return isCallbackThread() && sends.element().producer() == producer;
  }

  /**
   * Waits, uninterruptibly, until every send so far has completed and its listener has returned.
   */
  void awaitAll() {
    if (thread != null && !isCallbackThread()) {
      synchronized (this) {
        long target = finished + sends.size();
        Uninterruptibly.await(this, () -> finished >= target, Uninterruptibly.FOREVER);
      }
    }
  }

  synchronized void abortWaits() {
    aborted = true;
    notifyAll();
  }

  /** Refuses further sends, lets those under way finish, and waits until the thread is gone. */
  void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    Uninterruptibly.join(thread);
  }

  private void run() {
    for (Send send = next(); send != null; send = next()) {
      complete(send);
      finish(send);
    }
  }

  private synchronized @Nullable Send next() {
    if (sends.isEmpty()) {
      Uninterruptibly.await(this, () -> !sends.isEmpty() || closed, LINGER_NANOS);
      Thread.interrupted(); // A listener's interrupt must not reach the next send.
    }
    running = !sends.isEmpty();
    return sends.peek();
  }

  private synchronized void finish(Send send) {
    sends.remove();
    bytes -= send.sizeBytes();
    finished++;
    notifyAll();
  }

  private static void complete(Send send) {
    JMSException failure = null;
    try {
      send.completion().await();
    } catch (BrokerException e) {
      failure = JmsErrors.from(e);
    }
    CallbackThreads.prepareFor(send.loader());
    try {
      if (failure == null) {
        send.listener().onCompletion(send.message());
      } else {
        send.listener().onException(send.message(), failure);
      }
    } catch (Exception | Error e) {
      // Whatever a listener throws, later sends must complete, or commit and close would hang.
      LOG.warn("A CompletionListener threw.", e);
    }
  }
}
