package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.LastValueHash;
import io.spillway.broker.queue.LastValues;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.WhenFull;
import io.spillway.message.EncodedMessage;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** What one commit adds to, and removes from, the queues that have limits. Others cost nothing. */
final class SpaceDemand {
  private final Map<MessageQueue, CountAndBytes> added = new LinkedHashMap<>();
  private final Map<MessageQueue, CountAndBytes> removed = new HashMap<>();

  /** The size of the last message that the commit sends for each value of a last-value queue. */
  private final Map<Slot, CountAndBytes> newest = new HashMap<>();

  private record Slot(MessageQueue queue, LastValueHash value) {}

  static SpaceDemand of(List<RoutedMessage> sends, Collection<? extends Receipt> receipts) {
    var demand = new SpaceDemand();
    forEachCopy(
        sends, (queue, message) -> demand.add(queue, CountAndBytes.ofOne(message.fullSize())));
    if (!demand.isEmpty()) {
      Map<MessageQueue, CountAndBytes> loads = Map.copyOf(demand.added);
      forEachCopy(sends, (queue, message) -> demand.countReplaced(queue, message, loads));
      receipts.forEach(
          receipt -> demand.remove(receipt.queue(), CountAndBytes.ofOne(receipt.size())));
    }
    return demand;
  }

  private static void forEachCopy(
      List<RoutedMessage> sends, BiConsumer<MessageQueue, EncodedMessage> action) {
    for (RoutedMessage send : sends) {
      for (StorageTier store : StorageTier.STORES) {
        for (MessageQueue queue : send.queuesIn(store)) {
          action.accept(queue, send.message());
        }
      }
    }
  }

  /** A full last-value queue still has room for a message that replaces another. */
  private void countReplaced(
      MessageQueue queue, EncodedMessage message, Map<MessageQueue, CountAndBytes> loads) {
    LastValues lastValues = queue.lastValues();
    if (lastValues == null || !queue.quota().hasLimit() || message.delayed()) {
      return;
    }
    LastValueHash value = lastValues.valueOf(message);
    if (value != null) {
      CountAndBytes own =
          newest.put(new Slot(queue, value), CountAndBytes.ofOne(message.fullSize()));
      if (own != null) {
        add(queue, CountAndBytes.NONE.minus(own));
      } else {
        remove(queue, lastValues.roomFreedBy(value, requireNonNull(loads.get(queue))));
      }
    }
  }

  void add(MessageQueue queue, CountAndBytes load) {
    if (queue.quota().hasLimit()) {
      added.merge(queue, load, CountAndBytes::plus);
    }
  }

  void remove(MessageQueue queue, CountAndBytes load) {
    if (queue.quota().hasLimit()) {
      removed.merge(queue, load, CountAndBytes::plus);
    }
  }

  boolean isEmpty() {
    return added.isEmpty();
  }

  /** Fails if no amount of waiting could make room. */
  void checkCanEverFit() {
    added.forEach(
        (queue, load) -> {
          String limit = queue.quota().limitBelow(load);
          if (limit != null) {
            throw BrokerErrors.noRoom(
                "%s can never hold %s message(s) of %s bytes in all (%s). Send less at once, or raise the limit."
                    .formatted(queue, load.count(), load.bytes(), limit));
          }
        });
  }

  /** Returns the room to reserve, with queues that drop messages to make it coming last. */
  Map<MessageQueue, CountAndBytes> needs() {
    Map<MessageQueue, CountAndBytes> needs = new LinkedHashMap<>();
    added.forEach(
        (queue, load) ->
            needs.put(
                queue, load.minus(removed.getOrDefault(queue, CountAndBytes.NONE)).atLeastNone()));
    for (MessageQueue queue : added.keySet()) {
      if (queue.settings().whenFull() == WhenFull.DROP_OLDEST) {
        needs.put(queue, needs.remove(queue));
      }
    }
    return needs;
  }
}
