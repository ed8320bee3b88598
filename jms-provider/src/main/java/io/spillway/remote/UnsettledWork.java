package io.spillway.remote;

import io.spillway.link.Delivery;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tracks which link holds a failover session's uncommitted sends and unacknowledged deliveries, and
 * whether some of that work was lost with an earlier link. Guarded by its monitor.
 */
final class UnsettledWork {
  private @Nullable RemoteSession holder;
  private boolean lost;

  /**
   * After a loss, the deliveries that are still valid. Before a loss all are valid, so none is
   * listed. The set is weak, so that a long transaction does not fill the heap with messages that
   * the application has dropped.
   */
  private final Set<Delivery> sinceLoss = Collections.newSetFromMap(new WeakHashMap<>());

  /** Records a delivery, or a send if the delivery is null. */
  synchronized void add(RemoteSession session, @Nullable Delivery delivery) {
    if (holder != null && !holder.equals(session)) {
      lost = true;
      sinceLoss.clear();
    }
    holder = session;
    if (lost && delivery != null) {
      sinceLoss.add(delivery);
    }
  }

  /** Forgets a delivery, and returns the session that holds it; null if none does any more. */
  synchronized @Nullable RemoteSession remove(Delivery delivery) {
    RemoteSession session = holder;
    if (session == null || (lost && !sinceLoss.remove(delivery))) {
      return null;
    }
    boolean ended = session.isLost();
    lost |= ended;
    return ended ? null : session;
  }

  synchronized boolean isLost() {
    return lost || (holder != null && holder.isLost());
  }

  /** Forgets all work, and returns the session that held it, or null if there was none. */
  synchronized @Nullable RemoteSession clear() {
    RemoteSession session = holder;
    holder = null;
    lost = false;
    sinceLoss.clear();
    return session;
  }
}
