package io.spillway.benchmarks.load;

import java.time.Duration;
import java.util.Map;

/** Producers and consumers run as fast as they can. The rate is counted where messages arrive. */
public record Flow(Shape shape, Duration warmUp, Duration counted) implements Load {
  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var crew = new Crew();
    var tally = new Tally(shape.copies());
    var traffic = new Traffic(shape, target.open(), crew, tally);
    traffic.start();
    crew.watch(warmUp);

    long before = tally.deliveries();
    Stopwatch stopwatch = Stopwatch.start();
    crew.watch(counted);
    double rate = stopwatch.perSecond(tally.deliveries() - before) / shape.copies();

    traffic.finish();
    tally.verify();
    return Map.of(Measure.RATE, rate);
  }
}
