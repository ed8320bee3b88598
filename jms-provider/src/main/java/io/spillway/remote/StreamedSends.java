package io.spillway.remote;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Which of one factory's sessions have sent without waiting. A read that is to say "nothing there"
 * lets the broker catch up with those first, so a program sees its own sends as it does in process.
 * Safe for several threads.
 */
final class StreamedSends {
  /** Only a full disk could hold such sends up for longer. */
  private static final long CATCH_UP_MILLIS = 1000;

  private final Set<Sender> unconfirmed = ConcurrentHashMap.newKeySet();

  void add(Sender sender) {
    unconfirmed.add(sender);
  }

  void remove(Sender sender) {
    unconfirmed.remove(sender);
  }

  void catchUp() {
    if (!unconfirmed.isEmpty()) {
      CompletableFuture.allOf(
              unconfirmed.stream()
                  .map(Sender::confirmStreamed)
                  .toArray(CompletableFuture<?>[]::new))
          .completeOnTimeout(null, CATCH_UP_MILLIS, TimeUnit.MILLISECONDS)
          .join();
    }
  }
}
