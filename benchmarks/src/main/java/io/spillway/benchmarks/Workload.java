package io.spillway.benchmarks;

import static io.spillway.benchmarks.load.Shape.Mode.NON_PERSISTENT;
import static io.spillway.benchmarks.load.Shape.Mode.RECONNECTING;
import static io.spillway.benchmarks.load.Shape.Mode.SYNCED;
import static io.spillway.benchmarks.load.Shape.Mode.TRANSACTED;
import static io.spillway.benchmarks.load.Shape.Route.QUEUE;
import static io.spillway.benchmarks.load.Shape.Route.THOUSAND_QUEUES;
import static io.spillway.benchmarks.load.Shape.Route.TOPIC;

import io.spillway.benchmarks.load.Backlog;
import io.spillway.benchmarks.load.BareDisk;
import io.spillway.benchmarks.load.Flow;
import io.spillway.benchmarks.load.Idle;
import io.spillway.benchmarks.load.Latency;
import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.Shape;
import io.spillway.benchmarks.load.StartUp;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.report.Results;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something to measure.
 *
 * @param remote whether the broker has a JVM of its own, reached over loopback
 * @param pacedBy the workload whose results set this one's rate
 */
record Workload(String name, boolean remote, @Nullable String pacedBy, Recipe recipe) {
  /** In the order in which they run. */
  static final List<Workload> ALL = catalogue();

  interface Recipe {
    /** Returns a load for each JVM, to run in turn; none if the provider takes no part. */
    List<Load> loads(Provider provider, Options options, Results earlier);
  }

  private static List<Workload> catalogue() {
    List<Workload> all = new ArrayList<>(overEitherTransport(""));
    all.add(
        embedded(
            "backlog",
            (provider, options, earlier) ->
                onBrokers(
                    provider,
                    new Backlog.Fill(options.backlog),
                    new Backlog.Drain(options.backlog))));
    all.add(
        embedded("start-up", (provider, options, earlier) -> onBrokers(provider, new StartUp())));
    all.add(
        embedded(
            "idle",
            (provider, options, earlier) ->
                onBrokers(provider, new Idle(options.warmUp, options.observed))));
    all.addAll(overEitherTransport("tcp-"));
    return List.copyOf(all);
  }

  private static List<Workload> overEitherTransport(String prefix) {
    return List.of(
        flow(prefix, "sync-1", new Shape(1, 1, SYNCED, QUEUE)),
        flow(prefix, "sync-16", new Shape(16, 4, SYNCED, QUEUE)),
        flow(prefix, "tx-100", new Shape(2, 2, TRANSACTED, QUEUE)),
        flow(prefix, "fanout-8", new Shape(1, 8, TRANSACTED, TOPIC)),
        flow(prefix, "transient", new Shape(1, 1, NON_PERSISTENT, QUEUE)),
        flow(prefix, "body-100b", new Shape(2, 2, TRANSACTED, QUEUE, 100)),
        flow(prefix, "body-1mb", new Shape(1, 1, SYNCED, QUEUE, 1 << 20)),
        flow(prefix, "queues-1000", new Shape(16, 4, SYNCED, THOUSAND_QUEUES)),
        flow(prefix, "connection-per-send", new Shape(1, 1, RECONNECTING, QUEUE)),
        latency(prefix));
  }

  private static Workload embedded(String name, Recipe recipe) {
    return new Workload(name, false, null, recipe);
  }

  private static Workload flow(String prefix, String name, Shape shape) {
    return new Workload(
        prefix + name,
        !prefix.isEmpty(),
        null,
        (provider, options, earlier) ->
            provider == Provider.DISK && shape.mode() != NON_PERSISTENT
                ? List.of(new BareDisk(shape, options.counted))
                : onBrokers(provider, new Flow(shape, options.warmUp, options.counted)));
  }

  private static Workload latency(String prefix) {
    String pacedBy = prefix + "sync-1";
    return new Workload(
        prefix + "latency",
        !prefix.isEmpty(),
        pacedBy,
        (provider, options, earlier) -> {
          double rate = options.rate != null ? options.rate : earlier.slowestPeerRate(pacedBy) / 2;
          return onBrokers(provider, new Latency(rate, options.warmUp, options.observed));
        });
  }

  private static List<Load> onBrokers(Provider provider, Load... loads) {
    return provider == Provider.DISK ? List.of() : List.of(loads);
  }
}
