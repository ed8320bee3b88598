package io.spillway.benchmarks.load;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * One producer of persistent messages that notes the gaps between its sends, and one consumer that
 * fails if a message is missing, doubled or out of order.
 */
public final class SteadyTraffic implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(2);
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  /** An outage is over once this many sends have followed. */
  private static final int SENDS_AFTERWARDS = 100;

  private final NumberedMessages numbered = new NumberedMessages(NumberedMessages.KIB);
  private final LoadThreads threads = new LoadThreads();
  private final Connection connection;
  private final AtomicLong sent = new AtomicLong();
  private final AtomicLong received = new AtomicLong();
  private final AtomicLong longestGapNanos = new AtomicLong();

  /** Something done to the servers. */
  public interface Event {
    void happen() throws Exception;
  }

  public SteadyTraffic(ConnectionFactory factory) throws JMSException {
    connection = factory.createConnection();
    Session sending = connection.createSession();
    Session receiving = connection.createSession();
    connection.start();
    threads.start("producer", () -> produce(sending));
    threads.start("consumer", () -> consume(receiving));
  }

  private void produce(Session session) throws JMSException {
    MessageProducer producer = session.createProducer(session.createQueue("steady"));
    while (true) {
      Stopwatch gap = Stopwatch.start();
      LockSupport.parkNanos(PAUSE.toNanos());
      producer.send(numbered.create(session, sent.get()));
      longestGapNanos.accumulateAndGet(gap.nanos(), Math::max);
      sent.incrementAndGet();
    }
  }

  private void consume(Session session) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue("steady"));
    NumberedMessages.Checker checker = numbered.checker();
    while (true) {
      checker.expectNext(consumer, received.get());
      received.incrementAndGet();
    }
  }

  /** Returns the longest time between two sends, from the event until traffic flows again. */
  public Duration longestGapAround(Event event) throws Exception {
    awaitFlow();
    longestGapNanos.set(0);
    event.happen();
    awaitFlow();
    return Duration.ofNanos(longestGapNanos.get());
  }

  public long sent() {
    return sent.get();
  }

  private void awaitFlow() throws InterruptedException, ExecutionException {
    long enough = sent.get() + SENDS_AFTERWARDS;
    if (!threads.await(() -> received.get() >= enough, TIMEOUT)) {
      throw new IllegalStateException("The traffic has not resumed within " + TIMEOUT + ".");
    }
  }

  /** Closes the connection, which ends both threads. */
  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
