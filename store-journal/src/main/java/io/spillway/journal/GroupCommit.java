package io.spillway.journal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Merges the syncs of concurrent callers, without a timer or a writer thread. The first caller to
 * arrive writes and syncs everything appended so far; those who arrive meanwhile wait, and one whom
 * that sync did not cover leads the next.
 */
final class GroupCommit {
  private final LongSupplier syncAll;
  private final List<Waiter> waiters = new ArrayList<>(); // Guarded by this.
  private final AtomicInteger waking = new AtomicInteger();
  private boolean leading; // Guarded by this.
  private volatile long synced;

  /** A parked caller. Whoever takes it off the list says whether it is to lead. */
  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final long position;
    boolean leads;
    volatile boolean released;

    Waiter(long position) {
      this.position = position;
    }
  }

  /** Takes the action that syncs all that has been appended, and returns how far that reached. */
  GroupCommit(LongSupplier syncAll, long synced) {
    this.syncAll = syncAll;
    this.synced = synced;
  }

  long synced() {
    return synced;
  }

  /** Returns once the log is synced up to a position. An interrupt is kept for the caller. */
  void await(long position) {
    if (synced >= position) {
      return;
    }
    var waiter = new Waiter(position);
    if (join(waiter)) {
      park(waiter);
    }
    if (waiter.leads) {
      try {
        letOthersJoin();
        synced = syncAll.getAsLong();
      } finally {
        handOver();
      }
    }
  }

  /** Callers that the last sync released are likely to append again as soon as they get a core. */
  @SuppressWarnings("ThreadPriorityCheck") // Only the size of the batch depends on it.
  private void letOthersJoin() {
    if (waking.get() > 0) {
      Thread.yield();
    }
  }

  /** Tells whether the caller has to wait. */
  private synchronized boolean join(Waiter waiter) {
    if (synced >= waiter.position) {
      return false;
    }
    if (leading) {
      waiters.add(waiter);
      return true;
    }
    leading = true;
    waiter.leads = true;
    return false;
  }

  private void park(Waiter waiter) {
    boolean interrupted = false;
    while (!waiter.released) {
      LockSupport.park(this);
      interrupted |= Thread.interrupted();
    }
    waking.decrementAndGet();
    if (interrupted) {
      waiter.thread.interrupt();
    }
  }

  /** After a failure the waiters lead one by one, and so each learns of it. */
  private void handOver() {
    for (Waiter waiter : takeThoseToWake()) {
      waiter.released = true;
      LockSupport.unpark(waiter.thread);
    }
  }

  /** Returns the next leader last, so that one sync can serve the others too and not two. */
  private synchronized List<Waiter> takeThoseToWake() {
    leading = false;
    if (waiters.isEmpty()) {
      return List.of();
    }
    List<Waiter> woken = new ArrayList<>();
    Waiter next = null;
    int kept = 0;
    for (int i = 0; i < waiters.size(); i++) {
      Waiter waiter = waiters.get(i);
      if (waiter.position <= synced) {
        woken.add(waiter);
      } else if (next == null) {
        next = waiter;
      } else {
        waiters.set(kept++, waiter);
      }
    }
    waiters.subList(kept, waiters.size()).clear();
    if (next != null) {
      leading = true;
      next.leads = true;
      woken.add(next);
    }
    waking.addAndGet(woken.size());
    return woken;
  }
}
