package io.spillway.broker.dispatch;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Makes a consumer give way to one of a higher {@linkplain QueueConsumer#rank rank} that is ready
 * for the same message. It exists only for a queue whose consumers differ in rank.
 */
final class ConsumerPriorities {
  /** A consumer that has been woken and does not come is no longer waited for after this long. */
  private static final long WOKEN_MILLIS = 1000;

  private final Set<QueueConsumer> all;
  private final IdleConsumers idle;

  /** The consumers that have left a message for another, each with the rank that it had then. */
  private final Map<QueueConsumer, Long> givingWay = new LinkedHashMap<>();

  private long stalls;

  /** Takes a live view of the queue's consumers. */
  ConsumerPriorities(Set<QueueConsumer> all, IdleConsumers idle) {
    this.all = all;
    this.idle = idle;
    idle.chooseByRank();
  }

  /** Puts a consumer behind all others, for a time, or for its turn if it is exclusive. */
  void stall(QueueConsumer consumer, long untilMillis) {
    consumer.stall(++stalls, untilMillis);
  }

  /** Puts exclusive consumers in the order of their turns. Equals keep theirs, oldest first. */
  static void sort(Collection<QueueConsumer> exclusive) {
    List<QueueConsumer> sorted = new ArrayList<>(exclusive);
    sorted.sort(
        Comparator.comparingLong(QueueConsumer::lastStall)
            .thenComparing(QueueConsumer::priority, Comparator.reverseOrder()));
    exclusive.clear();
    exclusive.addAll(sorted);
  }

  /** Tells whether any consumer that passes a test has a higher rank, whether ready or not. */
  boolean isOutranked(QueueConsumer consumer, Predicate<QueueConsumer> competes, long now) {
    return all.stream()
        .anyMatch(other -> other.rank(now) > consumer.rank(now) && competes.test(other));
  }

  /** Wakes the best ready consumer that outranks one and passes a test; false if there is none. */
  boolean giveWay(QueueConsumer consumer, Predicate<QueueConsumer> competes, long now) {
    for (QueueConsumer best = bestReady(consumer, competes, now);
        !best.equals(consumer);
        best = bestReady(consumer, competes, now)) {
      idle.wake(best);
      // One that is busy elsewhere withdraws as it is woken, and would never end the wait.
      if (best.awaitsWakeUp()) {
        givingWay.put(consumer, consumer.rank(now));
        return true;
      }
    }
    return false;
  }

  private QueueConsumer bestReady(
      QueueConsumer consumer, Predicate<QueueConsumer> competes, long now) {
    QueueConsumer best = consumer;
    for (QueueConsumer other : all) {
      if (other.rank(now) > best.rank(now) && isReady(other, now) && competes.test(other)) {
        best = other;
      }
    }
    return best;
  }

  private boolean isReady(QueueConsumer consumer, long now) {
    return consumer.awaitsWakeUp()
        && (idle.contains(consumer) || now - consumer.askedAtMillis() < WOKEN_MILLIS);
  }

  /** Notes that a consumer is no longer ready, and wakes those that may have given way to it. */
  void noLongerReady(QueueConsumer consumer, long now) {
    givingWay.remove(consumer);
    // Only lower ranks, or two that have both given way to a third would keep waking each other.
    List<QueueConsumer> lower =
        givingWay.entrySet().stream()
            .filter(other -> other.getValue() < consumer.rank(now))
            .map(Map.Entry::getKey)
            .toList();
    lower.forEach(givingWay::remove);
    lower.forEach(idle::wake);
  }
}
