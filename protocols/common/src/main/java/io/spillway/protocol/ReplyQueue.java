package io.spillway.protocol;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends replies in order, each once its work is durable. All the requests of one turn are started
 * before any is waited for, so they share a sync. Owned by one {@link SessionExecutor}.
 */
public final class ReplyQueue<F> {
  private final BrokerThreads threads;
  private final ServedSocket<F> socket;
  private final AtomicInteger batchesAwaitingSync = new AtomicInteger();
  private List<Runnable> batch = new ArrayList<>(0);

  public ReplyQueue(BrokerThreads threads, ServedSocket<F> socket) {
    this.threads = threads;
    this.socket = socket;
  }

  /** Sends a reply, if there is one, when some work is complete, or its refusal if that fails. */
  public void add(Completion completion, @Nullable F reply, Function<BrokerException, F> refusal) {
    Runnable finish =
        () -> {
          try {
            completion.await();
            write(reply);
          } catch (BrokerException e) {
            write(refusal.apply(e));
          }
        };
    if (isEmpty() && completion.isDone()) {
      finish.run();
      socket.out().flush();
    } else {
      batch.add(finish);
    }
  }

  /** Sends a frame after all earlier replies. */
  public void add(F frame) {
    add(Completion.DONE, frame, failure -> frame);
  }

  /** Runs an action, on any thread, once no earlier reply or its message is held here. */
  public void afterEarlier(Runnable action) {
    if (isEmpty()) {
      action.run();
    } else {
      batch.add(action);
    }
  }

  private boolean isEmpty() {
    return batch.isEmpty() && batchesAwaitingSync.get() == 0;
  }

  /** Hands what has gathered to the thread that waits for syncs. */
  public void flush() {
    if (!batch.isEmpty()) {
      List<Runnable> gathered = batch;
      batch = new ArrayList<>(0);
      batchesAwaitingSync.incrementAndGet();
      threads.awaitSync(() -> finishAll(gathered));
    }
  }

  private void finishAll(List<Runnable> gathered) {
    for (Runnable finish : gathered) {
      try {
        finish.run();
      } catch (RuntimeException | OutOfMemoryError e) {
        socket.fail(e);
      }
    }
    batchesAwaitingSync.decrementAndGet();
    socket.out().flushHere();
  }

  private void write(@Nullable F frame) {
    if (frame != null && !socket.isClosed()) {
      socket.out().add(frame);
    }
  }
}
