package io.spillway.tools;

/** Is told how far a long run has come, on the thread that started it. */
@FunctionalInterface
public interface Progress {
  /** Takes no notice. */
  Progress NONE = (done, total) -> {};

  /** Reports work done in some unit of the run's own, out of a total that is -1 if not known. */
  void report(long done, long total);
}
