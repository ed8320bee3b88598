package io.spillway.journal;

/** A place in the log, as one number that only grows: a segment, and an offset within its file. */
public final class Position {
  private Position() {}

  public static long of(int segment, long offset) {
    return (long) segment << Integer.SIZE | offset;
  }

  public static int segment(long position) {
    return (int) (position >>> Integer.SIZE);
  }

  public static long offset(long position) {
    return position & 0xFFFF_FFFFL;
  }

  /** Returns the position just past a record of this length. */
  public static long after(long position, int length) {
    return position + Frames.sizeOf(length);
  }
}
