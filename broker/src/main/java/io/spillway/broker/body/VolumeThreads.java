package io.spillway.broker.body;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.IoManager;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Hands network clients' work to an I/O manager's threads. Work that waits there holds a part of
 * the listener's memory, which clients of the other managers need too, so its wait is short.
 */
record VolumeThreads(IoManager manager, BrokerSettings settings) {
  /** A sound volume that is busy may take this long, whatever {@code sendTimeout} is. */
  private static final long LEAST_WAIT_MILLIS = 10_000;

  /**
   * Has a task run, however late.
   *
   * @param giveUp is called first if the task has not begun in time, or the broker has closed
   */
  void execute(Runnable task, Consumer<BrokerException> giveUp) {
    var begun = new CompletableFuture<Boolean>();
    try {
      manager
          .executor()
          .execute(
              () -> {
                begun.complete(true);
                task.run();
              });
    } catch (RejectedExecutionException e) {
      giveUp.accept(BrokerErrors.brokerClosed());
      task.run();
      return;
    }
    giveUpUnless(begun, Math.max(LEAST_WAIT_MILLIS, settings.sendTimeout().toMillis()), giveUp);
  }

  /** Gives up if something has not ended within a time. */
  @SuppressWarnings("FutureReturnValueIgnored") // Its only job is to call giveUp.
  void giveUpUnless(CompletableFuture<?> ended, long millis, Consumer<BrokerException> giveUp) {
    ended
        .handle((result, failure) -> true)
        .completeOnTimeout(false, millis, TimeUnit.MILLISECONDS)
        .thenAccept(
            inTime -> {
              if (!inTime) {
                giveUp.accept(stalledError());
              }
            });
  }

  BrokerException stalledError() {
    return BrokerErrors.unavailable(
        "The volume that holds %s (%s) does not answer.".formatted(manager.directory(), manager));
  }
}
