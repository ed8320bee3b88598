package io.spillway.store.index;

/**
 * A message's identifier within a queue: its priority and its log sequence in one number, so that
 * ascending keys are in delivery order. Each priority has a bucket of keys, and bucket 0 is the
 * most urgent.
 */
public final class MessageKey {
  public static final int BUCKETS = 10;

  /** Greater than every key. */
  public static final long NONE = Long.MAX_VALUE;

  private static final int SEQUENCE_BITS = 59;

  private MessageKey() {}

  public static long of(int priority, long sequence) {
    return inBucket(BUCKETS - 1 - priority, sequence);
  }

  public static long inBucket(int bucket, long sequence) {
    return (long) bucket << SEQUENCE_BITS | sequence;
  }

  /** Returns a number above every key of a bucket, and below every key of the next. */
  public static long endOfBucket(int bucket) {
    return inBucket(bucket + 1, 0) - 1;
  }

  public static int bucket(long key) {
    return (int) (key >>> SEQUENCE_BITS);
  }

  public static long sequence(long key) {
    return key & (1L << SEQUENCE_BITS) - 1;
  }
}
