package io.spillway.broker.queue;

/** So many messages, of so many bytes in all. */
public record Load(long count, long bytes) {
  public static final Load NONE = new Load(0, 0);

  public static Load ofOne(int size) {
    return new Load(1, size);
  }

  public Load plus(Load other) {
    return new Load(count + other.count, bytes + other.bytes);
  }

  public Load minus(Load other) {
    return new Load(count - other.count, bytes - other.bytes);
  }

  /** Returns this load with anything below zero raised to zero. */
  public Load atLeastNone() {
    return new Load(Math.max(0, count), Math.max(0, bytes));
  }
}
