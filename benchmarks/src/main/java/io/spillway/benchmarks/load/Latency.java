package io.spillway.benchmarks.load;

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
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  @Override
  public Map<Measure, Double> run(Target target) throws Exception {
    Clients clients = target.open();
    Session sending = clients.session(false);
    Session receiving = clients.session(false);
    MessageProducer producer = sending.createProducer(sending.createQueue("latency"));
    MessageConsumer consumer = receiving.createConsumer(receiving.createQueue("latency"));
    clients.start();

    var numbered = new NumberedMessages(NumberedMessages.KIB);
    var schedule = new SendSchedule(perSecond, warmUp, counted);
    var threads = new LoadThreads();
    var allArrived = new CountDownLatch(1);
    Stopwatch clock = Stopwatch.start();
    threads.start(
        "consumer",
        () -> {
          NumberedMessages.Checker checker = numbered.checker();
          for (long number = 0; number < schedule.messages(); number++) {
            Message message = consumer.receive();
            long atNanos = clock.nanos();
            checker.expect(message, number);
            schedule.arrived(number, atNanos);
          }
          allArrived.countDown();
        });
    threads.start(
        "producer",
        () -> {
          for (long number = 0; number < schedule.messages(); number++) {
            Message message = numbered.create(sending, number);
            // Spinning would be more punctual, and would take a core from the broker.
            while (clock.nanos() < schedule.dueNanos(number)) {
              LockSupport.parkNanos(schedule.dueNanos(number) - clock.nanos());
            }
            producer.send(message);
          }
        });

    threads.sleep(warmUp.plus(counted));
    if (!threads.await(() -> allArrived.getCount() == 0, TIMEOUT)) {
      throw new IllegalStateException("Some messages were more than " + TIMEOUT + " late.");
    }
    return Map.of(
        Measure.OFFERED_RATE, perSecond,
        Measure.P50, schedule.microsAt(50),
        Measure.P99, schedule.microsAt(99),
        Measure.P999, schedule.microsAt(99.9));
  }
}
