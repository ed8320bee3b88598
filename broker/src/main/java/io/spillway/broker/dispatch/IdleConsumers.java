package io.spillway.broker.dispatch;

import io.spillway.broker.storage.Storage;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The consumers of one queue that have found no message, and have asked to be woken once. */
final class IdleConsumers {
  private static final Comparator<QueueConsumer> BY_PLACE_IN_LINE =
      Comparator.comparingLong(QueueConsumer::placeInLine);

  private final Storage storage;
  private final Set<QueueConsumer> exclusive;

  /** Whoever has gone longest without a message is first, however often it has asked since. */
  private final Set<QueueConsumer> plain = new TreeSet<>(BY_PLACE_IN_LINE);

  private final Set<QueueConsumer> selective = new LinkedHashSet<>();
  private long lastPlace;
  private int owedWakeUps;
  private boolean byRank;

  /** Takes a live view of the queue's exclusive consumers, in the order of their turns. */
  IdleConsumers(Storage storage, Set<QueueConsumer> exclusive) {
    this.storage = storage;
    this.exclusive = exclusive;
  }

  /** Puts a consumer, which is new or has had a message and so is not idle, behind all others. */
  void sendToBack(QueueConsumer consumer) {
    consumer.setPlaceInLine(++lastPlace);
  }

  void chooseByRank() {
    byRank = true;
  }

  boolean contains(QueueConsumer consumer) {
    return setFor(consumer).contains(consumer);
  }

  boolean hasSelective() {
    return !selective.isEmpty();
  }

  void add(QueueConsumer consumer) {
    consumer.setAwaitsWakeUp(true);
    setFor(consumer).add(consumer);
  }

  /** Cancels a consumer's request to be woken, and tells whether it had been woken already. */
  boolean remove(QueueConsumer consumer) {
    if (!consumer.awaitsWakeUp()) {
      return false;
    }
    consumer.setAwaitsWakeUp(false);
    return !setFor(consumer).remove(consumer);
  }

  /** Passes an unused wake-up on. The loop avoids recursion when the next one withdraws too. */
  void withdraw(QueueConsumer consumer) {
    if (remove(consumer) && owedWakeUps++ == 0) {
      try {
        for (; owedWakeUps > 0; owedWakeUps--) {
          chooseOne().run();
        }
      } finally {
        owedWakeUps = 0;
      }
    }
  }

  /**
   * Returns what wakes one consumer, to be run once the queue's lock is free. A thread that is
   * woken sooner only runs into that lock.
   */
  Runnable chooseOne() {
    if (plain.isEmpty()) {
      return Consumers.NOBODY;
    }
    if (byRank && exclusive.isEmpty()) {
      long now = storage.now();
      return choose(Collections.max(plain, Comparator.comparingLong(each -> each.rank(now))));
    }
    return choose((exclusive.isEmpty() ? plain : exclusive).iterator().next());
  }

  void wake(QueueConsumer consumer) {
    choose(consumer).run();
  }

  void wakeSelective(Predicate<QueueConsumer> which) {
    selective.stream().filter(which).toList().forEach(this::wake);
  }

  void wakeAll() {
    if (!plain.isEmpty() || !selective.isEmpty()) {
      List.copyOf(plain).forEach(this::wake);
      List.copyOf(selective).forEach(this::wake);
    }
  }

  private Runnable choose(QueueConsumer consumer) {
    if (!setFor(consumer).remove(consumer)) {
      return Consumers.NOBODY;
    }
    consumer.asked(storage.now()); // It has been asking until now.
    return consumer.onReady();
  }

  private Set<QueueConsumer> setFor(QueueConsumer consumer) {
    return consumer.isSelective() ? selective : plain;
  }
}
