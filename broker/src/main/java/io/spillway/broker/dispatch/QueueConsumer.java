package io.spillway.broker.dispatch;

import io.spillway.broker.statistics.QueueSnapshot;
import io.spillway.selector.Equality;
import io.spillway.selector.Selector;
import org.jspecify.annotations.Nullable;

/** A consumer of one queue. Guarded by the queue's monitor, except for {@link #standsBy}. */
public final class QueueConsumer {
  private final @Nullable Selector selector;
  private final @Nullable Equality equality;
  private final boolean exclusive;
  private final Runnable onReady;
  private final GroupOwner owner;
  private final Cursor cursor;
  private volatile boolean standsBy;

  // What a diagnosis shows.
  private long delivered;
  private long deliveredAtMillis;
  private long askedAtMillis;
  private boolean foundNothing;

  /** Describes a consumer. Its {@code onReady} may run under the queue's lock. */
  public QueueConsumer(
      long sessionId, @Nullable Selector selector, boolean exclusive, Runnable onReady) {
    this.selector = selector;
    this.equality = selector == null ? null : selector.equality().orElse(null);
    this.exclusive = exclusive;
    this.onReady = onReady;
    this.owner = new GroupOwner(sessionId, this);
    this.cursor = new Cursor(selector);
  }

  /** Tells whether its last request asked for a wake-up, which may have come since. */
  public boolean standsBy() {
    return standsBy;
  }

  void setStandsBy(boolean value) {
    standsBy = value;
  }

  public boolean isClosed() {
    return owner.consumer() == null;
  }

  boolean hasSelector() {
    return selector != null;
  }

  /** Returns the part of its selector that an index can serve; null if there is none. */
  @Nullable Equality equality() {
    return equality;
  }

  boolean isExclusive() {
    return exclusive;
  }

  Runnable onReady() {
    return onReady;
  }

  GroupOwner owner() {
    return owner;
  }

  Cursor cursor() {
    return cursor;
  }

  void opened(long now) {
    deliveredAtMillis = now;
    askedAtMillis = now;
  }

  void asked(long now) {
    askedAtMillis = now;
    foundNothing = false;
  }

  void foundNothing() {
    foundNothing = true;
  }

  void received(long now) {
    delivered++;
    deliveredAtMillis = now;
  }

  QueueSnapshot.ConsumerState describe(boolean hasTurn, boolean waiting, long now) {
    return new QueueSnapshot.ConsumerState(
        owner.sessionId(),
        selector == null ? "" : selector.text(),
        exclusive,
        hasTurn,
        delivered,
        Math.max(0, now - deliveredAtMillis),
        Math.max(0, now - askedAtMillis),
        waiting,
        foundNothing);
  }
}
