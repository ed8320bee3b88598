package io.spillway.broker.queue;

import io.spillway.store.index.MessageKey;

/**
 * Where the messages lie that consumers have skipped for one reason, such as another consumer's
 * hold on their group. Only that stretch of the queue is scanned again when the reason has gone.
 *
 * @param lanes a bit for each lane that has any
 */
record SkippedKeys(int lanes, long firstSequence, long lastSequence) {
  static final SkippedKeys NONE = new SkippedKeys(0, Long.MAX_VALUE, 0);
  static final SkippedKeys ALL =
      new SkippedKeys((1 << MessageKey.BUCKETS) - 1, 0, MessageKey.endOfBucket(0) - 1);

  boolean isEmpty() {
    return lanes == 0;
  }

  boolean hasLane(int lane) {
    return (lanes & 1 << lane) != 0;
  }

  /** Returns the first of its keys in a lane. */
  long from(int lane) {
    return MessageKey.inBucket(lane, firstSequence);
  }

  /** Returns the key after the last of its keys in a lane. */
  long to(int lane) {
    return MessageKey.inBucket(lane, lastSequence + 1);
  }

  SkippedKeys plus(long key) {
    long sequence = MessageKey.sequence(key);
    return plus(new SkippedKeys(1 << MessageKey.bucket(key), sequence, sequence));
  }

  SkippedKeys plus(SkippedKeys other) {
    return new SkippedKeys(
        lanes | other.lanes,
        Math.min(firstSequence, other.firstSequence),
        Math.max(lastSequence, other.lastSequence));
  }

  /** Returns what is left once all of them up to a key have been taken. */
  SkippedKeys after(long key) {
    if (lanes != 1 << MessageKey.bucket(key)) {
      return this;
    }
    long next = Math.max(firstSequence, MessageKey.sequence(key) + 1);
    return next > lastSequence ? NONE : new SkippedKeys(lanes, next, lastSequence);
  }
}
