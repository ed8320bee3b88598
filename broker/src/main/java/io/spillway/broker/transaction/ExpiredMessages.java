package io.spillway.broker.transaction;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.FailureRoutes;
import io.spillway.broker.destination.QueueLease;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.Storage;
import io.spillway.config.ClientRedelivery;
import io.spillway.config.WhenFull;
import io.spillway.link.Completion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves expired messages to their expiry queues, marked as dead letters are, so that a retry can
 * put them back. A moved message no longer expires, so none can go round in a loop. Used by the
 * monitor thread.
 */
public final class ExpiredMessages {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiredMessages.class);
  private static final long CHECK_MILLIS = 1000;
  private static final int MAX_DROPS_AT_ONCE = 16_384;
  private static final long MAX_DROPPED_BYTES_AT_ONCE = 32 << 20;

  private final Storage storage;
  private final Destinations destinations;

  /** What all expiry queues keep at the disk floor: half of the room that upkeep has there. */
  private final long bytesKeptAtFloor;

  private final RateLimitedWarning stuck =
      new RateLimitedWarning(LOG, "{} keeps expired messages that cannot be moved yet. {}");

  private long checkedAtMillis;

  public ExpiredMessages(Storage storage, Destinations destinations, long diskFloorBytes) {
    this.storage = storage;
    this.destinations = destinations;
    this.bytesKeptAtFloor = diskFloorBytes / 8;
  }

  /** Moves messages that are in flight. Those that must go back are offered again in a second. */
  public void expire(List<InFlightMessage> messages) {
    Map<FailureRoutes.Target, List<InFlightMessage>> byTarget = new LinkedHashMap<>();
    for (InFlightMessage expired : messages) {
      var target = destinations.failures().expiryTarget(expired.queue(), expired.entry().message());
      if (target == null) {
        DeadLetters.putBack(List.of(expired), false, ClientRedelivery.NONE); // To be discarded.
      } else {
        byTarget.computeIfAbsent(target, key -> new ArrayList<>()).add(expired);
      }
    }
    byTarget.forEach(this::settle);
  }

  private void settle(FailureRoutes.Target target, List<InFlightMessage> messages) {
    Completion completion;
    try (QueueLease lease = new QueueLease()) {
      completion = submit(destinations.failures().open(target, lease), messages);
    } catch (RuntimeException e) {
      stuck.log(storage.now(), messages.get(0).queue(), e.getMessage());
      DeadLetters.putBack(messages, false, ClientRedelivery.NONE);
      return;
    }
    DeadLetters.count(MessageEvent.EXPIRED, messages, "Its time to live ran out. See expiryQueue.");
    DeadLetters.awaitMove(completion);
  }

  /** If this throws, nothing has been done. */
  private Completion submit(MessageQueue target, List<InFlightMessage> messages) {
    List<RoutedMessage> letters = new ArrayList<>();
    for (InFlightMessage expired : messages) {
      String reason = expired.queue() + " held it until its time to live ran out.";
      letters.add(RoutedMessage.of(DeadLetters.letter(expired, reason), List.of(target)));
    }
    DiskFloor floor = storage.diskFloor();
    if (floor.admitOptionalWrite(letters.stream().mapToLong(RoutedMessage::cost).sum())) {
      // One append removes and adds, so a crash leaves each message in exactly one queue.
      return CompoundCommit.move(storage, letters, messages);
    }
    if (!mayDrop(target)) {
      throw BrokerErrors.noRoom(floor.describeWellBelow() + ".");
    }
    // They are dropped: there is no disk for the move, and none would come free if they stayed.
    Completion removal = CompoundCommit.move(storage, List.of(), messages);
    target.counters().count(MessageEvent.DROPPED, messages.size(), floor.describeWellBelow() + ".");
    return removal;
  }

  /** Has expired messages make way for new ones while the disk is at its floor. */
  public void freeDisk(long now) {
    if (Math.abs(now - checkedAtMillis) < CHECK_MILLIS) {
      return;
    }
    checkedAtMillis = now;
    List<MessageQueue> queues =
        destinations.expiryQueues().stream()
            .filter(queue -> queue.statistics().bytes() > 0 && mayDrop(queue))
            .toList();
    long share = bytesKeptAtFloor / Math.max(1, queues.size());
    for (MessageQueue queue : queues) {
      if (queue.statistics().bytes() > share && storage.diskFloor().isBlockingSends()) {
        dropSome(queue, share);
      }
    }
  }

  private void dropSome(MessageQueue queue, long bytesKept) {
    long goal = Math.max(bytesKept, queue.statistics().bytes() - MAX_DROPPED_BYTES_AT_ONCE);
    int dropped = 0;
    try {
      while (dropped < MAX_DROPS_AT_ONCE
          && queue.statistics().bytes() > goal
          && queue.dropOldest()) {
        dropped++;
      }
    } catch (RuntimeException e) {
      stuck.log(storage.now(), queue, e.getMessage());
    }
    queue.counters().count(MessageEvent.DROPPED, dropped, storage.diskFloor().describe() + ".");
    storage.journal().wakeMaintenance();
  }

  /** Tells whether a queue is set to keep only its newest messages, and holds no dead letters. */
  private boolean mayDrop(MessageQueue queue) {
    return queue.quota().hasLimit()
        && queue.settings().whenFull() == WhenFull.DROP_OLDEST
        && !destinations.failures().isDeadLetterQueue(queue);
  }
}
