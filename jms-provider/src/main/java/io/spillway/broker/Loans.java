package io.spillway.broker;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Which consumers of each queue take messages ahead. Safe for several threads. */
final class Loans {
  /** A client that is alive answers at once, so this is only the wait for one that hangs. */
  private static final long RECALL_MILLIS = 1000;

  private final Map<Long, Set<BrokerLender>> byQueue = new ConcurrentHashMap<>();

  void add(long queueId, BrokerLender lender) {
    byQueue.compute(
        queueId,
        (id, known) -> {
          Set<BrokerLender> lenders = known != null ? known : ConcurrentHashMap.newKeySet();
          lenders.add(lender);
          return lenders;
        });
  }

  void remove(long queueId, BrokerLender lender) {
    byQueue.computeIfPresent(
        queueId, (id, lenders) -> lenders.remove(lender) && lenders.isEmpty() ? null : lenders);
  }

  /** Asks for a queue's loans, and completes once they are settled or the time is up. */
  CompletableFuture<Void> recall(long queueId) {
    Set<BrokerLender> lenders = byQueue.get(queueId);
    if (lenders == null) {
      return CompletableFuture.completedFuture(null);
    }
    lenders.forEach(BrokerLender::stopStanding);
    return CompletableFuture.allOf(
            lenders.stream().map(BrokerLender::recall).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, RECALL_MILLIS, TimeUnit.MILLISECONDS);
  }
}
