package io.spillway.benchmarks.load;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** One producer sends persistent messages at a fixed rate, and one consumer times their arrival. */
public record Latency(double perSecond, Duration warmUp, Duration counted) implements Load {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    Clients clients = target.open();
    Session sending = clients.session(false);
    Session receiving = clients.session(false);
    MessageProducer producer = sending.createProducer(sending.createQueue("latency"));
    MessageConsumer consumer = receiving.createConsumer(receiving.createQueue("latency"));
    clients.start();

    var parcels = new Parcels(Parcels.KIB);
    var timetable = new Timetable(perSecond, warmUp, counted);
    var crew = new Crew();
    var allArrived = new CountDownLatch(1);
    Stopwatch clock = Stopwatch.start();
    crew.start(
        "consumer",
        () -> {
          receive(consumer, parcels.checker(), timetable, clock);
          allArrived.countDown();
        });
    crew.start(
        "producer",
        () -> {
          for (long number = 0; number < timetable.messages(); number++) {
            Message message = parcels.wrap(sending, number);
            // Spinning would be more punctual, and would take a core from the broker.
            while (clock.nanos() < timetable.dueNanos(number)) {
              LockSupport.parkNanos(timetable.dueNanos(number) - clock.nanos());
            }
            producer.send(message);
          }
        });

    crew.watch(warmUp.plus(counted));
    if (!crew.watchUntil(() -> allArrived.getCount() == 0, PATIENCE)) {
      throw new IllegalStateException("Some messages were more than " + PATIENCE + " late.");
    }
    return Map.of(
        Measure.OFFERED_RATE, perSecond,
        Measure.P50, timetable.microsAt(50),
        Measure.P99, timetable.microsAt(99),
        Measure.P999, timetable.microsAt(99.9));
  }

  private static void receive(
      MessageConsumer consumer, Parcels.Checker checker, Timetable timetable, Stopwatch clock)
      throws JMSException {
    for (long number = 0; number < timetable.messages(); number++) {
      Message message = consumer.receive();
      long atNanos = clock.nanos();
      checker.expect(message, number);
      timetable.arrived(number, atNanos);
    }
  }
}
