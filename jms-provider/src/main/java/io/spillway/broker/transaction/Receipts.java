package io.spillway.broker.transaction;

import io.spillway.broker.queue.Taken;
import io.spillway.link.Delivery;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** The messages that a unit of work has received and keeps in memory. Guarded by that unit. */
final class Receipts {
  private Deque<Taken> held = new ArrayDeque<>(1);
  private long bytes;

  Collection<Taken> all() {
    return held;
  }

  long bytes() {
    return bytes;
  }

  void add(Taken taken) {
    held.add(taken);
    bytes += taken.entry().cost();
  }

  @Nullable Taken remove(Delivery delivery) {
    Taken taken = held.peekLast();
    if (taken != null && is(taken, delivery)) {
      held.removeLast();
    } else {
      taken = removeEarlier(delivery);
    }
    bytes -= taken == null ? 0 : taken.entry().cost();
    return taken;
  }

  private @Nullable Taken removeEarlier(Delivery delivery) {
    for (Iterator<Taken> each = held.iterator(); each.hasNext(); ) {
      Taken taken = each.next();
      if (is(taken, delivery)) {
        each.remove();
        return taken;
      }
    }
    return null;
  }

  private static boolean is(Taken taken, Delivery delivery) {
    return taken.entry().key() == delivery.key() && taken.queue().id() == delivery.queueId();
  }

  /** Starts afresh. The collection that {@link #all} returned is left as it was. */
  void clear() {
    held = new ArrayDeque<>(held.size());
    bytes = 0;
  }
}
