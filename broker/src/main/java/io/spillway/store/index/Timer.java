package io.spillway.store.index;

/** A row of a time-ordered tree: when a message expires, or when its delay ends. */
public record Timer(long time, long key) {
  /** Before every timer. */
  public static final Timer FIRST = new Timer(0, 0);

  /** The two time-ordered trees of a queue. */
  public enum Kind {
    EXPIRY,
    DUE
  }

  /** Returns the place just after this one. */
  public Timer next() {
    return new Timer(time, key + 1);
  }
}
