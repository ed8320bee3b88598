package io.spillway.spring;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.config.BrokerUrl;
import io.spillway.metrics.Metric;
import io.spillway.metrics.Readings;
import io.spillway.metrics.Series;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Keeps a meter for each of the embedded broker's series, as queues come and go. A remote broker
 * gets none: it has its own {@code /metrics}, which every client would only repeat. Guarded by its
 * monitor.
 */
final class BrokerMeters implements MeterBinder, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerMeters.class);
  private static final long PERIOD_SECONDS = 5;
  private static final Series HEALTHY = new Series(Metric.HEALTHY, List.of());

  private final ManagedBroker broker;
  private final Map<MeterRegistry, Map<Series, Meter>> registries = new HashMap<>();
  private final ScheduledExecutorService timer;

  /** Read by registries with no lock. */
  private final Map<Series, Double> values = new ConcurrentHashMap<>();

  private boolean failing;

  BrokerMeters(ManagedBroker broker) {
    this.broker = broker;
    var threads = new CustomizableThreadFactory("spillway-meters-");
    threads.setDaemon(true);
    this.timer = Executors.newSingleThreadScheduledExecutor(threads);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
  public synchronized void bindTo(MeterRegistry registry) {
    if (!broker.isEmbedded()) {
      return;
    }
    if (registries.isEmpty()) {
      timer.scheduleWithFixedDelay(this::refresh, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }
    registries.putIfAbsent(registry, new HashMap<>());
    refresh();
  }

  synchronized void refresh() {
    if (timer.isShutdown()) {
      return;
    }
    Map<Series, Double> now = read();
    values.putAll(now);
    registries.forEach(
        (registry, meters) -> {
          for (Series series : List.copyOf(meters.keySet())) {
            if (!now.containsKey(series)) {
              registry.remove(meters.remove(series));
            }
          }
          for (Series series : now.keySet()) {
            meters.computeIfAbsent(series, unused -> register(series, registry));
          }
        });
    values.keySet().retainAll(now.keySet());
  }

  /** The broker is the application's own, so this needs no login even if it has users. */
  private Map<Series, Double> read() {
    Map<Series, Double> now = new HashMap<>();
    try {
      EmbeddedConnector.withRunning(
          BrokerUrl.parse(broker.factory().getBrokerURL()).name(),
          running -> {
            try (BrokerAdmin admin = running.admin()) {
              now.putAll(Readings.of(admin));
            }
          });
      failing = false;
    } catch (RuntimeException e) {
      if (!failing) {
        LOG.warn("Cannot read the metrics of {}. {}", broker.location(), e.getMessage());
      }
      failing = true;
      now.put(HEALTHY, 0.0);
    }
    return now;
  }

  private Meter register(Series series, MeterRegistry registry) {
    Metric metric = series.metric();
    String[] tags = series.tags().toArray(String[]::new);
    return metric.isCounter()
        ? FunctionCounter.builder(metric.meterName(), values, all -> all.getOrDefault(series, 0.0))
            .description(metric.meaning())
            .tags(tags)
            .register(registry)
        : Gauge.builder(metric.meterName(), values, all -> all.getOrDefault(series, 0.0))
            .description(metric.meaning())
            .baseUnit(metric.unit())
            .tags(tags)
            .register(registry);
  }

  @Override
  public synchronized void close() {
    timer.shutdown();
    registries.forEach((registry, meters) -> meters.values().forEach(registry::remove));
    registries.clear();
  }
}
