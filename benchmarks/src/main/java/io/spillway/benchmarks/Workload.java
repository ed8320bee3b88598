package io.spillway.benchmarks;

import static io.spillway.benchmarks.load.FlowSettings.Mode.NON_PERSISTENT;
import static io.spillway.benchmarks.load.FlowSettings.Mode.RECONNECTING;
import static io.spillway.benchmarks.load.FlowSettings.Mode.SYNCED;
import static io.spillway.benchmarks.load.FlowSettings.Mode.TRANSACTED;
import static io.spillway.benchmarks.load.FlowSettings.Route.QUEUE;
import static io.spillway.benchmarks.load.FlowSettings.Route.THOUSAND_QUEUES;
import static io.spillway.benchmarks.load.FlowSettings.Route.TOPIC;

import io.spillway.benchmarks.load.Backlog;
import io.spillway.benchmarks.load.BareDisk;
import io.spillway.benchmarks.load.DeepDrain;
import io.spillway.benchmarks.load.Flow;
import io.spillway.benchmarks.load.FlowSettings;
import io.spillway.benchmarks.load.Idle;
import io.spillway.benchmarks.load.Latency;
import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.SharedConnection;
import io.spillway.benchmarks.load.StartUp;
import io.spillway.benchmarks.load.StreamedBody;
import io.spillway.benchmarks.provider.Client;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.report.Results;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something to measure.
 *
 * @param remote whether the broker has a JVM of its own, reached over loopback
 * @param pacedBy the workload whose results set this one's rate
 * @param smallHeap whether every JVM has only 64 MB of heap
 */
record Workload(
    String name,
    boolean remote,
    @Nullable String pacedBy,
    boolean smallHeap,
    Client client,
    LoadFactory loadFactory) {
  /** In the order in which they run. */
  static final List<Workload> ALL = catalogue();

  Workload(String name, boolean remote, @Nullable String pacedBy, LoadFactory loadFactory) {
    this(name, remote, pacedBy, false, Client.OWN, loadFactory);
  }

  interface LoadFactory {
    List<Load> loads(Provider provider, Options options, Results earlier);
  }

  /** Returns a load for each JVM, to run in turn; none if the provider takes no part. */
  List<Load> loads(Provider provider, Options options, Results earlier) {
    if (provider.isReplicated() && !remote) {
      return List.of();
    }
    return loadFactory.loads(provider, options, earlier).stream()
        .filter(
            load ->
                provider != Provider.RABBITMQ
                    || (load instanceof Flow flow && flow.settings().fitsAQuorumQueue()))
        .toList();
  }

  private static List<Workload> catalogue() {
    List<Workload> all = new ArrayList<>(overEitherTransport(""));
    all.add(
        embedded(
            "backlog",
            options ->
                List.of(new Backlog.Fill(options.backlog), new Backlog.Drain(options.backlog))));
    all.add(deepDrain());
    all.add(embedded("start-up", options -> List.of(new StartUp())));
    all.add(embedded("idle", options -> List.of(new Idle(options.warmUp, options.observed))));
    all.addAll(overEitherTransport("tcp-"));
    all.add(sharedConnection());
    for (Client client : List.of(Client.AMQP, Client.STOMP)) {
      all.add(with(client, "sync-16", new FlowSettings(16, 4, SYNCED, QUEUE)));
      all.add(with(client, "tx-100", new FlowSettings(2, 2, TRANSACTED, QUEUE)));
    }
    return List.copyOf(all);
  }

  private static List<Workload> overEitherTransport(String prefix) {
    return List.of(
        flow(prefix, "sync-1", new FlowSettings(1, 1, SYNCED, QUEUE)),
        flow(prefix, "sync-16", new FlowSettings(16, 4, SYNCED, QUEUE)),
        flow(prefix, "tx-100", new FlowSettings(2, 2, TRANSACTED, QUEUE)),
        flow(prefix, "fanout-8", new FlowSettings(1, 8, TRANSACTED, TOPIC)),
        flow(prefix, "transient", new FlowSettings(1, 1, NON_PERSISTENT, QUEUE)),
        flow(prefix, "body-100b", new FlowSettings(2, 2, TRANSACTED, QUEUE, 100)),
        flow(prefix, "body-1mb", new FlowSettings(1, 1, SYNCED, QUEUE, 1 << 20)),
        flow(prefix, "queues-1000", new FlowSettings(16, 4, SYNCED, THOUSAND_QUEUES)),
        flow(prefix, "connection-per-send", new FlowSettings(1, 1, RECONNECTING, QUEUE)),
        latency(prefix),
        stream(prefix));
  }

  /** Of the peers, Artemis is the one that keeps AMQP's messages as they are. */
  private static Workload with(Client client, String name, FlowSettings settings) {
    var measured = List.of(Provider.SPILLWAY, Provider.ARTEMIS, Provider.ARTEMIS_NIO);
    return new Workload(
        client.name().toLowerCase(Locale.ROOT) + "-" + name,
        true,
        null,
        false,
        client,
        (provider, options, earlier) ->
            measured.contains(provider) || (provider.isClassic() && client == Client.STOMP)
                ? List.of(new Flow(settings, options.warmUp, options.counted))
                : List.of());
  }

  /** Classic cannot stream a body. */
  private static Workload stream(String prefix) {
    return new Workload(
        prefix + "stream-1gb",
        !prefix.isEmpty(),
        null,
        (provider, options, earlier) ->
            provider.isClassic() ? List.of() : List.of(new StreamedBody(1 << 10)));
  }

  private static Workload deepDrain() {
    List<Load> loads = List.of(new DeepDrain(10_000_000));
    return new Workload(
        "deep-drain",
        false,
        null,
        (provider, options, earlier) -> provider == Provider.SPILLWAY ? loads : List.of());
  }

  private static Workload sharedConnection() {
    List<Load> loads =
        List.of(new SharedConnection.Publish(4 << 10), new SharedConnection.Subscribe());
    return new Workload(
        "tcp-stream-4gb",
        true,
        null,
        true,
        Client.OWN,
        (provider, options, earlier) -> provider == Provider.SPILLWAY ? loads : List.of());
  }

  private static Workload embedded(String name, Function<Options, List<Load>> loads) {
    return new Workload(
        name,
        false,
        null,
        (provider, options, earlier) -> onBrokers(provider, loads.apply(options)));
  }

  private static Workload flow(String prefix, String name, FlowSettings settings) {
    return new Workload(
        prefix + name,
        !prefix.isEmpty(),
        null,
        (provider, options, earlier) ->
            provider == Provider.DISK && settings.mode() != NON_PERSISTENT
                ? List.of(new BareDisk(settings, options.counted))
                : onBrokers(
                    provider, List.of(new Flow(settings, options.warmUp, options.counted))));
  }

  private static Workload latency(String prefix) {
    String pacedBy = prefix + "sync-1";
    return new Workload(
        prefix + "latency",
        !prefix.isEmpty(),
        pacedBy,
        (provider, options, earlier) -> {
          double rate = options.rate != null ? options.rate : earlier.slowestPeerRate(pacedBy) / 2;
          return onBrokers(provider, List.of(new Latency(rate, options.warmUp, options.observed)));
        });
  }

  private static List<Load> onBrokers(Provider provider, List<Load> loads) {
    return provider == Provider.DISK ? List.of() : loads;
  }
}
