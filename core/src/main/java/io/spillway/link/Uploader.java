package io.spillway.link;

import io.spillway.message.BodyPointer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Drives an upload from an application's thread. It runs one write ahead, so that the next bytes
 * are on their way while the broker writes the last. Used by one thread.
 */
public final class Uploader implements AutoCloseable {
  /** The most bytes in one write. Twice this is what an upload holds of the broker's heap. */
  public static final int BATCH_BYTES = 1 << 20;

  /** A write that takes this long is waiting for room, which an interrupt or a close may end. */
  private static final long WAITING_SECONDS = 1;

  private final BodyUpload upload;
  private final BooleanSupplier aborted;
  private CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);

  /**
   * Takes over an upload.
   *
   * @param aborted tells whether the session is closing
   */
  public Uploader(BodyUpload upload, BooleanSupplier aborted) {
    this.upload = upload;
    this.aborted = aborted;
  }

  /** Appends bytes, which must not change until the next call has returned. */
  public void write(byte[] bytes, int offset, int length) {
    for (int left = length; left > 0; left -= BATCH_BYTES) {
      CompletableFuture<Void> previous = lastWrite;
      lastWrite = upload.write(bytes, offset + length - left, Math.min(left, BATCH_BYTES));
      await(previous);
    }
  }

  public BodyPointer finish() {
    CompletableFuture<BodyPointer> pointer = upload.finish();
    await(lastWrite);
    await(pointer);
    return pointer.join();
  }

  private void await(CompletableFuture<?> step) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          step.get(WAITING_SECONDS, TimeUnit.SECONDS);
          return;
        } catch (InterruptedException e) {
          interrupted = true;
        } catch (TimeoutException e) {
          checkStillWanted(interrupted);
        }
      }
    } catch (ExecutionException e) {
      throw BrokerException.from(e.getCause());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void checkStillWanted(boolean interrupted) {
    if (interrupted) {
      throw new BrokerException(
          BrokerException.Reason.INTERRUPTED,
          "The thread was interrupted while it waited for the broker to take a body.");
    }
    if (aborted.getAsBoolean()) {
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The session was closed while it waited for the broker to take a body.");
    }
  }

  @Override
  public void close() {
    upload.close();
  }
}
