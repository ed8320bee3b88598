package io.spillway.benchmarks.report;

import io.spillway.benchmarks.load.Measure;
import io.spillway.benchmarks.provider.Provider;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * One measure of one workload.
 *
 * @param failed the providers that failed a round, and so have no sample
 */
record Row(String workload, Measure measure, Map<Provider, Sample> samples, Set<Provider> failed) {
  DoubleStream peerMedians() {
    return samples.entrySet().stream()
        .filter(entry -> entry.getKey().isPeer())
        .mapToDouble(entry -> entry.getValue().median());
  }

  /** Returns how many times better Spillway is than the better peer, if every peer has a figure. */
  OptionalDouble lead() {
    Sample ours = ours();
    if (ours == null || failed.stream().anyMatch(Provider::isPeer)) {
      return OptionalDouble.empty();
    }
    DoubleStream leads =
        switch (measure.better()) {
          case HIGHER -> peerMedians().map(theirs -> ours.median() / theirs);
          case LOWER -> peerMedians().map(theirs -> theirs / ours.median());
          case NEITHER -> DoubleStream.empty();
        };
    return leads.min().stream().filter(Double::isFinite).findAny();
  }

  /** Where a cluster takes part, it is what the peers are measured against. */
  private @Nullable Sample ours() {
    Provider cluster = Provider.SPILLWAY_CLUSTER;
    return samples.get(
        samples.containsKey(cluster) || failed.contains(cluster) ? cluster : Provider.SPILLWAY);
  }

  OptionalDouble shareOfDisk() {
    Sample ours = ours();
    Sample disk = samples.get(Provider.DISK);
    return ours == null || disk == null
        ? OptionalDouble.empty()
        : OptionalDouble.of(ours.median() / disk.median());
  }
}
