package io.spillway.broker.queue;

import io.spillway.selector.Equality;
import io.spillway.selector.Selector;
import org.jspecify.annotations.Nullable;

/** A consumer's place in one queue. Only {@link #standsBy} may be read without the queue's lock. */
public final class QueueConsumer {
  final @Nullable Selector selector;
  final @Nullable Equality equality;
  final boolean exclusive;
  final Runnable onReady;
  final GroupOwner owner;
  final Cursor cursor;
  final Activity activity = new Activity();

  /** How many messages it has skipped since it last took one, or found that there was none. */
  int skippedInARow;

  /** Whether it has left credit, spent or not, since it last polled. */
  volatile boolean standsBy;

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

  public boolean standsBy() {
    return standsBy;
  }

  boolean isClosed() {
    return owner.consumer == null;
  }
}
