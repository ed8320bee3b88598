package io.spillway.server.demo;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/** Senders that each number their persistent messages, and never try a send twice. */
final class Load implements AutoCloseable {
  static final int SENDERS = 8;

  private static final String QUEUE = "orders";
  private static final int PER_COMMIT = 1000;

  private final JMSContext connection;
  private final ExecutorService threads = Executors.newFixedThreadPool(SENDERS);
  private final List<Future<?>> senders = new ArrayList<>();
  private final AtomicLongArray confirmed = new AtomicLongArray(SENDERS);
  private final AtomicLong longestNanos = new AtomicLong();
  private volatile boolean stopping;

  Load(ConnectionFactory factory) {
    this.connection = factory.createContext();
    for (int each = 0; each < SENDERS; each++) {
      int sender = each;
      senders.add(threads.submit(() -> send(sender)));
    }
  }

  private void send(int sender) {
    try (JMSContext jms = connection.createContext(JMSContext.AUTO_ACKNOWLEDGE)) {
      Queue queue = jms.createQueue(QUEUE);
      byte[] body = new byte[1024];
      for (long number = 1; !stopping; number++) {
        long started = System.nanoTime();
        jms.createProducer()
            .setProperty("sender", sender)
            .setProperty("number", number)
            .send(queue, body);
        confirmed.set(sender, number);
        longestNanos.accumulateAndGet(System.nanoTime() - started, Math::max);
      }
    }
  }

  /** Counts the sends that have returned. */
  long confirmed() {
    long all = 0;
    for (int sender = 0; sender < SENDERS; sender++) {
      all += confirmed.get(sender);
    }
    return all;
  }

  /** Returns the time of the slowest send since the last call. */
  double takeLongestSeconds() {
    return longestNanos.getAndSet(0) / 1e9;
  }

  boolean hasFailed() {
    return senders.stream().anyMatch(Future::isDone);
  }

  /** Lets each sender finish its send, and throws if any send has failed. */
  void stop() throws InterruptedException, ExecutionException {
    stopping = true;
    for (Future<?> sender : senders) {
      sender.get();
    }
  }

  /** Drains the queue, and throws unless it holds each confirmed message once and in order. */
  long receiveAndCheck() throws JMSException {
    long[] last = new long[SENDERS];
    long received = 0;
    try (JMSContext jms = connection.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = jms.createConsumer(jms.createQueue(QUEUE));
      for (Message next = consumer.receiveNoWait(); next != null; next = consumer.receiveNoWait()) {
        int sender = next.getIntProperty("sender");
        if (next.getLongProperty("number") != ++last[sender]) {
          throw new IllegalStateException(
              "Message %d of sender %d is missing, doubled or out of order."
                  .formatted(last[sender], sender));
        }
        if (++received % PER_COMMIT == 0) {
          jms.commit();
        }
      }
      jms.commit();
    }
    for (int sender = 0; sender < SENDERS; sender++) {
      if (last[sender] != confirmed.get(sender)) {
        throw new IllegalStateException(
            "Sender %d sent %d messages, and %d arrived."
                .formatted(sender, confirmed.get(sender), last[sender]));
      }
    }
    return received;
  }

  @Override
  public void close() {
    stopping = true;
    threads.shutdownNow();
    connection.close();
  }
}
