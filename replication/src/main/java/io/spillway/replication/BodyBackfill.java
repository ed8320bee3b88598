package io.spillway.replication;

import io.spillway.message.BodyPointer;
import io.spillway.platform.Scheduler;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fetches, in the background, the bodies that the store points to and this node lacks. It was in
 * the minority when they were sent, or has just copied its journal. The log is applied meanwhile,
 * and a leader that is asked for such a body fetches it at once.
 *
 * <p>Its monitor guards what is due. The scan belongs to the worker's thread.
 */
final class BodyBackfill implements Scheduler.Step {
  private static final int MAX_SUSPECTS = 4096;
  private static final long GATHER_MILLIS = 200;
  private static final long RETRY_MILLIS = 1000;

  /** A node that is down now may have a body that no other has. */
  private static final long LOST_RETRY_MILLIS = 60_000;

  private final LocalNode node;
  private final BodyCopies copies;
  private final Scheduler.Worker worker;
  private final Set<BodyPointer> suspects = new LinkedHashSet<>();
  private boolean scanDue;
  private boolean scanning;
  private @Nullable BodyPointer lastScanned;
  private @Nullable Long lostSinceNanos;
  private volatile boolean fillingCopy;

  BodyBackfill(LocalNode node, BodyCopies copies) {
    this.node = node;
    this.copies = copies;
    this.worker = node.platform().scheduler().start("spillway-backfill", this);
  }

  /** Has a body looked for soon. */
  synchronized void check(BodyPointer body) {
    if (suspects.size() < MAX_SUSPECTS) {
      suspects.add(body);
    } else {
      scanDue = true;
    }
    worker.wakeWithin(GATHER_MILLIS);
  }

  /** Has every body looked for, after a start or a copy. */
  synchronized void checkAll(boolean afterCopy) {
    scanDue = true;
    fillingCopy |= afterCopy;
    worker.wake();
  }

  /** Tells whether a store that was copied may still lack bodies. */
  boolean isFillingCopy() {
    return fillingCopy;
  }

  @Override
  public long run() {
    Replica replica = node.replica();
    if (replica == null) {
      return GATHER_MILLIS;
    }
    try {
      for (BodyPointer body : suspectsNow()) {
        if (!ensure(replica, body)) {
          return RETRY_MILLIS;
        }
        clear(body);
      }
      return scanSome(replica);
    } catch (RuntimeException e) {
      if (replica.equals(node.replica()) && !node.isClosing()) {
        throw e;
      }
      return GATHER_MILLIS; // The store was closed under it.
    }
  }

  private synchronized List<BodyPointer> suspectsNow() {
    return List.copyOf(suspects);
  }

  private synchronized void clear(BodyPointer body) {
    suspects.remove(body);
  }

  private long scanSome(Replica replica) {
    if (!scanning && !beginScan()) {
      return lostSinceNanos != null ? LOST_RETRY_MILLIS : Scheduler.UNTIL_WOKEN;
    }
    List<BodyPointer> some = replica.withStore(store -> store.bodiesAfter(lastScanned));
    for (BodyPointer body : some) {
      if (!ensure(replica, body)) {
        return RETRY_MILLIS;
      }
      lastScanned = body;
    }
    scanning = !some.isEmpty();
    if (!scanning) {
      endScan();
    }
    return 0;
  }

  private synchronized boolean beginScan() {
    scanning =
        scanDue
            || (lostSinceNanos != null && Threads.millisSince(lostSinceNanos) >= LOST_RETRY_MILLIS);
    scanDue = false;
    lostSinceNanos = scanning ? null : lostSinceNanos;
    lastScanned = null;
    return scanning;
  }

  private synchronized void endScan() {
    fillingCopy &= scanDue;
    node.wake();
  }

  /** Returns false if it is to be tried again shortly. */
  private boolean ensure(Replica replica, BodyPointer body) {
    if (BodyCopies.has(replica.bodies(), body)
        || !replica.withStore(store -> store.bodyLength(body.id()).isPresent())) {
      return true;
    }
    BodyCopies.Outcome outcome = copies.fetch(replica.bodies(), body);
    if (outcome == BodyCopies.Outcome.LOST && lostSinceNanos == null) {
      lostSinceNanos = System.nanoTime(); // Most likely it has just been consumed.
    }
    return outcome != BodyCopies.Outcome.UNAVAILABLE;
  }

  void close() {
    worker.close();
  }
}
