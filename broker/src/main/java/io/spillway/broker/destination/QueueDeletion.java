package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.Storage;
import java.util.ArrayList;
import java.util.List;

/**
 * Deletes named queues and durable subscriptions that are not in use. Guarded by the monitor of
 * {@link Destinations}. A deletion holds the queue's too, so that no message comes or goes between
 * its checks and its end.
 */
public final class QueueDeletion {
  private final Destinations destinations;
  private final Storage storage;
  private final NamedQueues queues;
  private final Subscriptions subscriptions;
  private final List<MessageQueue> moveTargets = new ArrayList<>();

  QueueDeletion(
      Destinations destinations, Storage storage, NamedQueues queues, Subscriptions subscriptions) {
    this.destinations = destinations;
    this.storage = storage;
    this.queues = queues;
    this.subscriptions = subscriptions;
  }

  /** Keeps a move's target from being deleted, and tells whether it still exists. */
  public boolean pin(MessageQueue queue) {
    synchronized (destinations) {
      return !queue.isDeleted() && moveTargets.add(queue);
    }
  }

  public void unpin(MessageQueue queue) {
    synchronized (destinations) {
      moveTargets.remove(queue);
      destinations.idle().touch(queue);
    }
  }

  /** Deletes a queue with all its messages, and with any that are being sent to it just then. */
  public void delete(MessageQueue queue) {
    synchronized (destinations) {
      synchronized (queue) {
        checkNotInUse(queue);
        remove(queue);
      }
    }
  }

  /** As {@link #delete}, unless that would destroy more messages than its operator knows of. */
  public void deleteIfAtMost(MessageQueue queue, long maxMessages) {
    int mark = queue.leases().mark();
    boolean arrived = awaitSubmittedSends();
    synchronized (destinations) {
      synchronized (queue) {
        long depth = queue.statistics().depth();
        if (depth > maxMessages) {
          throw BrokerErrors.inUse(
              "%s now holds %s message(s), and not %s. Nothing was deleted."
                  .formatted(queue, depth, maxMessages));
        }
        checkNotInUse(queue);
        if (!arrived || !queue.leases().retire(mark)) {
          throw BrokerErrors.inUse(
              queue + " may have messages on their way to it. Nothing was deleted. Try again.");
        }
        remove(queue);
      }
    }
  }

  /** Deletes a queue that was found idle, unless it has been used since, and tells if it did. */
  boolean deleteIfIdle(MessageQueue queue) {
    synchronized (destinations) {
      synchronized (queue) {
        boolean unused = !moveTargets.contains(queue) && destinations.idle().retire(queue);
        if (unused) {
          remove(queue);
        }
        return unused;
      }
    }
  }

  /**
   * A lease ends when its commit is submitted, which is before the message is in its queue. Returns
   * false if a failing disk holds some messages up.
   */
  boolean awaitSubmittedSends() {
    storage.log().sync();
    return storage.retries().isEmpty();
  }

  private void checkNotInUse(MessageQueue queue) {
    QueueStatistics statistics = queue.statistics();
    if (statistics.consumersByName() > 0 || statistics.inFlight() > 0) {
      throw BrokerErrors.inUse(
          "%s has %d consumer(s) and %d message(s) in flight. Close their connections first, or purge it instead."
              .formatted(queue, statistics.consumersByName(), statistics.inFlight()));
    }
    if (moveTargets.contains(queue)) {
      throw BrokerErrors.inUse(queue + " is having messages moved to it. Wait for that to end.");
    }
    if (queue.quota().sendersWaiting() > 0) {
      throw BrokerErrors.inUse(queue + " has senders waiting for room. Purge it instead.");
    }
    String name = requireNonNull(queue.description()).name();
    if (destinations.settings().queues().contains(name) && queue.equals(queues.find(name))) {
      throw BrokerErrors.inUse(
          queue + " is declared in the setting 'queues'. Purge it instead, or take it out there.");
    }
  }

  private void remove(MessageQueue queue) {
    RetainedMessages messages = queue.retained();
    if (messages != null) {
      destinations.retained().delete(messages);
    } else if (!queues.delete(requireNonNull(queue.description()).name(), queue)) {
      subscriptions.delete(queue);
    }
  }
}
