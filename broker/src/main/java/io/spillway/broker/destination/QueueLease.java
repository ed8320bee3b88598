package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.flow.LeaseCounter;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the named queues that messages are on their way to from being deleted as empty or idle, by
 * way of each one's {@link LeaseCounter}. Used by one thread at a time.
 */
public final class QueueLease implements AutoCloseable {
  private @Nullable MessageQueue first;
  private @Nullable Set<MessageQueue> others;

  /** Adds queues. Returns false if one is being deleted, and so must be looked up again. */
  public boolean add(List<MessageQueue> queues) {
    for (int i = 0; i < queues.size(); i++) {
      // A subscription that has been deleted does not come back, so its messages are not missed.
      if (isNamedQueue(queues.get(i)) && !add(queues.get(i))) {
        return false;
      }
    }
    return true;
  }

  private boolean add(MessageQueue queue) {
    if (queue.equals(first) || (others != null && others.contains(queue))) {
      return true;
    }
    if (!queue.leases().begin()) {
      return false;
    }
    if (first == null) {
      first = queue;
    } else {
      others = others != null ? others : new HashSet<>();
      others.add(queue);
    }
    return true;
  }

  /** Lets go of all its queues. It can then be used again. */
  @Override
  public void close() {
    if (first != null) {
      first.leases().end();
      first = null;
    }
    if (others != null) {
      others.forEach(queue -> queue.leases().end());
      others = null;
    }
  }

  static boolean isNamedQueue(MessageQueue queue) {
    QueueDescription description = queue.description();
    return description != null && description.kind() == QueueInfo.Kind.QUEUE;
  }
}
