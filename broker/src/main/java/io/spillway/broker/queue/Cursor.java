package io.spillway.broker.queue;

import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How far a consumer has scanned each lane of its queue. Every waiting message below the cursor has
 * been looked at, and is not for it. When a message comes back, the cursor returns for that message
 * alone, and then jumps to where it was. Guarded by the queue's monitor.
 */
final class Cursor {
  private static final int FIRST_STRIDE = 2;
  private static final int MAX_STRIDE = 1024;

  /** Null if there is none, and once its consumer has closed. */
  @Nullable Selector selector;

  final @Nullable String selectorText;
  private final long[] next = new long[MessageKey.BUCKETS];
  private @Nullable KeyRanges scannedAhead;
  private @Nullable GroupBacklogs groupBacklogs;
  private int stride = FIRST_STRIDE;
  private long skipped;

  Cursor(@Nullable Selector selector) {
    this.selector = selector;
    this.selectorText = selector == null ? null : selector.text();
    Arrays.setAll(next, lane -> MessageKey.inBucket(lane, 0));
  }

  long at(int lane) {
    return next[lane];
  }

  boolean isPast(long key) {
    return key < next[MessageKey.bucket(key)];
  }

  /** Returns how many messages it has skipped, which is what a new cursor would have to repeat. */
  long skipped() {
    return skipped;
  }

  /** Returns how many messages to read from disk at once. It grows while none is a match. */
  int stride() {
    return stride;
  }

  void lengthenStride() {
    stride = Math.min(MAX_STRIDE, 2 * stride);
  }

  void skip(long key) {
    skipped++;
    advance(key + 1);
  }

  void advance(long key) {
    int lane = MessageKey.bucket(key);
    next[lane] = Math.max(next[lane], key);
    if (scannedAhead != null && scannedAhead.skip(next[lane]) > next[lane]) {
      next[lane] = scannedAhead.skip(next[lane]);
      stride = FIRST_STRIDE;
      scannedAhead.remove(MessageKey.inBucket(lane, 0), next[lane]);
      scannedAhead = scannedAhead.isEmpty() ? null : scannedAhead;
    }
  }

  /** Tells whether it has gone back, and has yet to return to where it was. */
  boolean isRevisiting() {
    return scannedAhead != null;
  }

  void took() {
    stride = FIRST_STRIDE;
  }

  /** Makes it look again at the keys of one lane, from one up to but not including another. */
  void revisit(long from, long to) {
    int lane = MessageKey.bucket(from);
    if (scannedAhead != null) {
      scannedAhead.remove(from, to);
    }
    if (to < next[lane]) {
      scannedAhead = scannedAhead != null ? scannedAhead : new KeyRanges();
      scannedAhead.add(to, next[lane]);
    }
    if (from < next[lane]) {
      next[lane] = from;
      stride = FIRST_STRIDE;
    }
  }

  void revisit(SkippedKeys keys) {
    for (int lane = 0; lane < MessageKey.BUCKETS; lane++) {
      if (keys.hasLane(lane)) {
        revisit(keys.from(lane), keys.to(lane));
      }
    }
  }

  /** As {@link #revisit(SkippedKeys)}, but a long stretch is left for {@link GroupBacklogs}. */
  void revisitGradually(long group, SkippedKeys keys) {
    if (keys.lastSequence() - keys.firstSequence() < GroupBacklogs.SHORT) {
      revisit(keys);
      return;
    }
    groupBacklogs = groupBacklogs != null ? groupBacklogs : new GroupBacklogs(this);
    for (int lane = 0; lane < MessageKey.BUCKETS; lane++) {
      if (keys.hasLane(lane)) {
        groupBacklogs.add(group, keys.from(lane), keys.to(lane));
      }
    }
  }

  /** Returns null if it has none left to scan. */
  @Nullable GroupBacklogs groupBacklogs() {
    groupBacklogs = groupBacklogs == null || groupBacklogs.isEmpty() ? null : groupBacklogs;
    return groupBacklogs;
  }

  /** Takes the position of a cursor with the same selector. */
  void moveTo(Cursor other) {
    System.arraycopy(other.next, 0, next, 0, next.length);
    skipped = other.skipped;
    if (other.groupBacklogs != null) {
      groupBacklogs = new GroupBacklogs(this);
      groupBacklogs.addAll(other.groupBacklogs);
    }
    if (other.scannedAhead != null) {
      scannedAhead = new KeyRanges();
      scannedAhead.addAll(other.scannedAhead);
    }
  }
}
