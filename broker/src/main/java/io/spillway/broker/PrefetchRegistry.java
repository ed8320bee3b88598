package io.spillway.broker;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Which consumers of each queue take messages ahead. Safe for several threads. */
final class PrefetchRegistry {
  /** A client that is alive answers at once, so this is only the wait for one that hangs. */
  private static final long RECALL_MILLIS = 1000;

  private final Map<Long, Set<BrokerPrefetchConsumer>> byQueue = new ConcurrentHashMap<>();

  void add(long queueId, BrokerPrefetchConsumer prefetcher) {
    byQueue.compute(
        queueId,
        (id, known) -> {
          Set<BrokerPrefetchConsumer> consumers =
              known != null ? known : ConcurrentHashMap.newKeySet();
          consumers.add(prefetcher);
          return consumers;
        });
  }

  void remove(long queueId, BrokerPrefetchConsumer prefetcher) {
    byQueue.computeIfPresent(
        queueId,
        (id, consumers) -> consumers.remove(prefetcher) && consumers.isEmpty() ? null : consumers);
  }

  /** Asks for a queue's prefetched messages, and completes once they are back or the time is up. */
  CompletableFuture<Void> recall(long queueId) {
    Set<BrokerPrefetchConsumer> consumers = byQueue.get(queueId);
    if (consumers == null) {
      return CompletableFuture.completedFuture(null);
    }
    consumers.forEach(BrokerPrefetchConsumer::stopStanding);
    CompletableFuture<?>[] recalls =
        consumers.stream().map(BrokerPrefetchConsumer::recall).toArray(CompletableFuture<?>[]::new);
    return CompletableFuture.allOf(recalls)
        .completeOnTimeout(null, RECALL_MILLIS, TimeUnit.MILLISECONDS);
  }
}
