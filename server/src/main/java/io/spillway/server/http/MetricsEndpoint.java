package io.spillway.server.http;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.broker.Broker;
import io.spillway.metrics.Metric;
import io.spillway.metrics.Readings;
import io.spillway.metrics.Series;
import io.spillway.server.node.Node;
import java.io.IOException;
import java.util.Map;

/**
 * Answers {@code /metrics}. Each scrape has a registry of its own, so its values are of one moment,
 * a deleted queue leaves no series, and no heap is held in between.
 */
final class MetricsEndpoint {
  private static final String TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8";

  private MetricsEndpoint() {}

  static void send(Node node, Response response) throws IOException {
    Broker broker = node.broker();
    Map<Series, Double> values = broker == null ? Map.of() : Readings.of(broker.admin());
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      values.forEach((series, value) -> register(series, value, registry));
      NodeMetrics.register(node, registry);
      response.send(HttpResponseStatus.OK, TEXT_FORMAT, out -> registry.scrape(out, TEXT_FORMAT));
    } finally {
      registry.close();
    }
  }

  /** A meter's hold on its object is weak, so the function carries the value. */
  private static void register(Series series, double value, MeterRegistry registry) {
    Metric metric = series.metric();
    String[] tags = series.tags().toArray(String[]::new);
    if (metric.isCounter()) {
      FunctionCounter.builder(metric.meterName(), metric, unused -> value)
          .description(metric.meaning())
          .tags(tags)
          .register(registry);
    } else {
      Gauge.builder(metric.meterName(), metric, unused -> value)
          .description(metric.meaning())
          .baseUnit(metric.unit())
          .tags(tags)
          .register(registry);
    }
  }
}
