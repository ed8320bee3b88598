package io.spillway.broker.queue;

import io.spillway.selector.Equality;
import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A consumer's place in one queue. Only {@link #standsBy} may be read without the queue's lock. */
public final class QueueConsumer {
  static final int FIRST_STRIDE = 2;

  final @Nullable Selector selector;
  final @Nullable Equality equality;
  final boolean exclusive;
  final Runnable onReady;
  final GroupOwner owner;
  final Activity activity = new Activity();

  /** For each lane: every waiting message below this key has been looked at and is not for it. */
  final long[] cursors = new long[MessageKey.LANES];

  /** How many messages to read at once beyond the head. It grows while none is a match. */
  int stride = FIRST_STRIDE;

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
    rewind();
  }

  public boolean standsBy() {
    return standsBy;
  }

  boolean isClosed() {
    return owner.consumer == null;
  }

  void rewind() {
    Arrays.setAll(cursors, lane -> MessageKey.inLane(lane, 0));
  }
}
