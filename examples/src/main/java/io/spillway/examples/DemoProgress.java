package io.spillway.examples;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;

/** Prints a line for each tenth of the demo's messages: how far, how fast, heap and disk. */
final class DemoProgress {
  private static final int STEPS = 10;
  private static final int MEGABYTE = 1 << 20;

  private final Path directory;
  private final long target;
  private long shownStep;
  private long shownCount;
  private long shownNanos;

  DemoProgress(Path directory, long target) {
    this.directory = directory;
    this.target = target;
  }

  void show(long count, long heapBytes) {
    int step = (int) Math.min(STEPS, count * STEPS / target);
    long now = System.nanoTime();
    if (shownCount != 0) {
      if (step == shownStep) {
        return;
      }
      System.out.printf(
          "   [%-20s] %,10d messages   heap %3d MB   disk %,6d MB   %,8.0f msg/s%n",
          "##".repeat(step),
          count,
          heapBytes / MEGABYTE,
          sizeOf(directory.toFile()) / MEGABYTE,
          (count - shownCount) * 1e9 / (now - shownNanos));
    }
    shownStep = step;
    shownCount = count;
    shownNanos = now;
  }

  /** Files come and go meanwhile; one that has gone counts as empty. */
  private static long sizeOf(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Arrays.stream(children).mapToLong(DemoProgress::sizeOf).sum();
  }
}
