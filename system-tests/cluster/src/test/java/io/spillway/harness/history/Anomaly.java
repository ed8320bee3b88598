package io.spillway.harness.history;

/** A broken promise, with the operations that show it. */
public record Anomaly(Kind kind, Copy copy, String evidence) {
  public enum Kind {
    /** It was sent, and neither consumed nor left in its queue. */
    LOST,
    /** It was delivered again after it had been consumed. */
    DOUBLED,
    /** It was delivered, though its send was rolled back or never made. */
    PHANTOM,
    /** Its body changed, or only a part of its transaction took effect. */
    TORN,
    /** It was overtaken by a later message of its stream. */
    REORDERED,
    /** It was delivered again without {@code JMSRedelivered}. */
    UNFLAGGED
  }

  @Override
  public String toString() {
    return kind + " " + copy + ": " + evidence;
  }
}
