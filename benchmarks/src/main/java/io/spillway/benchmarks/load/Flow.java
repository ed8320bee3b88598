package io.spillway.benchmarks.load;

import java.time.Duration;
import java.util.Map;

/** Producers and consumers run as fast as they can. The rate is counted where messages arrive. */
public record Flow(FlowSettings settings, Duration warmUp, Duration counted) implements Load {
  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var threads = new LoadThreads();
    var check = new DeliveryCheck(settings.copies());
    var traffic = new Traffic(settings, target.open(), threads, check);
    traffic.start();
    threads.sleep(warmUp);

    long before = check.deliveries();
    Stopwatch stopwatch = Stopwatch.start();
    threads.sleep(counted);
    double rate = stopwatch.perSecond(check.deliveries() - before) / settings.copies();

    traffic.finish();
    check.verify();
    return Map.of(Measure.RATE, rate);
  }
}
