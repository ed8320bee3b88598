package io.spillway.tools;

/** Receives the progress of a long run, on the thread that started it. */
@FunctionalInterface
public interface Progress {
  /** Ignores all reports. */
  Progress NONE = (done, total) -> {};

  /** Reports work done in some unit of the run's own, out of a total that is -1 if not known. */
  void report(long done, long total);
}
