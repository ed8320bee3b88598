package io.spillway.server.net;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An event loop that also runs errands: calls to the broker that are nearly always brief. Waking a
 * second thread would cost more than most of them do, and all the sends that one turn has read can
 * share a sync.
 *
 * <p>Any errand may yet wait for long, on a stalled disk or a deep scan. So the loop is driven by a
 * worker, and Netty's own thread only watches the {@link Baton}. When an errand overstays, another
 * worker drives on, and until that errand is done all others get workers of their own.
 */
final class RelayLoop extends SingleThreadIoEventLoop {
  /** Where syncs take longer than this, the loop leaves it to workers to wait for them. */
  private static final long SLOW_SYNC_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

  private static final int SYNCS_IN_MEAN = 64;

  private final Executor workers;
  private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();
  private final Queue<Errand> syncs = new ConcurrentLinkedQueue<>();
  private final AtomicLong meanSyncNanos = new AtomicLong();

  /** The thread that takes the turns, and so need not be woken for what it adds itself. */
  private volatile @Nullable Thread driver;

  /** The thread that may touch the channels: the driver, except during its errands. */
  private volatile @Nullable Thread holder;

  private volatile boolean drivenToEnd;

  /** Work for the loop or a worker. It must deal with its own failures. */
  interface Errand {
    /** Does the work, or where that may take long and the thread is the loop's, passes it on. */
    void run(boolean onLoop);
  }

  private RelayLoop(
      IoEventLoopGroup group, Executor threads, IoHandlerFactory io, Executor workers) {
    super(group, threads, io);
    this.workers = workers;
  }

  static EventLoopGroup group(int loops, Executor workers) {
    return new MultiThreadIoEventLoopGroup(
        loops, new DefaultThreadFactory("spillway-io"), NioIoHandler.newFactory()) {
      @Override
      protected IoEventLoop newChild(Executor threads, IoHandlerFactory io, Object... unused) {
        return new RelayLoop(this, threads, io, workers);
      }
    };
  }

  /** Has an errand run in the next turn. Any thread may call it. */
  void runSoon(Errand errand) {
    add(errands, errand);
  }

  /** As {@link #runSoon} for one that waits for a sync, which comes after the turn's others. */
  void syncSoon(Errand errand) {
    if (meanSyncNanos.get() < SLOW_SYNC_NANOS) {
      add(syncs, errand);
    } else {
      workers.execute(
          () -> {
            long started = System.nanoTime();
            errand.run(false);
            noteSync(started);
          });
    }
  }

  private void add(Queue<Errand> queue, Errand errand) {
    queue.add(errand);
    if (drivenToEnd) {
      giveToWorkers(queue);
    } else if (!isDriver()) {
      wakeup(false);
    }
  }

  private void giveToWorkers(Queue<Errand> queue) {
    for (Errand next = queue.poll(); next != null; next = queue.poll()) {
      Errand errand = next;
      workers.execute(() -> errand.run(false));
    }
  }

  private void noteSync(long startedNanos) {
    long nanos = Math.min(System.nanoTime() - startedNanos, 4 * SLOW_SYNC_NANOS);
    meanSyncNanos.updateAndGet(mean -> mean + (nanos - mean) / SYNCS_IN_MEAN);
  }

  private boolean isDriver() {
    return Thread.currentThread().equals(driver);
  }

  @Override
  public boolean inEventLoop(Thread thread) {
    return thread.equals(holder);
  }

  @Override
  public void execute(Runnable task) {
    lazyExecute(task);
    if (!isDriver()) {
      wakeup(false);
    }
  }

  @Override
  protected boolean hasTasks() {
    return super.hasTasks() || !errands.isEmpty() || !syncs.isEmpty();
  }

  @Override
  protected void run() {
    var baton = new Baton();
    do {
      driver = null;
      workers.execute(() -> drive(baton));
    } while (baton.watchUntil(() -> drivenToEnd));
    giveToWorkers(errands);
    giveToWorkers(syncs);
    holder = Thread.currentThread();
    super.run(); // Only the shutdown is left.
  }

  private void drive(Baton baton) {
    driver = Thread.currentThread();
    holder = driver;
    try {
      while (inEventLoop() && !isShuttingDown()) {
        takeTurn(baton);
      }
    } finally {
      if (inEventLoop()) {
        handOver(baton);
      }
    }
  }

  private void takeTurn(Baton baton) {
    runIo();
    runAllTasks();
    runAll(errands, baton);
    if (inEventLoop() && !syncs.isEmpty()) {
      long started = System.nanoTime();
      runAll(syncs, baton);
      noteSync(started);
    }
  }

  /** Passes the loop to Netty's thread for the shutdown, or after an Error to another worker. */
  private void handOver(Baton baton) {
    driver = null;
    holder = null;
    if (isShuttingDown()) {
      drivenToEnd = true;
      baton.wakeWatcher();
    } else {
      workers.execute(() -> drive(baton));
    }
  }

  /** Runs what is in a queue now, for as long as it keeps the baton, and writes the answers. */
  private void runAll(Queue<Errand> queue, Baton baton) {
    if (baton.isAnyOverdue()) {
      giveToWorkers(queue);
    }
    for (int left = queue.size(); left > 0 && inEventLoop(); left--) {
      Errand errand = requireNonNull(queue.poll());
      holder = null;
      long mark = baton.putDown();
      try {
        errand.run(true);
      } finally {
        if (baton.pickUp(mark)) {
          holder = Thread.currentThread();
        }
      }
    }
    if (inEventLoop()) {
      runAllTasks();
    }
  }
}
