package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.spillway.link.WouldBlock;
import java.util.EnumMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The fixed thread pools on which a listener calls the broker, so that its event loops only move
 * bytes. Each kind of work has a pool of its own, and cannot hold up the others. No pool needs to
 * grow with the clients, because a call that must wait for room or for a client holds no thread.
 */
public final class BrokerThreads {
  private static final long IDLE_SECONDS = 10;

  /**
   * Longer than a sync of a quick disk, so that the requests which arrive during one wake no
   * thread.
   */
  private static final long MAX_TURN_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** The kinds of work, and how many threads each has. */
  public enum Pool {
    /** Sends, commits, deliveries and acknowledgements. */
    MESSAGES("session", Math.max(3, Math.min(16, Runtime.getRuntime().availableProcessors()))),
    /** The rest of a selector's or a browser's scan, once it has turned out to be long. */
    SCANS("scan", 2),
    /** Calls that may wait for a sync of their own: opening, closing and rollbacks. */
    CONTROL("control", 6),
    /** Calls that complete an XA branch. As many as there are threads can share one sync. */
    XA("xa", 32),
    /** Admin calls that only read figures or flip a switch. */
    ADMIN("admin", 2),
    /** Admin calls that may go through a whole backlog. */
    LONG_ADMIN("long-admin", 8),
    /** Calls about the cluster, which may wait for an election or for a node to catch up. */
    CLUSTER("cluster-admin", 4),
    TLS_HANDSHAKES("tls", 2);

    private final String threadName;
    private final int threads;

    Pool(String threadName, int threads) {
      this.threadName = threadName;
      this.threads = threads;
    }
  }

  private final Map<Pool, ThreadPoolExecutor> pools = new EnumMap<>(Pool.class);
  private final TurnQueue turns;
  private final Queue<Runnable> syncWaits = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean syncing = new AtomicBoolean();

  BrokerThreads() {
    for (Pool pool : Pool.values()) {
      pools.put(pool, start(pool));
    }
    turns =
        new TurnQueue(
            requireNonNull(pools.get(Pool.MESSAGES)),
            Pool.MESSAGES.threads,
            MAX_TURN_DELAY_NANOS,
            new DefaultThreadFactory("spillway-turns", true));
  }

  /** A task goes to an idle thread, else to a new one, and only in a full pool to the queue. */
  private static ThreadPoolExecutor start(Pool pool) {
    var queue =
        new LinkedTransferQueue<Runnable>() {
          private static final long serialVersionUID = 1L;

          @Override
          public boolean offer(Runnable task) {
            return tryTransfer(task);
          }
        };
    var factory = new DefaultThreadFactory("spillway-" + pool.threadName, true);
    return new ThreadPoolExecutor(
        1,
        pool.threads,
        IDLE_SECONDS,
        TimeUnit.SECONDS,
        queue,
        factory,
        (task, full) -> queue.put(task)) {
      @Override
      public void execute(Runnable task) {
        try {
          super.execute(task);
        } catch (OutOfMemoryError noNewThread) {
          queue.put(task);
        }
      }
    };
  }

  public Executor pool(Pool pool) {
    return pool == Pool.MESSAGES ? turns : requireNonNull(pools.get(pool));
  }

  /** As {@link TurnQueue#executeLazily}, on {@link Pool#MESSAGES}. */
  void executeLazily(Runnable turn) {
    turns.executeLazily(turn);
  }

  /** Makes a call on a pool, again after each {@link WouldBlock}, and returns its outcome. */
  public CompletableFuture<Void> call(Pool pool, Runnable call) {
    var outcome = new CompletableFuture<Void>();
    attempt(pool(pool), call, outcome);
    return outcome;
  }

  private static void attempt(Executor pool, Runnable call, CompletableFuture<Void> outcome) {
    pool.execute(
        () -> {
          try {
            call.run();
            outcome.complete(null);
          } catch (WouldBlock e) {
            e.whenReady(() -> attempt(pool, call, outcome));
          } catch (RuntimeException | Error e) {
            outcome.completeExceptionally(e);
          }
        });
  }

  /**
   * Queues work that waits for commits to be durable. It is run as one turn, after the sessions'
   * turns that are queued already. So a lone sender's sync needs no second thread, and many senders
   * share one thread and their syncs.
   */
  public void awaitSync(Runnable work) {
    syncWaits.add(work);
    queueSyncTurn();
  }

  private void queueSyncTurn() {
    if (!syncWaits.isEmpty() && syncing.compareAndSet(false, true)) {
      turns.execute(this::runSyncWaits);
    }
  }

  private void runSyncWaits() {
    try {
      for (int left = syncWaits.size(); left > 0; left--) {
        syncWaits.remove().run();
      }
    } finally {
      syncing.set(false);
      queueSyncTurn();
    }
  }

  void close() {
    turns.close();
    pools.values().forEach(ThreadPoolExecutor::shutdown);
  }
}
