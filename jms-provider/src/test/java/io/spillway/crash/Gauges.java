package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Samples a child JVM's heap and disk while it works. Owned by the thread that does the work. */
final class Gauges {
  private static final int SAMPLES_PER_PHASE = 10;

  private final Site site;
  private final List<Long> heap = new ArrayList<>();
  private long peakDiskBytes;

  /** Handles the messages from one number up to another. */
  interface Stretch {
    void run(long from, long to) throws JMSException;
  }

  Gauges(Site site) {
    this.site = site;
  }

  /** Runs a phase in stretches, checks that the heap does not grow with it, and prints figures. */
  void phase(String name, long count, Stretch stretch) throws JMSException {
    heap.clear();
    long nanos = 0;
    for (int i = 0; i < SAMPLES_PER_PHASE; i++) {
      long started = System.nanoTime();
      stretch.run(count * i / SAMPLES_PER_PHASE, count * (i + 1) / SAMPLES_PER_PHASE);
      nanos += System.nanoTime() - started;
      peakDiskBytes = Math.max(peakDiskBytes, site.diskBytes());
      heap.add(heapAfterGc());
    }
    System.out.printf(
        "%s: %,d messages in %.1f s, %,.0f a second; MiB of heap after GC at each tenth: %s%n",
        name,
        count,
        nanos / 1e9,
        count * 1e9 / nanos,
        heap.stream().map(bytes -> bytes / Numbered.MIB).toList());
    // Write buffers and dirty pages are bounded, but fill and empty as the threads' timing has it,
    // by up to 11 MiB. So compare low points, far apart, and allow more than that. Over 600,000
    // messages this still catches a leak of 30 bytes for each.
    long start = Collections.min(heap.subList(0, 3));
    long end = Collections.min(heap.subList(SAMPLES_PER_PHASE - 3, SAMPLES_PER_PHASE));
    assertThat(end - start)
        .as("growth of the heap")
        .isLessThan(Runtime.getRuntime().maxMemory() / 4);
  }

  /** Waits for disk use to fall back, and prints how far it did. */
  void awaitDiskBelow(long bytes) {
    assertThat(peakDiskBytes).as("the most bytes on disk").isGreaterThan(bytes);
    site.awaitDiskBelow(bytes);
    System.out.printf(
        "disk: %d MiB at the peak, %d MiB now%n",
        peakDiskBytes / Numbered.MIB, site.diskBytes() / Numbered.MIB);
  }

  static long heapAfterGc() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
