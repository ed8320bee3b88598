package io.spillway.jms;

import io.spillway.client.CallbackThreads;
import io.spillway.link.BrokerException;
import io.spillway.link.LinkObserver;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells one connection's listeners what happens to its link. They run on a thread of their own,
 * which exists only while there are events, so a slow one cannot delay reconnecting. Guarded by its
 * monitor, which is never held while a listener runs.
 */
final class LinkListeners implements LinkObserver {
  private static final Logger LOG = LoggerFactory.getLogger(LinkListeners.class);

  /** Behind a listener that is stuck, the oldest are dropped, so the last state is always told. */
  private static final int MAX_WAITING_CALLS = 1024;

  private enum State {
    NEW,
    CONNECTED,
    INTERRUPTED,
    FAILED
  }

  private final Set<TransportListener> transportListeners = new LinkedHashSet<>();
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final Executor calls =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(MAX_WAITING_CALLS),
          work -> CallbackThreads.create("transport-listener", work),
          new ThreadPoolExecutor.DiscardOldestPolicy());
  private @Nullable FailoverEventListener failoverListener;
  private State state = State.NEW;

  synchronized void add(TransportListener listener) {
    transportListeners.add(Objects.requireNonNull(listener, "The listener is null."));
  }

  synchronized void remove(TransportListener listener) {
    transportListeners.remove(listener);
  }

  synchronized @Nullable FailoverEventListener failoverListener() {
    return failoverListener;
  }

  synchronized void setFailoverListener(@Nullable FailoverEventListener listener) {
    failoverListener = listener;
  }

  @Override
  public synchronized void onConnected() {
    if (state == State.NEW || state == State.INTERRUPTED) {
      if (state == State.INTERRUPTED) {
        tell(FailoverEventType.FAILOVER_COMPLETED);
      }
      state = State.CONNECTED;
      tell(TransportListener::transportResumed);
    }
  }

  @Override
  public synchronized void onInterrupted() {
    if (state == State.NEW || state == State.CONNECTED) {
      state = State.INTERRUPTED;
      tell(FailoverEventType.FAILURE_DETECTED);
      tell(TransportListener::transportInterupted);
    }
  }

  @Override
  public synchronized void onFailed(BrokerException cause) {
    if (state != State.FAILED) {
      if (state != State.INTERRUPTED) {
        tell(FailoverEventType.FAILURE_DETECTED);
      }
      state = State.FAILED;
      tell(FailoverEventType.FAILOVER_FAILED);
      tell(listener -> listener.onException(new IOException(cause.getMessage(), cause)));
    }
  }

  private void tell(Consumer<TransportListener> event) {
    transportListeners.forEach(listener -> call(() -> event.accept(listener)));
  }

  private void tell(FailoverEventType event) {
    FailoverEventListener listener = failoverListener;
    if (listener != null) {
      call(() -> listener.failoverEvent(event));
    }
  }

  private void call(Runnable listener) {
    calls.execute(
        () -> {
          CallbackThreads.prepareFor(loader);
          try {
            listener.run();
          } catch (RuntimeException e) {
            LOG.warn("A TransportListener or FailoverEventListener threw.", e);
          }
        });
  }
}
