package io.spillway.benchmarks.load;

import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.management.ManagementFactory;
import java.util.Map;

/** Fills a queue that nobody reads, and after a kill drains it. Both start in a cold JVM. */
public final class Backlog {
  private static final int PER_COMMIT = 1000;

  private Backlog() {}

  private static boolean endsACommit(long number, long messages) {
    return (number + 1) % PER_COMMIT == 0 || number + 1 == messages;
  }

  /** Sends the backlog. Its JVM is then killed. */
  public record Fill(long messages) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      var numbered = new NumberedMessages(NumberedMessages.KIB);
      Clients clients = target.open();
      Session session = clients.session(true);
      MessageProducer producer = session.createProducer(session.createQueue("backlog"));
      Stopwatch filling = Stopwatch.start();
      for (long number = 0; number < messages; number++) {
        producer.send(numbered.create(session, number));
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

  /** Restarts the broker in a second JVM, and receives the backlog. */
  public record Drain(long messages) implements Load {
    @Override
    public Map<Measure, Double> run(Target target) throws Exception {
      NumberedMessages.Checker checker = new NumberedMessages(NumberedMessages.KIB).checker();
      Stopwatch restarting = Stopwatch.start();
      Clients clients = target.open();
      Session session = clients.session(true);
      MessageConsumer consumer = session.createConsumer(session.createQueue("backlog"));
      clients.start();
      checker.expectNext(consumer, 0);
      double restartMillis = restarting.millis();

      Stopwatch draining = Stopwatch.start();
      for (long number = 1; number < messages; number++) {
        checker.expectNext(consumer, number);
        if (endsACommit(number, messages)) {
          session.commit();
        }
      }
      return Map.of(
          Measure.RESTART, restartMillis, Measure.DRAIN_RATE, draining.perSecond(messages - 1));
    }
  }
}
