package io.spillway.broker.admin;

import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodySource;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Reads bodies for one operator's call, on their managers' threads. A volume that does not answer
 * in time fails that read, and the call's later ones at once. Used by one thread.
 */
final class BodyReads implements BodySource {
  private final Storage storage;
  private final Duration timeout;
  private final Set<IoManager> givenUp = new HashSet<>();

  BodyReads(Storage storage, Duration timeout) {
    this.storage = storage;
    this.timeout = timeout;
  }

  @Override
  public byte[] read(BodyPointer body, long position, int length) {
    IoManager manager = storage.managers().named(storage.bodies().managerOf(body));
    if (!manager.isStalled() && !givenUp.contains(manager)) {
      try {
        // A read that has timed out before its turn is never made.
        return CompletableFuture.supplyAsync(
                () -> readNow(body, position, length), manager.executor())
            .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
            .join();
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof TimeoutException)) {
          throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
        givenUp.add(manager);
      }
    }
    throw Refusal.unavailable("The volume of " + manager + " does not answer.");
  }

  private byte[] readNow(BodyPointer body, long position, int length) {
    byte[] piece = new byte[length];
    storage.bodies().read(body, position, piece, 0, length);
    return piece;
  }
}
