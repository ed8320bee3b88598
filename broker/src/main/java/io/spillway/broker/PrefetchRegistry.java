package io.spillway.broker;

import io.spillway.broker.destination.Attachment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Which consumers of each queue take messages ahead. Safe for several threads. */
final class PrefetchRegistry {
  /** A client that is alive answers at once, so this is only the wait for one that hangs. */
  private static final long RECALL_MILLIS = 1000;

  private final Map<Long, Set<BrokerPrefetchConsumer>> byQueue = new ConcurrentHashMap<>();

  /** Those of a list or a wildcard, which may have too many queues to be listed under each. */
  private final Map<BrokerPrefetchConsumer, Attachment> composites = new ConcurrentHashMap<>();

  void add(Attachment attachment, BrokerPrefetchConsumer prefetcher) {
    if (attachment.isComposite()) {
      composites.put(prefetcher, attachment);
      return;
    }
    byQueue.compute(
        attachment.queueIds().iterator().next(),
        (id, known) -> {
          Set<BrokerPrefetchConsumer> consumers =
              known != null ? known : ConcurrentHashMap.newKeySet();
          consumers.add(prefetcher);
          return consumers;
        });
  }

  void remove(Attachment attachment, BrokerPrefetchConsumer prefetcher) {
    if (attachment.isComposite()) {
      composites.remove(prefetcher);
      return;
    }
    byQueue.computeIfPresent(
        attachment.queueIds().iterator().next(),
        (id, consumers) -> consumers.remove(prefetcher) && consumers.isEmpty() ? null : consumers);
  }

  /** Returns the consumers that may have prefetched some of a queue's messages. */
  List<BrokerPrefetchConsumer> consumersOf(long queueId) {
    return consumersOf(Set.of(queueId));
  }

  /** Asks for a queue's prefetched messages, and completes once they are back or the time is up. */
  CompletableFuture<Void> recall(long queueId) {
    return recall(Set.of(queueId));
  }

  /** As {@link #recall(long)}, for all the queues of a consumer. */
  CompletableFuture<Void> recall(Attachment attachment) {
    return byQueue.isEmpty() && composites.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : recall(attachment.queueIds());
  }

  private List<BrokerPrefetchConsumer> consumersOf(Set<Long> queueIds) {
    List<BrokerPrefetchConsumer> consumers = new ArrayList<>();
    common(queueIds, byQueue.keySet())
        .forEach(id -> consumers.addAll(byQueue.getOrDefault(id, Set.of())));
    composites.forEach(
        (prefetcher, attachment) -> {
          if (prefetcher.isFetchingAhead()
              && common(queueIds, attachment.queueIds()).findAny().isPresent()) {
            consumers.add(prefetcher);
          }
        });
    return consumers;
  }

  private CompletableFuture<Void> recall(Set<Long> queueIds) {
    List<BrokerPrefetchConsumer> consumers = consumersOf(queueIds);
    consumers.forEach(BrokerPrefetchConsumer::stopPushing);
    CompletableFuture<?>[] recalls =
        consumers.stream().map(BrokerPrefetchConsumer::recall).toArray(CompletableFuture<?>[]::new);
    return CompletableFuture.allOf(recalls)
        .completeOnTimeout(null, RECALL_MILLIS, TimeUnit.MILLISECONDS);
  }

  private static Stream<Long> common(Set<Long> one, Set<Long> other) {
    return one.size() <= other.size()
        ? one.stream().filter(other::contains)
        : other.stream().filter(one::contains);
  }
}
