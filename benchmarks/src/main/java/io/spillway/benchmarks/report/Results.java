package io.spillway.benchmarks.report;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The outcome of every trial so far. Owned by one thread. */
public final class Results {
  private final List<Provider> providers;
  private final List<Figure> figures = new ArrayList<>();
  private final List<Failure> failures = new ArrayList<>();

  private record Figure(String workload, Provider provider, Measure measure, double value) {}

  /** A trial that gave no figures. */
  public record Failure(String workload, Provider provider, String reason) {}

  public Results(List<Provider> providers) {
    this.providers = List.copyOf(providers);
  }

  public List<Provider> providers() {
    return providers;
  }

  public List<Failure> failures() {
    return List.copyOf(failures);
  }

  public void add(String workload, Provider provider, Map<Measure, Double> trial) {
    trial.forEach((measure, value) -> figures.add(new Figure(workload, provider, measure, value)));
  }

  public void addFailure(String workload, Provider provider, String reason) {
    failures.add(new Failure(workload, provider, reason));
  }

  /**
   * Returns the median rate of the slower peer.
   *
   * @throws IllegalStateException if no peer has one
   */
  public double slowestPeerRate(String workload) {
    return row(workload, Measure.RATE)
        .peerMedians()
        .filter(rate -> rate > 0)
        .min()
        .orElseThrow(() -> new IllegalStateException("No peer has a rate for " + workload));
  }

  List<Row> rows() {
    return figures.stream()
        .map(Figure::workload)
        .distinct()
        .flatMap(workload -> Stream.of(Measure.values()).map(measure -> row(workload, measure)))
        .filter(row -> !row.samples().isEmpty())
        .toList();
  }

  private Row row(String workload, Measure measure) {
    Set<Provider> failed =
        failures.stream()
            .filter(failure -> failure.workload().equals(workload))
            .map(Failure::provider)
            .collect(Collectors.toSet());
    Map<Provider, Sample> samples = new EnumMap<>(Provider.class);
    for (Provider provider : providers) {
      List<Double> values =
          figures.stream()
              .filter(it -> it.workload().equals(workload))
              .filter(it -> it.provider() == provider && it.measure() == measure)
              .map(Figure::value)
              .toList();
      if (!values.isEmpty() && !failed.contains(provider)) {
        samples.put(provider, new Sample(values));
      }
    }
    return new Row(workload, measure, samples, failed);
  }
}
