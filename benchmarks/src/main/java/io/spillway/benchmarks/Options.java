package io.spillway.benchmarks;

import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.scratch.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line. */
final class Options {
  @Parameters(paramLabel = "WORKLOAD", description = "Default: all of them.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--providers",
      split = ",",
      paramLabel = "NAME",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  Set<Provider> providers =
      EnumSet.of(Provider.SPILLWAY, Provider.CLASSIC, Provider.ARTEMIS, Provider.DISK);

  @Option(names = "--rounds", paramLabel = "N", description = "Trials of each provider.")
  int rounds = 3;

  @Option(names = "--warm-up", paramLabel = "TIME", description = "Before anything is counted.")
  Duration warmUp = Duration.ofSeconds(10);

  @Option(names = "--count", paramLabel = "TIME", description = "How long a flow is counted.")
  Duration counted = Duration.ofSeconds(4);

  @Option(
      names = "--observe",
      paramLabel = "TIME",
      description = "How long latency and idleness are observed.")
  Duration observed = Duration.ofSeconds(20);

  @Option(names = "--backlog", paramLabel = "N", description = "Messages in the backlog.")
  long backlog = 300_000;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Messages a second for latency, in place of half the slower peer's top rate.")
  @Nullable Double rate;

  @Option(names = "--jvm", paramLabel = "OPTION", description = "For every JVM, after -Xmx512m.")
  List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--timeout", paramLabel = "TIME", description = "The most that one JVM may run.")
  Duration timeout = Duration.ofMinutes(10);

  @Option(names = "--data", paramLabel = "DIR", description = "A place on the disk to measure.")
  Path data = Scratch.DEFAULT_PARENT;

  @Option(names = "--out", paramLabel = "DIR", description = "For the table, chart and logs.")
  Path out = Path.of("benchmarks", "target", "results");

  @Option(names = "--server", paramLabel = "JAR", description = "Spillway's server.")
  Path server = Path.of("server", "target", "spillway.jar");

  @Option(
      names = "--rabbitmq",
      paramLabel = "DIR",
      description = "Where Debian's packages of RabbitMQ and Erlang are unpacked.")
  Path rabbitmq = Path.of("/");

  /**
   * Returns the workloads that were asked for, and those that set their pace.
   *
   * @throws IllegalArgumentException if an option is invalid for those workloads
   */
  List<Workload> workloads() {
    List<String> known = Workload.ALL.stream().map(Workload::name).toList();
    Set<String> wanted = new HashSet<>(names.isEmpty() ? known : names);
    for (String name : wanted) {
      require(known.contains(name), "There is no workload '" + name + "'. Choose from " + known);
    }
    for (Workload workload : Workload.ALL) {
      if (wanted.contains(workload.name()) && workload.pacedBy() != null && rate == null) {
        require(
            providers.stream().anyMatch(Provider::isPeer),
            workload.name() + " takes its rate from the peers. Without one, give --rate");
        wanted.add(workload.pacedBy());
      }
    }
    List<Workload> chosen = Workload.ALL.stream().filter(it -> wanted.contains(it.name())).toList();
    checkFor(chosen);
    return chosen;
  }

  List<String> allJvmOptions() {
    return Stream.concat(Stream.of("-Xmx512m"), jvmOptions.stream()).toList();
  }

  private void checkFor(List<Workload> chosen) {
    require(rounds > 0, "--rounds must be at least 1");
    require(backlog > 1, "--backlog must be at least 2");
    require(rate == null || (rate > 0 && rate <= 1e6), "--rate must be above 0, up to a million");
    require(!counted.isZero() && !observed.isZero(), "--count and --observe must be above 0");
    require(
        Files.isRegularFile(server)
            || !(providers.contains(Provider.SPILLWAY)
                || providers.contains(Provider.SPILLWAY_CLUSTER))
            || chosen.stream().noneMatch(Workload::remote),
        "There is no " + server + ". Build it with 'mvn package', or give --server");
    require(
        !providers.contains(Provider.RABBITMQ)
            || Files.isDirectory(rabbitmq.resolve(RabbitCluster.SCRIPTS)),
        "There is no RabbitMQ under " + rabbitmq + ". Unpack its packages, and give --rabbitmq");
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise + ".");
    }
  }
}
