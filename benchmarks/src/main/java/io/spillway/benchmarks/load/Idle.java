package io.spillway.benchmarks.load;

import jakarta.jms.Session;
import java.time.Duration;
import java.util.Map;

/** What the whole JVM costs while 1,000 queues each hold a message and nothing happens. */
public record Idle(Duration warmUp, Duration counted) implements Load {
  private static final int QUEUES = 1000;

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    var numbered = new NumberedMessages(NumberedMessages.KIB);
    Session session = target.open().session(false);
    try (var producer = session.createProducer(null)) {
      for (int number = 0; number < QUEUES; number++) {
        producer.send(session.createQueue("idle" + number), numbered.create(session, number));
      }
    }
    Thread.sleep(warmUp.toMillis());

    long before = cpuNanos();
    Stopwatch stopwatch = Stopwatch.start();
    Thread.sleep(counted.toMillis());
    double percent = 100.0 * (cpuNanos() - before) / stopwatch.nanos();
    session.close();
    return Map.of(Measure.IDLE_CPU, percent);
  }

  private static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
