package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.ra.connect.Enlistment;
import jakarta.jms.JMSException;
import jakarta.jms.TransactionRolledBackException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.LazyEnlistableConnectionManager;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An application's handle to a pooled session. The container may move it to another session, or
 * revoke it. It is public because containers close a leaked handle by reflection. Safe for several
 * threads.
 */
public final class ConnectionHandle implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionHandle.class);

  private final AtomicReference<@Nullable PooledSession> pooled;

  /** The provider's producers, consumers and browsers, which must not go back into the pool. */
  private final Set<AutoCloseable> opened = ConcurrentHashMap.newKeySet();

  ConnectionHandle(PooledSession first) {
    pooled = new AtomicReference<>(first);
  }

  boolean isValid() {
    return pooled.get() != null;
  }

  PooledSession pooled() throws JMSException {
    PooledSession current = pooled.get();
    if (current == null) {
      throw new jakarta.jms.IllegalStateException(
          "The container took the session back in the middle of this call. Try again.");
    }
    return current;
  }

  /**
   * Joins the caller's transaction before a send or a receive, and returns whether there is one.
   */
  boolean enlist(ConnectionManager manager) throws JMSException {
    PooledSession current = pooled();
    Enlistment enlistment = current.enlistment();
    if (!enlistment.isActive() && manager instanceof LazyEnlistableConnectionManager lazy) {
      try {
        lazy.lazyEnlist(current);
      } catch (ResourceException e) {
        if (!enlistment.wasInterrupted()) {
          throw Failures.forApplication(e);
        }
      }
    }
    checkNotInterrupted();
    return enlistment.isActive();
  }

  void checkNotInterrupted() throws TransactionRolledBackException {
    PooledSession current = pooled.get();
    if (current != null && current.enlistment().wasInterrupted()) {
      throw new TransactionRolledBackException(
          "The container has rolled this session's transaction back, probably because it timed out.");
    }
  }

  /** Runs a send under the monitor, so that a transaction cannot time out in the middle of it. */
  synchronized <T> @Nullable T send(Unchecked.NullableCall<T> send) throws JMSException {
    checkNotInterrupted();
    return send.call();
  }

  /** Ends the sends and receives under way, which would otherwise go on outside the transaction. */
  synchronized void halt() {
    discardAll();
  }

  void track(AutoCloseable child) {
    opened.add(child);
  }

  boolean isTracking(AutoCloseable child) {
    return opened.contains(child);
  }

  void discard(AutoCloseable child) {
    if (opened.remove(child)) {
      try {
        child.close();
      } catch (Exception e) {
        LOG.warn("A producer, consumer or browser could not be closed.", e);
      }
    }
  }

  void discardAll() {
    opened.forEach(this::discard);
  }

  /** Returns the previous session. Producers and consumers are reopened on their next use. */
  @Nullable PooledSession moveTo(PooledSession next) {
    PooledSession former = pooled.getAndSet(next);
    if (former != next) {
      discardAll();
    }
    return former;
  }

  void revoke() {
    pooled.set(null);
    discardAll();
  }

  @Override
  public void close() {
    PooledSession last = pooled.getAndSet(null);
    discardAll();
    if (last != null) {
      last.returned(this);
    }
  }
}
