package io.spillway.benchmarks.load;

import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.management.ManagementFactory;
import java.util.Map;

/** Fills a queue that nobody reads, and after a kill drains it. Both start in a cold JVM. */
public final class Backlog {
  private static final int PER_COMMIT = 1000;
  private static final long RECEIVE_MILLIS = 120_000;

  private Backlog() {}

  private static boolean endsACommit(long number, long messages) {
    return (number + 1) % PER_COMMIT == 0 || number + 1 == messages;
  }

  /** The first JVM. */
  public record Fill(long messages) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      var parcels = new Parcels(Parcels.KIB);
      Clients clients = target.open();
      Session session = clients.session(true);
      MessageProducer producer = session.createProducer(session.createQueue("backlog"));
      Stopwatch filling = Stopwatch.start();
      for (long number = 0; number < messages; number++) {
        producer.send(parcels.wrap(session, number));
        if (endsACommit(number, messages)) {
          session.commit();
        }
      }
      double rate = filling.perSecond(messages);
      System.gc();
      long heapBytes = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      return Map.of(Measure.FILL_RATE, rate, Measure.FULL_HEAP, heapBytes / (double) (1 << 20));
    }
  }

  /** The second JVM, on what the first left. */
  public record Drain(long messages) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      Parcels.Checker checker = new Parcels(Parcels.KIB).checker();
      Stopwatch restarting = Stopwatch.start();
      Clients clients = target.open();
      Session session = clients.session(true);
      MessageConsumer consumer = session.createConsumer(session.createQueue("backlog"));
      clients.start();
      checker.expect(consumer.receive(RECEIVE_MILLIS), 0);
      double restartMillis = restarting.millis();

      Stopwatch draining = Stopwatch.start();
      for (long number = 1; number < messages; number++) {
        checker.expect(consumer.receive(RECEIVE_MILLIS), number);
        if (endsACommit(number, messages)) {
          session.commit();
        }
      }
      return Map.of(
          Measure.RESTART, restartMillis, Measure.DRAIN_RATE, draining.perSecond(messages - 1));
    }
  }
}
