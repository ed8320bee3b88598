package io.spillway.benchmarks.load;

import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Fills a queue and drains it. During the drain, it times persistent sends to another queue. */
public record DeepDrain(long messages) implements Load {
  private static final int BODY_BYTES = 100;
  private static final int PER_COMMIT = 1000;
  private static final int WARM_UP_SENDS = 2000;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    Clients clients = target.open();
    var numbered = new NumberedMessages(BODY_BYTES);
    Session deep = clients.session(true);
    fill(deep, numbered);
    Session other = clients.session(false);
    MessageProducer producer = other.createProducer(other.createQueue("other"));
    MessageConsumer consumer = other.createConsumer(other.createQueue("other"));
    clients.start();

    NumberedMessages.Checker checker = numbered.checker();
    var draining = new FutureTask<>(() -> drain(deep, numbered.checker()));
    long longestNanos = 0;
    for (long number = 0; !draining.isDone(); number++) {
      if (number == WARM_UP_SENDS) {
        longestNanos = 0;
        new Thread(draining, "drain").start();
      }
      Message message = numbered.create(other, number);
      Stopwatch sending = Stopwatch.start();
      producer.send(message);
      longestNanos = Math.max(longestNanos, sending.nanos());
      checker.expectNext(consumer, number);
      LockSupport.parkNanos(PAUSE_NANOS);
    }
    return Map.of(Measure.DRAIN_RATE, draining.get(), Measure.LONGEST_SEND, longestNanos / 1e6);
  }

  private void fill(Session session, NumberedMessages numbered) throws Exception {
    MessageProducer producer = session.createProducer(session.createQueue("deep"));
    for (long number = 0; number < messages; number++) {
      producer.send(numbered.create(session, number));
      if ((number + 1) % PER_COMMIT == 0) {
        session.commit();
      }
    }
    session.commit();
  }

  /** Returns the rate. */
  private double drain(Session session, NumberedMessages.Checker checker) throws Exception {
    MessageConsumer consumer = session.createConsumer(session.createQueue("deep"));
    Stopwatch draining = Stopwatch.start();
    for (long number = 0; number < messages; number++) {
      checker.expectNext(consumer, number);
      if ((number + 1) % PER_COMMIT == 0) {
        session.commit();
      }
    }
    session.commit();
    return draining.perSecond(messages);
  }
}
