package io.spillway.benchmarks;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.benchmarks.SpillwayCluster.Node;
import io.spillway.benchmarks.load.SteadyTraffic;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.scratch.Scratch;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Times a cluster's outages, first with no backlog and then with one, and a wiped node's return.
 */
@Command(
    name = "failover",
    description = "Measures how long sends wait when a cluster's leader changes.",
    showDefaultValues = true,
    mixinStandardHelpOptions = true,
    sortOptions = false)
public final class Failover implements Callable<Integer> {
  private static final String BACKLOG = "backlog";
  private static final int BODY_BYTES = 1024;
  private static final int PER_COMMIT = 1000;
  private static final Duration TIMEOUT = Duration.ofHours(1);

  @Option(
      names = "--backlog",
      paramLabel = "N",
      description = "Messages of 1 KiB. The default is 10 GiB.")
  long backlog = 10 << 20;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "Kills, and transfers, at each depth.")
  int rounds = 9;

  @Option(names = "--jvm", paramLabel = "OPTION", description = "For every node, after -Xmx256m.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--data", paramLabel = "DIR", description = "A place with room for three copies.")
  Path data = Scratch.DEFAULT_PARENT;

  @Option(names = "--out", paramLabel = "DIR", description = "For the nodes' logs.")
  Path out = Path.of("benchmarks", "target", "results", "logs");

  @Option(names = "--server", paramLabel = "JAR", description = "Spillway's server.")
  Path server = Path.of("server", "target", "spillway.jar");

  private Failover() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Failover()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (backlog < 1 || rounds < 1 || !Files.isRegularFile(server)) {
      System.err.println("It needs a --backlog and --rounds of at least 1, and " + server + ".");
      return CommandLine.ExitCode.USAGE;
    }
    String logs = Files.createDirectories(out).resolve("failover").toString();
    try (Scratch scratch = Scratch.in(data);
        var servers = new ServerGroup()) {
      var cluster = new SpillwayCluster(spillway(), servers, logs, TIMEOUT);
      cluster.start(scratch.path(), Provider.MEMORY_BYTES);
      try (var factory = new SpillwayConnectionFactory(cluster.url());
          var traffic = new SteadyTraffic(factory)) {
        measureOutages(cluster, traffic, "no backlog");
        fill(factory, backlog);
        measureOutages(cluster, traffic, "the backlog");
        cluster.transferTo(measureCatchUp(cluster, traffic));
        checkDepth(factory, backlog);
      }
    }
    return CommandLine.ExitCode.OK;
  }

  private List<String> spillway() {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-jar", server.toString()));
    return command;
  }

  private void measureOutages(SpillwayCluster cluster, SteadyTraffic traffic, String depth)
      throws Exception {
    List<Duration> kills = new ArrayList<>();
    List<Duration> transfers = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      Node leader = cluster.awaitCaughtUp();
      kills.add(traffic.longestGapAround(leader::kill));
      leader.start();
      Node successor = cluster.after(cluster.awaitCaughtUp());
      transfers.add(traffic.longestGapAround(() -> cluster.transferTo(successor)));
    }
    report("a kill with " + depth, kills);
    report("a transfer with " + depth, transfers);
  }

  private static void report(String event, List<Duration> gaps) {
    List<Long> millis = gaps.stream().map(Duration::toMillis).sorted().toList();
    System.out.printf(
        "After %s, sends resume in %,d ms (the median of %s).%n",
        event, millis.get(millis.size() / 2), millis);
  }

  /** Returns the node that was wiped. */
  private static Node measureCatchUp(SpillwayCluster cluster, SteadyTraffic traffic)
      throws Exception {
    Node wiped = cluster.after(cluster.awaitCaughtUp());
    wiped.kill();
    wiped.wipe();
    wiped.init();
    long sentBefore = traffic.sent();
    long start = System.nanoTime();
    Duration gap =
        traffic.longestGapAround(
            () -> {
              wiped.start();
              cluster.awaitCaughtUp();
            });
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.printf(
        "A wiped node catches up in %.1f s. Meanwhile %,.0f sends a second go on, with a longest gap of %,d ms.%n",
        seconds, (traffic.sent() - sentBefore) / seconds, gap.toMillis());
    return wiped;
  }

  private static void fill(SpillwayConnectionFactory factory, long messages) {
    var random = new SplittableRandom(0);
    byte[] body = new byte[BODY_BYTES];
    long start = System.nanoTime();
    try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      for (long sent = 1; sent <= messages; sent++) {
        random.nextBytes(body);
        context.createProducer().send(context.createQueue(BACKLOG), body);
        if (sent % PER_COMMIT == 0 || sent == messages) {
          context.commit();
        }
      }
    }
    System.out.printf(
        "Sent %,d messages in %.0f s.%n", messages, (System.nanoTime() - start) / 1e9);
  }

  private static void checkDepth(SpillwayConnectionFactory factory, long messages) {
    try (BrokerAdmin admin = factory.createAdmin()) {
      long depth = admin.queue(QueueRef.named(BACKLOG)).depth();
      if (depth != messages) {
        throw new IllegalStateException(
            "The wiped node has %d of %d messages.".formatted(depth, messages));
      }
      System.out.printf("It leads, with all %,d messages.%n", depth);
    }
  }
}
