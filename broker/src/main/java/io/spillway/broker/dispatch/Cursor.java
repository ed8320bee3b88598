package io.spillway.broker.dispatch;

import io.spillway.broker.paging.KeyRanges;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.selector.Selector;
import io.spillway.store.index.MessageKey;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How far a consumer has scanned each bucket of its queue. Every waiting message below the cursor
 * has been examined, and is not for that consumer. When a message comes back, the cursor returns
 * for that message alone, and then jumps to where it was. Guarded by the queue's monitor.
 */
final class Cursor {
  private static final int FIRST_STRIDE = 2;
  private static final int MAX_STRIDE = 1024;
  private static final int MAX_EXCLUDED = 128;

  /** Null if the consumer has no selector, or has closed. */
  private @Nullable Selector selector;

  private final @Nullable String selectorText;
  private final long[] next = new long[MessageKey.BUCKETS];
  private @Nullable KeyRanges scannedAhead;
  private @Nullable GroupBacklogs groupBacklogs;

  /** The keys of the last messages that its consumer has declined, as a ring; null if none. */
  private long @Nullable [] excluded;

  private int nextExcluded;
  private int stride = FIRST_STRIDE;
  private long skipped;
  private int skippedInARow;

  Cursor(@Nullable Selector selector) {
    this.selector = selector;
    this.selectorText = selector == null ? null : selector.text();
    Arrays.setAll(next, bucket -> MessageKey.inBucket(bucket, 0));
  }

  @Nullable String selectorText() {
    return selectorText;
  }

  boolean selects(QueueEntry entry, DeliveryHorizon horizon) {
    return (excluded == null || Arrays.stream(excluded).noneMatch(key -> key == entry.key()))
        && (selector == null || selector.matches(entry.message(), horizon.deliveryCount(entry)));
  }

  void exclude(long key) {
    if (excluded == null) {
      excluded = new long[MAX_EXCLUDED];
      Arrays.fill(excluded, MessageKey.NONE);
    }
    excluded[nextExcluded] = key;
    nextExcluded = (nextExcluded + 1) % MAX_EXCLUDED;
  }

  /** Tells whether it may have passed messages that its selector matches. */
  boolean excludesAny() {
    return excluded != null;
  }

  /** Frees the compiled selector, which is up to 80 times its text. All messages then match. */
  void dropSelector() {
    selector = null;
  }

  long at(int bucket) {
    return next[bucket];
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
    skippedInARow++;
    advance(key + 1);
  }

  void advance(long key) {
    int bucket = MessageKey.bucket(key);
    next[bucket] = Math.max(next[bucket], key);
    if (scannedAhead != null && scannedAhead.skip(next[bucket]) > next[bucket]) {
      next[bucket] = scannedAhead.skip(next[bucket]);
      stride = FIRST_STRIDE;
      scannedAhead.remove(MessageKey.inBucket(bucket, 0), next[bucket]);
      scannedAhead = scannedAhead.isEmpty() ? null : scannedAhead;
    }
  }

  /** Tells whether the cursor has gone back, and has yet to return to where it was. */
  boolean isRevisiting() {
    return scannedAhead != null;
  }

  /** Returns how many messages it has skipped since its consumer's last search ended. */
  int skippedInARow() {
    return skippedInARow;
  }

  void resetSkippedInARow() {
    skippedInARow = 0;
  }

  void foundMessage() {
    skippedInARow = 0;
    stride = FIRST_STRIDE;
  }

  /** Goes back over the keys of one bucket, from one up to but not including another. */
  void revisit(long from, long to) {
    int bucket = MessageKey.bucket(from);
    if (scannedAhead != null) {
      scannedAhead.remove(from, to);
    }
    if (to < next[bucket]) {
      scannedAhead = scannedAhead != null ? scannedAhead : new KeyRanges();
      scannedAhead.add(to, next[bucket]);
    }
    if (from < next[bucket]) {
      next[bucket] = from;
      stride = FIRST_STRIDE;
    }
  }

  void revisit(SkippedKeys keys) {
    for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
      if (keys.hasBucket(bucket)) {
        revisit(keys.from(bucket), keys.to(bucket));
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
    for (int bucket = 0; bucket < MessageKey.BUCKETS; bucket++) {
      if (keys.hasBucket(bucket)) {
        groupBacklogs.add(group, keys.from(bucket), keys.to(bucket));
      }
    }
  }

  /** Returns null if no stretch is left to scan again. */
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
