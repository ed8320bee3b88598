package io.spillway.broker.queue;

import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyStore;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps the body files of one queue's delivered messages until those are settled. A consumer may
 * still be reading one when its index entry goes, because a newer value has replaced it or its
 * subscription has ended. Guarded by the queue's monitor.
 */
final class DeliveredBodies {
  private final Map<Long, BodyStore.Hold> holdsByKey = new HashMap<>();

  void hold(long key, BodyPointer body, BodyStore store) {
    holdsByKey.computeIfAbsent(key, absent -> store.hold(body));
  }

  /** Tells whether any body is still held. */
  boolean release(long key) {
    BodyStore.Hold hold = holdsByKey.remove(key);
    if (hold != null) {
      hold.close();
    }
    return !holdsByKey.isEmpty();
  }
}
