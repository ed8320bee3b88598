package io.spillway.broker.storage;

import io.spillway.broker.error.BrokerErrors;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remaining steps of commits and rollbacks that a failing disk has held up after they were
 * decided. Each step is run again until it works, so it must carry on from where it threw. Safe for
 * several threads.
 */
public final class CommitRetries {
  private static final Logger LOG = LoggerFactory.getLogger(CommitRetries.class);

  private final Queue<Runnable> deliveries = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> others = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean retrying = new AtomicBoolean();
  private volatile String lastFailure = "";

  /** Runs a step now, and again later if it fails. */
  public void run(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      add(step, e);
    }
  }

  /** Takes over a step that has just failed. */
  public void add(Runnable step, RuntimeException failure) {
    report(failure);
    others.add(step);
  }

  /** As {@link #add}, for a step that hands committed non-persistent messages to their queues. */
  public void addDelivery(Runnable step, RuntimeException failure) {
    report(failure);
    deliveries.add(step);
  }

  private void report(RuntimeException failure) {
    lastFailure = String.valueOf(failure.getMessage());
    if (isEmpty()) {
      LOG.error(
          "A commit or rollback is held up, and will be finished when the disk works", failure);
    }
  }

  /**
   * Throws while committed non-persistent messages are held up. More of them would overtake those,
   * and pile up in memory.
   */
  public void checkNoDeliveryWaits() {
    if (!deliveries.isEmpty()) {
      retry(deliveries, true);
    }
    if (!deliveries.isEmpty()) {
      throw BrokerErrors.unavailable(
          "Non-persistent messages are refused until the spill files can be written. "
              + lastFailure);
    }
  }

  /** Tells whether every step that has been decided has also been taken. */
  public boolean isEmpty() {
    return deliveries.isEmpty() && others.isEmpty();
  }

  /** Runs the steps again, until one fails. Call it with no lock held. */
  public void retry() {
    retry(deliveries, true);
    retry(others, false);
  }

  private void retry(Queue<Runnable> steps, boolean inOrder) {
    if (!steps.isEmpty() && retrying.compareAndSet(false, true)) {
      try {
        for (Runnable step = steps.peek(); step != null; step = steps.peek()) {
          step.run();
          steps.remove();
        }
      } catch (RuntimeException e) {
        lastFailure = String.valueOf(e.getMessage());
        if (!inOrder) {
          steps.add(steps.remove()); // One that keeps failing must not hold up the rest.
        }
      } finally {
        retrying.set(false);
      }
    }
  }
}
