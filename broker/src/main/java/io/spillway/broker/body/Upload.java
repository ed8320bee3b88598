package io.spillway.broker.body;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.link.BodyUpload;
import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import io.spillway.message.BodyPointer;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs an upload's calls in order: an in-process client's on its own thread, and a network client's
 * on the threads of the I/O manager. The monitor is never held across I/O, so an upload can be
 * ended while its volume hangs. Whoever has set {@code busy} owns the {@link UploadFile}.
 */
final class Upload implements BodyUpload {
  private final UploadFile file;
  private final boolean remote;
  private final Consumer<Upload> onFileClosed;
  private final Consumer<Upload> onEnd;
  private final Queue<Call<?>> calls = new ArrayDeque<>();
  private boolean busy;
  private @Nullable BrokerException ending;

  private record Call<T extends @Nullable Object>(Supplier<T> action, CompletableFuture<T> result) {
    /** Does the work, and returns what tells the caller. */
    Runnable run() {
      T value = action.get();
      return () -> result.complete(value);
    }
  }

  Upload(UploadFile file, boolean remote, Consumer<Upload> onFileClosed, Consumer<Upload> onEnd) {
    this.file = file;
    this.remote = remote;
    this.onFileClosed = onFileClosed;
    this.onEnd = onEnd;
  }

  @Override
  public CompletableFuture<Void> write(byte[] bytes, int offset, int length) {
    ByteBuffer piece = ByteBuffer.wrap(bytes, offset, length);
    return submit(
        () -> {
          file.write(piece);
          return null;
        });
  }

  /** It does not wait for earlier writes, so that the next bytes travel while those are made. */
  @Override
  public CompletableFuture<Void> reserve(int bytes) {
    var reserved = new CompletableFuture<Void>();
    if (file.threads().manager().isDefault()) {
      reserved.complete(null); // When the journal's volume is full, every queue waits anyway.
    } else {
      reserveSoon(bytes, file.newWaiter(), reserved);
    }
    return reserved;
  }

  private void reserveSoon(int bytes, SendWaiter waiter, CompletableFuture<Void> reserved) {
    Consumer<BrokerException> giveUp =
        cause -> {
          fail(cause);
          reserved.completeExceptionally(cause);
        };
    Runnable attempt =
        () -> {
          try {
            file.reserve(bytes, waiter);
            reserved.complete(null);
          } catch (WouldBlock e) {
            e.whenReady(() -> reserveSoon(bytes, waiter, reserved));
          } catch (RuntimeException | OutOfMemoryError e) {
            giveUp.accept(BrokerErrors.of(e));
          }
        };
    file.threads().execute(attempt, giveUp);
  }

  @Override
  public CompletableFuture<BodyPointer> finish() {
    return submit(
        () -> {
          BodyPointer pointer = file.finish();
          onFileClosed.accept(this);
          return pointer;
        });
  }

  private <T extends @Nullable Object> CompletableFuture<T> submit(Supplier<T> action) {
    var call = new Call<>(action, new CompletableFuture<T>());
    synchronized (this) {
      if (ending != null) {
        return CompletableFuture.failedFuture(ending);
      }
      calls.add(call);
      if (busy) {
        return call.result();
      }
      busy = true;
    }
    execute(this::runCalls, remote);
    return call.result();
  }

  private void execute(Runnable task, boolean onManagersThread) {
    if (onManagersThread) {
      file.threads().execute(task, this::fail);
    } else {
      task.run();
    }
  }

  /** Keeps its thread only while no other work waits for one, so that uploads take turns. */
  private void runCalls() {
    while (runNext()) {
      if (remote && file.threads().manager().hasQueuedWork()) {
        execute(this::runCalls, true);
        return;
      }
    }
  }

  /** Runs one call, and tells whether there is more to do at once. */
  private boolean runNext() {
    Call<?> call;
    synchronized (this) {
      call = calls.peek();
    }
    if (call == null) {
      discard(); // It has been ended meanwhile.
      return false;
    }
    try {
      Runnable answer = call.run();
      boolean more = takeOff(call);
      answer.run();
      return more;
    } catch (WouldBlock e) {
      e.whenReady(() -> execute(this::runCalls, true));
    } catch (RuntimeException e) {
      discardAndFail(e);
    } catch (Error e) {
      discardAndFail(e);
      throw e;
    }
    return false;
  }

  private void discardAndFail(Throwable cause) {
    try {
      discard();
    } finally {
      fail(BrokerErrors.of(cause));
    }
  }

  /** Tells whether there is more to do: another call, or to discard the file. */
  private synchronized boolean takeOff(Call<?> done) {
    calls.remove(done);
    busy = ending != null || !calls.isEmpty();
    return busy;
  }

  private void discard() {
    file.discard();
    onFileClosed.accept(this);
  }

  void dropIfStalled(long now) {
    BrokerException stall = file.stallAt(now);
    if (stall != null && !file.isFinished()) {
      fail(stall);
    }
  }

  private void fail(BrokerException cause) {
    if (end(cause, true)) {
      file.countRefused(cause);
    }
  }

  @Override
  public void close() {
    end(
        BrokerErrors.illegalState("The body's upload, or its connection, has been closed."),
        remote || file.threads().manager().isStalled());
  }

  /** Fails every call from now on, and tells whether this is the first time. */
  private boolean end(BrokerException cause, boolean onManagersThread) {
    List<Call<?>> unanswered;
    boolean idle;
    synchronized (this) {
      if (ending != null) {
        return false;
      }
      ending = cause;
      unanswered = List.copyOf(calls);
      calls.clear();
      idle = !busy;
      busy = true;
    }
    file.abortWaits();
    if (idle) {
      execute(this::discard, onManagersThread && file.isHalfWritten());
    }
    onEnd.accept(this);
    unanswered.forEach(call -> call.result().completeExceptionally(cause));
    return true;
  }
}
