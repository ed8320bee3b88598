package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs every kind of traffic at once in a small heap, and looks for leaks. {@code
 * -Dspillway.soakSeconds=N} sets its length. It rests between cycles, to use about half a core.
 */
@Tag("full-size")
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "The JVM counts open files only on Unix")
class SoakTest {
  private static final int PERIODS = 15;

  @TempDir Path folder;

  /** The low points of one period. Buffers, segments and their handles come and go above them. */
  private record Period(long heapBytes, long threads, long files, long diskBytes) {}

  @Test
  @Timeout(value = 7, unit = TimeUnit.DAYS)
  void heapThreadsFilesAndDiskStayFlat() throws Exception {
    Site site = Site.in(folder, "maxDeliveries=unlimited");
    Duration period =
        Duration.ofSeconds(Long.getLong("spillway.soakSeconds", 900)).dividedBy(PERIODS);
    Scale.FULL.run(folder, () -> soak(site, period));
  }

  private static void soak(Site site, Duration period) throws Exception {
    List<Period> periods = new ArrayList<>();
    try (var traffic = new SoakTraffic(site)) {
      long started = System.nanoTime();
      for (int number = 1; number <= PERIODS; number++) {
        periods.add(runUntil(started + number * period.toNanos(), site, traffic));
      }
    }
    assertThat(growth(periods, Period::heapBytes)).as("heap").isLessThan(4 * Numbered.MIB);
    assertThat(growth(periods, Period::threads)).as("threads").isLessThanOrEqualTo(2);
    assertThat(growth(periods, Period::files)).as("open files").isLessThanOrEqualTo(4);
    assertThat(growth(periods, Period::diskBytes)).as("disk").isLessThan(64 * Numbered.MIB);
  }

  /** Compares the last third with the one before it. The first is for caches to fill. */
  private static long growth(List<Period> periods, ToLongFunction<Period> gauge) {
    return lowest(periods.subList(2 * PERIODS / 3, PERIODS), gauge)
        - lowest(periods.subList(PERIODS / 3, 2 * PERIODS / 3), gauge);
  }

  private static long lowest(List<Period> periods, ToLongFunction<Period> gauge) {
    return periods.stream().mapToLong(gauge).min().orElseThrow();
  }

  private static Period runUntil(long endNanos, Site site, SoakTraffic traffic) throws Exception {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    var threads = new LongSummaryStatistics();
    var files = new LongSummaryStatistics();
    var disk = new LongSummaryStatistics();
    long started = System.nanoTime();
    long cpuBefore = system.getProcessCpuTime();
    long busyNanos = 0;
    long messages = 0;
    do {
      long cycleStarted = System.nanoTime();
      messages += traffic.cycle();
      busyNanos += System.nanoTime() - cycleStarted;
      disk.accept(site.diskBytes());
      LockSupport.parkNanos(
          2 * (system.getProcessCpuTime() - cpuBefore) - (System.nanoTime() - started));
      threads.accept(ManagementFactory.getThreadMXBean().getThreadCount());
      files.accept(system.getOpenFileDescriptorCount());
    } while (System.nanoTime() - endNanos < 0);
    long cpuNanos = system.getProcessCpuTime() - cpuBefore;
    long wallNanos = System.nanoTime() - started;

    var period = new Period(Gauges.heapAfterGc(), threads.getMin(), files.getMin(), disk.getMin());
    System.out.printf(
        "%,d messages: %,.0f a second, %,.0f a busy second, %,.0f a CPU second;"
            + " heap %.1f MiB, threads %d-%d, open files %d-%d, disk %d-%d MiB%n",
        messages,
        messages * 1e9 / wallNanos,
        messages * 1e9 / busyNanos,
        messages * 1e9 / cpuNanos,
        (double) period.heapBytes() / Numbered.MIB,
        threads.getMin(),
        threads.getMax(),
        files.getMin(),
        files.getMax(),
        disk.getMin() / Numbered.MIB,
        disk.getMax() / Numbered.MIB);
    assertThat(disk.getMax())
        .as("bytes on disk")
        .isLessThan(2 * SoakTraffic.MOST_LIVE_BYTES + Scale.FULL.restingDiskBytes());
    return period;
  }
}
