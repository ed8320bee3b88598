package io.spillway.broker.storage;

import io.spillway.broker.error.BrokerErrors;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The remaining steps of commits and rollbacks that a failing disk has held up after they were
 * decided. Each step is run again until it works, so it must carry on from where it threw. Safe for
 * several threads.
 */
public final class CommitRetries {
  private static final Logger LOG = LoggerFactory.getLogger(CommitRetries.class);

  private final Map<IoManager, Steps> deliveries = new ConcurrentHashMap<>();
  private final Steps others = new Steps(false);
  private final AtomicBoolean retrying = new AtomicBoolean();

  /** A step that hands committed non-persistent messages to one I/O manager's queues. */
  public record Delivery(Runnable step, RuntimeException failure) {}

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
    others.add(step, failure);
  }

  /**
   * Takes over the deliveries of one commit that have just failed. Each waits only for its own
   * manager. The last step is run once they have all worked, which is now if there are none.
   */
  public void addDeliveries(Map<IoManager, Delivery> failed, Runnable last) {
    if (failed.isEmpty()) {
      last.run();
      return;
    }
    var left = new AtomicInteger(failed.size());
    failed.forEach(
        (manager, delivery) -> {
          Runnable step =
              () -> {
                delivery.step().run();
                if (left.decrementAndGet() == 0) {
                  run(last);
                }
              };
          deliveries.computeIfAbsent(manager, key -> new Steps(true)).add(step, delivery.failure());
        });
  }

  /**
   * Throws while committed non-persistent messages for a manager's queues are held up. More of them
   * would overtake those, and pile up in memory.
   */
  public void checkNoDeliveryWaits(IoManager manager) {
    Steps waiting = deliveries.get(manager);
    if (waiting != null && !waiting.retry()) {
      throw BrokerErrors.unavailable(
          "Non-persistent messages are refused until the spill files can be written. "
              + waiting.lastFailure);
    }
  }

  /** Tells whether every step that has been decided has also been taken. */
  public boolean isEmpty() {
    return others.isEmpty() && deliveries.values().stream().allMatch(Steps::isEmpty);
  }

  /** Runs the steps of each kind again, until one fails. Call it with no lock held. */
  public void retry() {
    deliveries.values().forEach(Steps::retry);
    others.retry();
  }

  private final class Steps {
    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
    private final boolean inOrder;
    private volatile String lastFailure = "";

    Steps(boolean inOrder) {
      this.inOrder = inOrder;
    }

    boolean isEmpty() {
      return steps.isEmpty();
    }

    void add(Runnable step, RuntimeException failure) {
      lastFailure = String.valueOf(failure.getMessage());
      if (CommitRetries.this.isEmpty()) {
        LOG.error(
            "A commit or rollback is held up, and will be finished when the disk works", failure);
      }
      steps.add(step);
    }

    /** Tells whether no step is left. */
    boolean retry() {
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
      return steps.isEmpty();
    }
  }
}
