package io.spillway.replication;

import io.spillway.message.BodyPointer;
import io.spillway.store.Replicator;
import io.spillway.store.command.Command;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The group commit of a leader, for one term. Its thread proposes all the appends that have
 * gathered as one entry, waits for a majority, and starts over. Only one entry is ever under way,
 * which keeps them in order, and makes them fewer and longer as the load grows. When there is
 * nothing to propose it renews the lease with an empty entry.
 *
 * <p>Guarded by its lock, under which no other is taken.
 */
final class Proposer implements Replicator {
  private final long term;
  private final Majority majority;
  private final LeaderLease lease;
  private final long renewalNanos;
  private final Lock lock = new ReentrantLock();
  private final Condition workDue = lock.newCondition();
  private final Condition progress = lock.newCondition();
  private final Deque<List<Command>> waiting = new ArrayDeque<>();
  private long lastAppend;
  private long wantedAppend;
  private long roundsBegun;
  private long roundsDone;
  private long wantedRound;
  private volatile long committed;
  private volatile boolean proposing;
  private volatile long proposedNanos;
  private volatile boolean ended;

  /** The other nodes, as the proposer's thread uses them. Each call waits for a majority. */
  interface Majority {
    /** Has bodies kept until the append of some number, which points to them, has been applied. */
    void keep(List<BodyPointer> bodies, long append);

    void commit(LogEntry entry) throws IOException;

    /**
     * Hears that nothing more will be committed. Those who wait go on waiting until {@link #end}.
     */
    void lost(Throwable cause);
  }

  Proposer(long term, Majority majority, LeaderLease lease, Duration electionTimeout) {
    this.term = term;
    this.majority = majority;
    this.lease = lease;
    this.renewalNanos = electionTimeout.toNanos() / 5 * 2;
    this.proposedNanos = System.nanoTime() - renewalNanos;
  }

  @Override
  public void resumeAfter(long number) {
    lastAppend = number;
    committed = number;
    Threads.start("spillway-proposer", this::run);
  }

  @Override
  public void append(long number, List<Command> commands) {
    lock.lock();
    try {
      lastAppend = number;
      if (!ended) {
        waiting.add(commands);
      }
      if (wantedAppend >= number) {
        workDue.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  @Override
  public long committed() {
    return committed;
  }

  @Override
  public void await(long number) {
    if (committed < number) {
      lock.lock();
      try {
        awaitProgress(number, 0);
      } finally {
        lock.unlock();
      }
    }
  }

  /**
   * Returns once all earlier appends are committed, and an entry that is proposed after this call.
   */
  void confirm() {
    lock.lock();
    try {
      awaitProgress(lastAppend, roundsBegun + 1);
    } finally {
      lock.unlock();
    }
  }

  private void awaitProgress(long append, long round) {
    wantedAppend = Math.max(wantedAppend, append);
    wantedRound = Math.max(wantedRound, round);
    workDue.signal();
    while (committed < append || roundsDone < round) {
      if (ended) {
        throw new UncheckedIOException(
            "This node no longer leads its cluster.",
            new IOException("Term " + term + " is over."));
      }
      progress.awaitUninterruptibly();
    }
  }

  /** Returns how long the entry under way has been waiting for a majority, or 0. */
  long waitingMillis() {
    return proposing ? Threads.millisSince(proposedNanos) : 0;
  }

  @Override
  public boolean hasEnded() {
    return ended;
  }

  /** Proposes nothing more, and fails all who wait. The entry under way may yet be committed. */
  void end() {
    lock.lock();
    try {
      ended = true;
      waiting.clear();
      workDue.signal();
      progress.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private void run() {
    try {
      for (List<List<Command>> batch = nextBatch(); batch != null; batch = nextBatch()) {
        propose(batch);
        finishRound(batch.size());
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      majority.lost(e);
    }
  }

  /** Appends that nobody waits for stay until the store's flusher does. Returns null at the end. */
  private @Nullable List<List<Command>> nextBatch() throws InterruptedException {
    lock.lock();
    try {
      long leftNanos = proposedNanos + renewalNanos - System.nanoTime();
      while (leftNanos > 0
          && !ended
          && wantedRound <= roundsDone
          && (wantedAppend <= committed || waiting.isEmpty())) {
        leftNanos = workDue.awaitNanos(leftNanos);
      }
      roundsBegun++;
      return ended ? null : takeWhatFits();
    } finally {
      lock.unlock();
    }
  }

  private List<List<Command>> takeWhatFits() {
    List<List<Command>> batch = new ArrayList<>();
    long bytes = 0;
    while (!waiting.isEmpty()) {
      bytes += LogEntry.sizeOf(waiting.element());
      if (bytes > LogEntry.MAX_PAYLOAD_BYTES && !batch.isEmpty()) {
        break;
      }
      batch.add(waiting.remove());
    }
    return batch;
  }

  private void propose(List<List<Command>> batch) throws IOException {
    List<BodyPointer> bodies = new ArrayList<>();
    batch.forEach(append -> Applier.forEachBody(append, bodies::add));
    if (!bodies.isEmpty()) {
      majority.keep(bodies, committed + batch.size());
    }
    for (LogEntry entry : LogEntry.pack(term, committed, batch)) {
      proposedNanos = System.nanoTime();
      proposing = true;
      majority.commit(entry);
      proposing = false;
      lease.renew(proposedNanos);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only this thread writes it.
  private void finishRound(int appends) {
    lock.lock();
    try {
      committed += appends;
      roundsDone = roundsBegun;
      progress.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
