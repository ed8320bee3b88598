package io.spillway.remote;

import io.spillway.link.Delivery;
import io.spillway.message.CompactId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A failover session's latest automatic acknowledgements. Nobody waits for those, so a lost link
 * brings some of their messages back, and they are then kept from the application. Guarded by its
 * monitor.
 */
final class RecentAcknowledgements {
  private static final int MAX_REMEMBERED = 8192;

  /** The id guards against a key that has been given out again after a crash. */
  private record Name(long queueId, long key, @Nullable CompactId id) {
    Name(Delivery delivery) {
      this(delivery.queueId(), delivery.key(), delivery.message().compactId());
    }
  }

  private final Deque<Name> latest = new ArrayDeque<>(0);
  private Set<Name> inDoubt = Set.of();

  synchronized void add(Delivery delivery) {
    var name = new Name(delivery);
    if (name.id() != null && latest.add(name) && latest.size() > MAX_REMEMBERED) {
      latest.remove();
    }
  }

  synchronized void onReconnect(boolean sameStore) {
    if (!sameStore) {
      latest.clear();
    }
    inDoubt = new HashSet<>(latest);
  }

  synchronized boolean wasAcknowledged(Delivery delivery) {
    return delivery.redelivered() && !inDoubt.isEmpty() && inDoubt.remove(new Name(delivery));
  }
}
