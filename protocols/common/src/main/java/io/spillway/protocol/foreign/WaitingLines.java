package io.spillway.protocol.foreign;

import static java.util.Objects.requireNonNull;

import io.spillway.link.WouldBlock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Sets aside the requests that must wait, so that the rest of their connection goes on. A send to a
 * full queue would otherwise hold up the acknowledgements that make room for it. The requests of
 * one line, which is a session or a transaction, keep their order. Owned by the executor.
 */
public final class WaitingLines {
  private record Waiting(InboundRequest request, Runnable step) {}

  private final Executor executor;
  private final Consumer<Throwable> onFailure;
  private final Map<Object, Deque<Waiting>> lines = new HashMap<>();
  private final List<Runnable> whenEmpty = new ArrayList<>(0);
  private boolean failed;

  WaitingLines(Executor executor, Consumer<Throwable> onFailure) {
    this.executor = executor;
    this.onFailure = onFailure;
  }

  /** Runs a step now, or after the others of its line. */
  public void run(Object key, InboundRequest request, Runnable step) {
    Deque<Waiting> line = lines.isEmpty() ? null : lines.get(key);
    if (line != null) {
      line.add(new Waiting(request, step));
      return;
    }
    try {
      request.attempt(step);
    } catch (WouldBlock e) {
      lines.put(key, new ArrayDeque<>(List.of(new Waiting(request, step))));
      e.whenReady(() -> executor.execute(() -> resume(key)));
    }
  }

  private void resume(Object key) {
    Deque<Waiting> line = requireNonNull(lines.get(key));
    for (; !line.isEmpty(); line.remove()) {
      Waiting next = line.element();
      try {
        if (failed) {
          next.request().releaseNow();
        } else {
          next.request().attempt(next.step());
        }
      } catch (WouldBlock e) {
        e.whenReady(() -> executor.execute(() -> resume(key)));
        return;
      } catch (RuntimeException | Error e) {
        onFailure.accept(e);
      }
    }
    lines.remove(key);
    if (lines.isEmpty()) {
      whenEmpty.forEach(executor::execute);
      whenEmpty.clear();
    }
  }

  /** Skips all that waits, or a commit could go through without a send that was lost here. */
  void fail() {
    failed = true;
  }

  /** Gives the executor a task once nothing waits. */
  public void whenEmpty(Runnable task) {
    if (lines.isEmpty()) {
      executor.execute(task);
    } else {
      whenEmpty.add(task);
    }
  }
}
