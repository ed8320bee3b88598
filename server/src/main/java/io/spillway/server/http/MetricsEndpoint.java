package io.spillway.server.http;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.broker.Broker;
import io.spillway.config.Setting;
import io.spillway.metrics.Metric;
import io.spillway.metrics.Readings;
import io.spillway.metrics.Series;
import io.spillway.protocol.ListenerPlan;
import io.spillway.protocol.PortPlan;
import io.spillway.server.node.Node;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * Answers {@code /metrics}. Each scrape has a registry of its own, so its values are of one moment,
 * a deleted queue leaves no series, and no heap is held in between.
 */
final class MetricsEndpoint {
  private static final String TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8";

  private final Node node;
  private final ListenerPlan plan;
  private final List<X509Certificate> nodeCertificates;

  /** Takes the certificates that a node shows to the others, which last until a restart. */
  MetricsEndpoint(Node node, ListenerPlan plan, List<X509Certificate> nodeCertificates) {
    this.node = node;
    this.plan = plan;
    this.nodeCertificates = nodeCertificates;
  }

  void send(Response response) throws IOException {
    var registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try {
      Broker broker = node.broker();
      if (broker != null) {
        Readings.of(broker.admin()).forEach((series, value) -> register(series, value, registry));
        ProcessMetrics.addSyncWaits(broker.syncWaits(), registry);
      }
      NodeMetrics.register(node, registry);
      ProcessMetrics.addJvm(registry);
      addCertificates(registry);
      response.send(HttpResponseStatus.OK, TEXT_FORMAT, out -> registry.scrape(out, TEXT_FORMAT));
    } finally {
      registry.close();
    }
  }

  private void addCertificates(MeterRegistry registry) {
    for (PortPlan port : plan.ports()) {
      if (port.tls() != null) {
        String key = port.settings().keyOf(Setting.KEY_STORE);
        ProcessMetrics.addCertificates(key, port.tls().certificates(), registry);
      }
    }
    ProcessMetrics.addCertificates(Setting.CLUSTER_KEY_STORE.key(), nodeCertificates, registry);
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
