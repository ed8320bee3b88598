package io.spillway.broker.transaction;

import io.spillway.broker.dispatch.GroupOwner;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.StorageTier;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** What a {@link LargeTransaction} has done to one queue. Guarded as the transaction is. */
final class Tally {
  private final Map<StorageTier, CountAndBytes> added = new TreeMap<>();
  private final Set<GroupOwner> groupOwners = new HashSet<>();
  private CountAndBytes held = CountAndBytes.NONE;

  /** Finishes with one queue after another. If a step throws, its queue's tally is kept. */
  static void drain(Map<MessageQueue, Tally> tallies, BiConsumer<MessageQueue, Tally> step) {
    for (var each = tallies.entrySet().iterator(); each.hasNext(); each.remove()) {
      Map.Entry<MessageQueue, Tally> next = each.next();
      step.accept(next.getKey(), next.getValue());
      next.getKey().inFlight().releaseGroups(next.getValue().groupOwners);
    }
  }

  Map<StorageTier, CountAndBytes> added() {
    return added;
  }

  Set<GroupOwner> groupOwners() {
    return groupOwners;
  }

  CountAndBytes held() {
    return held;
  }

  void setHeld(CountAndBytes amount) {
    held = amount;
  }
}
