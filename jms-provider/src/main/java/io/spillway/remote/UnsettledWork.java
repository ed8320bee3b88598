package io.spillway.remote;

import io.spillway.link.Delivery;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which link holds what a failover session has sent in its transaction, or has received and not
 * acknowledged, and whether some of that went with an earlier link. Guarded by its monitor.
 */
final class UnsettledWork {
  /** What names a delivery. */
  private record Name(long queueId, long key) {
    Name(Delivery delivery) {
      this(delivery.queueId(), delivery.key());
    }
  }

  private @Nullable RemoteSession holder;
  private boolean lost;

  /**
   * Once some work is lost, the deliveries that are not. Until then there is no need to list them.
   */
  private final Set<Name> sinceLoss = new HashSet<>();

  /** Notes a delivery, or with null a send. */
  synchronized void add(RemoteSession session, @Nullable Delivery delivery) {
    if (holder != null && !holder.equals(session)) {
      lost = true;
      sinceLoss.clear();
    }
    holder = session;
    if (lost && delivery != null) {
      sinceLoss.add(new Name(delivery));
    }
  }

  /** Forgets a delivery, and returns the session that holds it; null if none does any more. */
  synchronized @Nullable RemoteSession remove(Delivery delivery) {
    RemoteSession session = holder;
    if (session == null || (lost && !sinceLoss.remove(new Name(delivery)))) {
      return null;
    }
    boolean ended = session.line.hasEnded();
    lost |= ended;
    return ended ? null : session;
  }

  synchronized boolean isLost() {
    return lost || (holder != null && holder.line.hasEnded());
  }

  /** Starts afresh, and returns the session that holds the work; null if there was none. */
  synchronized @Nullable RemoteSession clear() {
    RemoteSession session = holder;
    holder = null;
    lost = false;
    sinceLoss.clear();
    return session;
  }
}
