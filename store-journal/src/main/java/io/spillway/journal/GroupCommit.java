package io.spillway.journal;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges the syncs of concurrent callers, without a timer or a writer thread. The first caller
 * becomes the leader, and writes and syncs everything appended so far. Callers that arrive
 * meanwhile wait. If that sync did not cover them all, one of them leads the next.
 */
final class GroupCommit {
  private final LongSupplier syncAll;
  private final AtomicInteger waking = new AtomicInteger();
  private @Nullable Waiter first; // Guarded by this.
  private @Nullable Waiter last; // Likewise.
  private boolean leading; // Guarded by this.
  private volatile long synced;

  /** A parked caller. Whoever takes it off the list says whether it is to lead. */
  private static final class Waiter {
    final Thread thread = Thread.currentThread();
    final long position;
    @Nullable Waiter next;
    boolean leads;
    volatile boolean released;

    Waiter(long position) {
      this.position = position;
    }
  }

  /** {@code syncAll} syncs all that has been appended, and returns the position that it reached. */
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

  /** Yields to the callers that the last sync released, as they will probably append again. */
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
      enqueue(waiter);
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

  private void enqueue(Waiter waiter) {
    waiter.next = null;
    if (last == null) {
      first = waiter;
    } else {
      last.next = waiter;
    }
    last = waiter;
  }

  /**
   * Wakes the waiters that are done, and the next leader. After a failure each waiter leads in
   * turn, and so learns of it. This allocates nothing, since a leader that ran out of heap here
   * would leave the waiters parked for ever.
   */
  private void handOver() {
    for (Waiter waiter = takeThoseToWake(); waiter != null; waiter = waiter.next) {
      waiter.released = true;
      LockSupport.unpark(waiter.thread);
    }
  }

  /** Returns a chain with the next leader last, so that one sync can serve the others too. */
  private synchronized @Nullable Waiter takeThoseToWake() {
    Waiter rest = first;
    first = null;
    last = null;
    Waiter woken = null;
    Waiter lastWoken = null;
    Waiter leader = null;
    while (rest != null) {
      Waiter waiter = rest;
      rest = waiter.next;
      waiter.next = null;
      if (waiter.position <= synced) {
        woken = woken == null ? waiter : woken;
        lastWoken = chain(lastWoken, waiter);
      } else if (leader == null) {
        leader = waiter;
      } else {
        enqueue(waiter);
      }
    }
    leading = leader != null;
    if (leader != null) {
      leader.leads = true;
      chain(lastWoken, leader);
    }
    return woken == null ? leader : woken;
  }

  private Waiter chain(@Nullable Waiter previous, Waiter woken) {
    if (previous != null) {
      previous.next = woken;
    }
    waking.incrementAndGet();
    return woken;
  }
}
