package io.spillway.benchmarks.load;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;

/** The sending threads of a {@link Flow}, whatever their protocol. */
final class Producers {
  // Producers wait at these bounds, so that a flow does not turn into a backlog.
  private static final int MAX_MESSAGES_IN_FLIGHT = 10_000;
  private static final int MAX_BYTES_IN_FLIGHT = 16 << 20;
  private static final long PAUSE_NANOS = 100_000;

  /** Non-persistent sends are counted in batches, so that counting does not slow them. */
  private static final int NON_PERSISTENT_BATCH = 32;

  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final Duration WAIT_FOR_DUPLICATES = Duration.ofMillis(300);

  private final FlowSettings settings;
  private final LoadThreads threads;
  private final DeliveryCheck check;
  private final List<Thread> running = new ArrayList<>();
  private volatile boolean finishing;

  interface Sender {
    void send(long number) throws Exception;
  }

  Producers(FlowSettings settings, LoadThreads threads, DeliveryCheck check) {
    this.settings = settings;
    this.threads = threads;
    this.check = check;
  }

  /** Starts one more producer, which runs {@code endOfBatch} before it counts a batch as sent. */
  void start(Sender sender, LoadThreads.Job endOfBatch) {
    int index = running.size();
    running.add(threads.start("producer-" + index, () -> produce(sender, endOfBatch, index)));
  }

  /** Stops sending, waits for every delivery, then waits a little longer to catch duplicates. */
  void finish() throws InterruptedException, ExecutionException {
    finishing = true;
    if (!threads.await(() -> running.stream().noneMatch(Thread::isAlive), TIMEOUT)) {
      throw new IllegalStateException("A send has not returned within " + TIMEOUT + ".");
    }
    if (threads.await(() -> check.inFlight() <= 0, TIMEOUT)) {
      threads.sleep(WAIT_FOR_DUPLICATES);
    }
  }

  private void produce(Sender sender, LoadThreads.Job endOfBatch, long firstNumber)
      throws Exception {
    int window = Math.min(MAX_MESSAGES_IN_FLIGHT, MAX_BYTES_IN_FLIGHT / settings.bodyBytes());
    int batch =
        switch (settings.mode()) {
          case SYNCED, RECONNECTING -> 1;
          case TRANSACTED -> FlowSettings.PER_COMMIT;
          case NON_PERSISTENT -> NON_PERSISTENT_BATCH;
        };
    for (long number = firstNumber; !finishing; ) {
      if (check.inFlight() >= window) {
        LockSupport.parkNanos(PAUSE_NANOS);
        continue;
      }
      long hashes = 0;
      for (int i = 0; i < batch; i++, number += settings.producers()) {
        sender.send(number);
        hashes += DeliveryCheck.hash(number);
      }
      endOfBatch.run();
      check.sent(batch, hashes);
    }
  }
}
