package io.spillway.server.http;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmInfoMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.spillway.metrics.LatencyHistogram;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The metrics that only a server has. An application that embeds a broker reports its own JVM, and
 * has no certificates.
 */
final class ProcessMetrics {
  private ProcessMetrics() {}

  static void addJvm(MeterRegistry registry) {
    Stream.of(
            new JvmInfoMetrics(),
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    // Micrometer's own meters for these must outlive a scrape, and the registry does not.
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      FunctionCounter.builder(
              "jvm.gc.collection", collector, each -> each.getCollectionTime() / 1000.0)
          .description("Time spent collecting garbage.")
          .baseUnit("seconds")
          .tag("gc", collector.getName())
          .register(registry);
    }
    FunctionCounter.builder("process.cpu", ProcessHandle.current(), ProcessMetrics::cpuSeconds)
        .description("Processor time that the server has used.")
        .baseUnit("seconds")
        .register(registry);
  }

  private static double cpuSeconds(ProcessHandle process) {
    return process.info().totalCpuDuration().map(ProcessMetrics::seconds).orElse(Double.NaN);
  }

  /** Adds the first expiry in a key store's chain, since any one of them breaks the handshake. */
  static void addCertificates(String setting, List<X509Certificate> chain, MeterRegistry registry) {
    chain.stream()
        .mapToLong(certificate -> certificate.getNotAfter().toInstant().getEpochSecond())
        .min()
        .ifPresent(
            expiry ->
                Gauge.builder("spillway.certificate.expiry.timestamp", () -> expiry)
                    .description("When the first of a key store's certificates expires.")
                    .baseUnit("seconds")
                    .tag("store", setting)
                    .register(registry));
  }

  /** Micrometer makes a histogram only of times that it has recorded itself. */
  static void addSyncWaits(LatencyHistogram syncs, PrometheusMeterRegistry registry) {
    List<Double> limits =
        Stream.concat(
                syncs.limits().stream().map(ProcessMetrics::seconds),
                Stream.of(Double.POSITIVE_INFINITY))
            .toList();
    HistogramSnapshot histogram =
        HistogramSnapshot.builder()
            .name("spillway_sync_wait_seconds")
            .help("How long commits have waited to become durable.")
            .dataPoint(
                HistogramDataPointSnapshot.builder()
                    .classicHistogramBuckets(ClassicHistogramBuckets.of(limits, syncs.counts()))
                    .sum(seconds(syncs.total()))
                    .build())
            .build();
    registry.getPrometheusRegistry().register(() -> histogram);
  }

  private static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }
}
