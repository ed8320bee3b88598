package io.spillway.broker.admin;

import io.spillway.broker.queue.QueueScan;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the bodies that all operators together have in the heap. A step of a {@link QueueScan}
 * holds up to 512KB, or else one larger message, and each kind of step has a few permits.
 */
final class ReadBudget {
  private static final long MAX_WAIT_SECONDS = 60;

  // Apart, since a move can wait for room in its target, and must not hold up a browse.
  private final Semaphore looks = new Semaphore(2, true);
  private final Semaphore moves = new Semaphore(8, true);
  private final Semaphore largeMessage = new Semaphore(1, true);

  /** Takes a step that reads messages, and is done with their bodies when it returns. */
  void look(QueueScan scan, Runnable step) {
    take(looks, scan, step);
  }

  /** As {@link #look}, for one message of a known size. */
  void lookAtOne(long size, Runnable step) {
    withPermit(size > QueueScan.STEP_BYTES ? largeMessage : looks, step);
  }

  void move(QueueScan scan, Runnable step) {
    take(moves, scan, step);
  }

  private void take(Semaphore usual, QueueScan scan, Runnable step) {
    boolean large = scan.isAtLargeMessage();
    scan.allowLargeMessage(large);
    withPermit(large ? largeMessage : usual, step);
  }

  private static void withPermit(Semaphore permits, Runnable step) {
    acquire(permits);
    try {
      step.run();
    } finally {
      permits.release();
    }
  }

  private static void acquire(Semaphore permits) {
    try {
      if (!permits.tryAcquire(MAX_WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw Refusal.conflict(
            "Other operators' calls have been reading messages for %s seconds, and this one got no turn. Try again."
                .formatted(MAX_WAIT_SECONDS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Refusal.unavailable("The thread was interrupted while it waited its turn.");
    }
  }
}
