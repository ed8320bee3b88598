package io.spillway.benchmarks;

import io.spillway.benchmarks.load.Load;
import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import io.spillway.benchmarks.report.Chart;
import io.spillway.benchmarks.report.Results;
import io.spillway.benchmarks.report.Table;
import io.spillway.config.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The side-by-side benchmark. It exits with 1 if any trial failed, and 2 for a wrong option. */
@Command(
    name = "compare",
    description = "Measures Spillway, ActiveMQ Classic, Artemis, RabbitMQ and the bare disk.",
    showDefaultValues = true,
    sortOptions = false,
    usageHelpWidth = 100)
public final class Compare implements Callable<Integer> {
  @Mixin private final Options options = new Options();

  @SuppressWarnings("UnusedVariable") // picocli reads this field.
  @Option(
      names = "--help",
      usageHelp = true,
      showDefaultValue = Visibility.NEVER,
      description = "Shows this.")
  private boolean help;

  private Compare() {}

  public static void main(String[] args) {
    System.exit(run(args));
  }

  static int run(String... args) {
    return new CommandLine(new Compare())
        .registerConverter(Duration.class, Compare::duration)
        .execute(args);
  }

  private static Duration duration(String text) {
    long millis = Units.parseMillis(text);
    if (millis < 0) {
      throw new CommandLine.TypeConversionException("expected a duration such as 500ms, 10s or 5m");
    }
    return Duration.ofMillis(millis);
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<Workload> workloads;
    try {
      workloads = options.workloads();
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      return CommandLine.ExitCode.USAGE;
    }
    var trials = new Trials(options);
    var results = new Results(options.providers.stream().sorted().toList());
    String conditions = conditions();
    for (Workload workload : workloads) {
      // The order rotates each round, so that changes in the machine's speed favour no provider.
      List<Provider> order = new ArrayList<>(results.providers());
      for (int round = 1; round <= options.rounds; round++) {
        for (Provider provider : order) {
          measure(trials, workload, provider, round, results);
        }
        Collections.rotate(order, -1);
      }
      // A run that is cut short keeps what it has.
      Files.writeString(options.out.resolve("results.md"), Table.of(results, conditions));
      Files.writeString(options.out.resolve("results.svg"), Chart.of(results));
    }
    System.out.printf(
        "%n%s%nThe table and its chart are in %s%n", Table.of(results, conditions), options.out);
    return results.failures().isEmpty() ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
  }

  private void measure(
      Trials trials, Workload workload, Provider provider, int round, Results results)
      throws IOException, InterruptedException {
    String title = workload.name() + ", " + provider + ", round " + round;
    try {
      List<Load> loads = workload.loads(provider, options, results);
      if (!loads.isEmpty()) {
        Map<Measure, Double> figures = trials.run(workload, provider, round, loads);
        results.add(workload.name(), provider, figures);
        System.out.println(title + ": " + Table.inOneLine(figures));
      }
    } catch (IllegalStateException e) {
      results.addFailure(workload.name(), provider, e.getMessage() + " (round " + round + ")");
      System.out.println(title + ": " + e.getMessage());
    }
  }

  private String conditions() throws IOException {
    return "%s %s on %s, %d processors, %s file system, Java %s with %s. %d round(s): %d ms of warm-up, then %d ms counted (%d ms for latency and idle). A backlog of %d messages."
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.version"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            Files.getFileStore(options.data).type(),
            Runtime.version(),
            String.join(" ", options.allJvmOptions()),
            options.rounds,
            options.warmUp.toMillis(),
            options.counted.toMillis(),
            options.observed.toMillis(),
            options.backlog);
  }
}
