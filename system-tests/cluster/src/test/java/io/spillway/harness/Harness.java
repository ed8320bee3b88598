package io.spillway.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.harness.history.Anomaly;
import io.spillway.harness.history.HistoryChecker;
import io.spillway.harness.history.Operation;
import io.spillway.harness.history.Outcome;
import io.spillway.harness.node.Cluster;
import io.spillway.harness.node.Directories;
import io.spillway.harness.node.Launcher;
import io.spillway.harness.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A cluster that goes through rounds of faults. Its files are kept, under {@code target/runs}. */
final class Harness implements AutoCloseable {
  /** Small files and a short log make reclaim, snapshots and catching up by copy frequent. */
  private static final String SETTINGS =
      """
      cluster.electionTimeout = %dms
      cluster.logRetention = 1MB
      journalFileSize = 256KB
      diskFloor = 4MB
      jmx = false
      """
          .formatted(Nemesis.ELECTION_TIMEOUT_MILLIS);

  private final Cluster cluster;
  private final SplittableRandom random;
  private boolean sharingClasses;
  private int faults;

  /** Prepares a cluster, whose nodes run the product as it is if the mutant is null. */
  Harness(long seed, @Nullable Mutant mutant) throws IOException {
    Path home =
        Path.of("target", "runs", mutant == null ? "product" : mutant.name()).toAbsolutePath();
    Directories.delete(home);
    List<Path> overrides =
        mutant == null ? List.of() : List.of(mutant.saveIn(home.resolve("mutant")));
    this.cluster = new Cluster(home, new Launcher(home.resolve("launcher"), overrides));
    this.random = new SplittableRandom(seed);
    log("-Dharness.seed=" + seed + ", with the nodes' files in " + home);
  }

  /** Starts the nodes. In a long run, they start from an archive of their classes later on. */
  void start(boolean longRun) throws IOException {
    sharingClasses = longRun;
    cluster.start(SETTINGS + Traffic.SERVER_SETTINGS);
  }

  /**
   * Runs traffic through the faults, compares the replicas, drains the queues and checks it all.
   */
  List<Anomaly> runRound(List<Fault> plan) throws Exception {
    try (var traffic = new Traffic(Cluster.urlsOf(cluster.nodes()), random.split())) {
      traffic.awaitProgress(cluster::checkNoneHasHalted);
      if (sharingClasses) {
        traffic.whileIdle(cluster::shareClasses);
        sharingClasses = false;
      }
      var nemesis = new Nemesis(cluster, traffic, random.split(), Harness::log);
      for (Fault fault : plan) {
        log("Fault " + ++faults);
        nemesis.inject(fault);
      }
      traffic.stop();
      traffic.errors().forEach((error, count) -> log("  " + count + " x " + error));
      cluster.awaitCaughtUp();
      List<String> leftBranches = traffic.rollBackLeftBranches();
      long backlog = cluster.awaitEqualReplicas();
      List<Operation> history = traffic.drain();
      List<Anomaly> anomalies = HistoryChecker.check(history);
      log(
          "Round done: %d deliveries, %d sends and commits in doubt, %d messages equal on all replicas, %d anomalies"
              .formatted(
                  history.stream().mapToInt(operation -> operation.received().size()).sum(),
                  history.stream()
                      .filter(it -> it.outcome() == Outcome.UNKNOWN && !it.sent().isEmpty())
                      .count(),
                  backlog,
                  anomalies.size()));
      anomalies.stream().limit(5).forEach(anomaly -> log(anomaly.toString()));
      if (anomalies.isEmpty()) {
        assertThat(leftBranches).as("branches that were left prepared").isEmpty();
      }
      return anomalies;
    } catch (Exception | AssertionError e) {
      cluster.dumpThreads();
      throw e;
    }
  }

  private static void log(String line) {
    System.out.println(Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + line);
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }
}
