package io.spillway.benchmarks.load;

import io.spillway.benchmarks.provider.Client;
import io.spillway.benchmarks.provider.Provider;
import java.time.Duration;
import java.util.Map;

/** Producers and consumers run as fast as they can. The rate is counted where messages arrive. */
public record Flow(FlowSettings settings, Duration warmUp, Duration counted) implements Load {
  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var threads = new LoadThreads();
    var check = new DeliveryCheck(settings.copies());
    var producers = new Producers(settings, threads, check);
    if (target.provider() == Provider.RABBITMQ) {
      new QuorumQueueTraffic(settings, target.port(), threads, check).start(producers);
    } else if (target.client() == Client.STOMP) {
      new StompTraffic(settings, target.port(), threads, check).start(producers);
    } else {
      new Traffic(settings, target.open(), threads, check).start(producers);
    }
    threads.sleep(warmUp);

    long before = check.deliveries();
    Stopwatch stopwatch = Stopwatch.start();
    threads.sleep(counted);
    double rate = stopwatch.perSecond(check.deliveries() - before) / settings.copies();

    producers.finish();
    check.verify();
    return Map.of(Measure.RATE, rate);
  }
}
