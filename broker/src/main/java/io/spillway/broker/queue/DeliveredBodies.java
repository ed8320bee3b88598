package io.spillway.broker.queue;

import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.storage.Storage;
import io.spillway.message.BodyPointer;
import io.spillway.store.body.BodyStore;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the body files of one queue's delivered messages until those are settled. A consumer may
 * still be reading one when its index entry goes, because a newer value has replaced it or its
 * subscription has ended. Guarded by the queue's monitor.
 */
final class DeliveredBodies {
  /** By key. Null while there are none, as in most queues. */
  private @Nullable Map<Long, BodyStore.Hold> holds;

  void hold(QueueEntry entry, Storage storage) {
    BodyPointer body = entry.message().bodyPointer();
    if (body != null) {
      holds = holds != null ? holds : new HashMap<>();
      holds.computeIfAbsent(entry.key(), key -> storage.bodies().hold(body));
    }
  }

  void release(long key) {
    if (holds == null) {
      return;
    }
    BodyStore.Hold hold = holds.remove(key);
    holds = holds.isEmpty() ? null : holds;
    if (hold != null) {
      hold.close();
    }
  }
}
