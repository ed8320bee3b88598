package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.platform.Scheduler;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import org.slf4j.LoggerFactory;

/**
 * Syncs the commands that nobody waits for. While it runs on schedule, it syncs only what has been
 * waiting for a whole period, and so stays out of the way of busy senders.
 */
final class Flusher implements Scheduler.Step {
  /** A command that nobody waits for starts to sync within three periods. */
  static final long PERIOD_MILLIS = 3;

  private static final long RETRY_MILLIS = 100;

  private final MessageStore store;
  private final Journal journal;
  private final Durability durability;
  private final InstantSource clock;
  private long endAtLastFlush; // Owned by the worker.
  private long lastFlushMillis; // Likewise.
  private volatile boolean failing;

  Flusher(MessageStore store, Journal journal, Durability durability, InstantSource clock) {
    this.store = store;
    this.journal = journal;
    this.durability = durability;
    this.clock = clock;
  }

  @Override
  public long run() {
    try {
      boolean onTime = clock.millis() - lastFlushMillis < 2 * PERIOD_MILLIS;
      long overdue = onTime ? endAtLastFlush : store.end();
      store.await(overdue);
      failing = false;
      lastFlushMillis = clock.millis();
      endAtLastFlush = store.end();
      return endAtLastFlush == overdue ? Scheduler.UNTIL_WOKEN : PERIOD_MILLIS;
    } catch (UncheckedIOException e) {
      report(e);
      return journal.isStopped() ? Scheduler.UNTIL_WOKEN : RETRY_MILLIS;
    }
  }

  /** Logs the first of a run of failures. */
  void report(UncheckedIOException failure) {
    if (!failing && !durability.isDeposed()) {
      failing = true;
      String message =
          journal.isStopped()
              ? "The store takes no more writes. Check the disk, and restart the broker"
              : "The store cannot write, and will go on trying";
      LoggerFactory.getLogger(MessageStore.class).error(message, failure);
    }
  }
}
