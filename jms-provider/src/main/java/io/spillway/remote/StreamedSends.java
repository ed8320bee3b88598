package io.spillway.remote;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Tracks the sessions of one factory that have sent without waiting for a reply. Before a receive
 * or browse reports an empty queue, it waits for the broker to handle those sends, so that a
 * program sees its own messages as it would with an embedded broker. Safe for several threads.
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
      var replies = unconfirmed.stream().map(Sender::confirmStreamed);
      CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
          .completeOnTimeout(null, CATCH_UP_MILLIS, TimeUnit.MILLISECONDS)
          .join();
    }
  }
}
