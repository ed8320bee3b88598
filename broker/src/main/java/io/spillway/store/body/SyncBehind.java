package io.spillway.store.body;

import io.spillway.platform.DiskFile;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Syncs one window of a long file while the next is being written. That keeps the disk busy, and
 * leaves so little unwritten that the journal's syncs never queue behind much of it. Used by one
 * thread at a time.
 */
final class SyncBehind {
  private static final int WINDOW_BYTES = 8 << 20;

  private final DiskFile file;
  private final Executor threads;
  private long unsyncedBytes;
  private @Nullable Sync underWay;

  SyncBehind(DiskFile file, Executor threads) {
    this.file = file;
    this.threads = threads;
  }

  void written(int bytes) {
    unsyncedBytes += bytes;
    if (unsyncedBytes >= WINDOW_BYTES) {
      awaitEarlier();
      unsyncedBytes = 0;
      underWay = new Sync();
      try {
        threads.execute(underWay);
      } catch (RejectedExecutionException e) {
        awaitEarlier();
      }
    }
  }

  /** Returns once everything is synced. */
  void finish() {
    awaitEarlier();
    file.sync();
  }

  /** An earlier failure must be seen, since a later sync may succeed with those bytes lost. */
  private void awaitEarlier() {
    if (underWay != null) {
      underWay.run(); // The writer may be on the last of the threads that it would wait for.
      try {
        underWay.done.join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof RuntimeException failure ? failure : e;
      }
    }
  }

  /** One sync, which is made by whichever thread comes first. */
  private final class Sync implements Runnable {
    private final AtomicBoolean taken = new AtomicBoolean();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    @Override
    public void run() {
      if (!taken.getAndSet(true)) {
        try {
          file.sync();
          done.complete(true);
        } catch (RuntimeException | Error e) {
          done.completeExceptionally(e);
        }
      }
    }
  }
}
