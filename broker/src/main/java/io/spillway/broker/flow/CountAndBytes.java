package io.spillway.broker.flow;

/** So many messages, of so many bytes in all. */
public record CountAndBytes(long count, long bytes) {
  public static final CountAndBytes NONE = new CountAndBytes(0, 0);

  public static CountAndBytes ofOne(long size) {
    return new CountAndBytes(1, size);
  }

  public CountAndBytes plus(CountAndBytes other) {
    return new CountAndBytes(count + other.count, bytes + other.bytes);
  }

  public CountAndBytes minus(CountAndBytes other) {
    return new CountAndBytes(count - other.count, bytes - other.bytes);
  }

  /** Returns this load with anything below zero raised to zero. */
  public CountAndBytes atLeastNone() {
    return new CountAndBytes(Math.max(0, count), Math.max(0, bytes));
  }
}
