package io.spillway.protocol;

import io.spillway.link.WouldBlock;
import io.spillway.protocol.BrokerThreads.Pool;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's tasks in order, on shared threads. A task that throws {@link WouldBlock} stays
 * at the front, and the session has no thread until that task can be run again.
 */
public final class SessionExecutor implements Executor {
  /** After so many tasks in a row, other sessions get their turn. */
  private static final int TASKS_PER_TURN = 1024;

  /** A task that chooses its pool. Any other runs on {@link Pool#MESSAGES}. */
  public interface Task extends Runnable {
    /** Tells whether it belongs on {@link Pool#CONTROL}. */
    boolean isControl();
  }

  private final BrokerThreads threads;
  private final Runnable afterTurn;
  private final Consumer<Throwable> onFailure;
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  /** Set while a turn is queued or running, and while the first task is blocked. */
  private final AtomicBoolean busy = new AtomicBoolean();

  private volatile boolean turnIsLazy;

  /**
   * Makes an executor with no tasks.
   *
   * @param afterTurn is run, in order with the tasks, whenever the session gives up its thread
   * @param onFailure is told of whatever else a task throws
   */
  public SessionExecutor(BrokerThreads threads, Runnable afterTurn, Consumer<Throwable> onFailure) {
    this.threads = threads;
    this.afterTurn = afterTurn;
    this.onFailure = onFailure;
  }

  /** Adds a task for the next {@link #start}, so that all the requests in a packet share a turn. */
  public void add(Runnable task) {
    tasks.add(task);
  }

  public void start() {
    if (claimTurn()) {
      queueTurn(poolFor(tasks.peek()));
    } else if (turnIsLazy) {
      turnIsLazy = false;
      threads.pool(Pool.MESSAGES).execute(() -> {}); // Its thread takes the earlier turns first.
    }
  }

  /** Starts on tasks that have no reply, and so are not worth waking a thread for. */
  public void startLazily() {
    if (claimTurn()) {
      turnIsLazy = true;
      threads.executeLazily(() -> takeTurn(Pool.MESSAGES));
    }
  }

  private boolean claimTurn() {
    return !busy.get() && !tasks.isEmpty() && busy.compareAndSet(false, true);
  }

  @Override
  public void execute(Runnable task) {
    add(task);
    start();
  }

  private static Pool poolFor(@Nullable Runnable task) {
    return task instanceof Task known && known.isControl() ? Pool.CONTROL : Pool.MESSAGES;
  }

  private void queueTurn(Pool pool) {
    threads.pool(pool).execute(() -> takeTurn(pool));
  }

  private void takeTurn(Pool pool) {
    turnIsLazy = false;
    WouldBlock blocked = runTasks(pool);
    run(afterTurn);
    if (blocked != null) {
      blocked.whenReady(() -> queueTurn(blocked.isYielding() ? Pool.SCANS : poolFor(tasks.peek())));
    } else {
      busy.set(false);
      start();
    }
  }

  private @Nullable WouldBlock runTasks(Pool pool) {
    for (int count = 0; count < (pool == Pool.SCANS ? 1 : TASKS_PER_TURN); count++) {
      Runnable task = tasks.peek();
      if (task == null || (pool == Pool.MESSAGES && poolFor(task) != pool)) {
        break;
      }
      WouldBlock blocked = run(task);
      if (blocked != null) {
        return blocked;
      }
      tasks.remove();
    }
    return null;
  }

  private @Nullable WouldBlock run(Runnable task) {
    try {
      task.run();
    } catch (WouldBlock e) {
      return e;
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
    }
    return null;
  }
}
