package io.spillway.broker.dispatch;

import io.spillway.store.index.MessageKey;

/**
 * Where the messages lie that consumers have skipped for one reason, such as another consumer's
 * hold on their group. Only that stretch of the queue is scanned again when the reason has gone.
 *
 * @param buckets a bit for each bucket that has any
 */
record SkippedKeys(int buckets, long firstSequence, long lastSequence) {
  static final SkippedKeys NONE = new SkippedKeys(0, Long.MAX_VALUE, 0);
  static final SkippedKeys ALL =
      new SkippedKeys((1 << MessageKey.BUCKETS) - 1, 0, MessageKey.endOfBucket(0) - 1);

  boolean isEmpty() {
    return buckets == 0;
  }

  boolean hasBucket(int bucket) {
    return (buckets & 1 << bucket) != 0;
  }

  /** Returns the first of its keys in a bucket. */
  long from(int bucket) {
    return MessageKey.inBucket(bucket, firstSequence);
  }

  /** Returns the key after the last of its keys in a bucket. */
  long to(int bucket) {
    return MessageKey.inBucket(bucket, lastSequence + 1);
  }

  static SkippedKeys of(long key) {
    long sequence = MessageKey.sequence(key);
    return new SkippedKeys(1 << MessageKey.bucket(key), sequence, sequence);
  }

  SkippedKeys plus(SkippedKeys other) {
    return new SkippedKeys(
        buckets | other.buckets,
        Math.min(firstSequence, other.firstSequence),
        Math.max(lastSequence, other.lastSequence));
  }

  /** Returns the keys that remain once all those up to a key have been delivered. */
  SkippedKeys after(long key) {
    if (buckets != 1 << MessageKey.bucket(key)) {
      return this;
    }
    long next = Math.max(firstSequence, MessageKey.sequence(key) + 1);
    return next > lastSequence ? NONE : new SkippedKeys(buckets, next, lastSequence);
  }
}
