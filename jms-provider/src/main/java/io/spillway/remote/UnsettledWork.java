package io.spillway.remote;

import io.spillway.link.Delivery;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Which link holds what a failover session has sent in its transaction, or has received and not
 * acknowledged, and whether some of that went with an earlier link. Guarded by its monitor.
 */
final class UnsettledWork {
  private @Nullable RemoteSession holder;
  private boolean lost;

  /**
   * Once some work is lost, the deliveries that are not. Until then there is no need to list them.
   * One that the application has let go of is never asked about, so a long transaction fills no
   * heap.
   */
  private final Set<Delivery> sinceLoss = Collections.newSetFromMap(new WeakHashMap<>());

  /** Notes a delivery, or with null a send. */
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
