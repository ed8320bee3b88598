package io.spillway.broker.transaction;

import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Storage;
import io.spillway.broker.queue.Taken;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives messages back to their queues, and moves those that are out of attempts to another. */
final class DeadLetters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

  private final Storage storage;
  private final Destinations destinations;

  DeadLetters(Storage storage, Destinations destinations) {
    this.storage = storage;
    this.destinations = destinations;
  }

  /** Returns once every message is back in its place or on its dead-letter queue. */
  void giveBack(Collection<Taken> messages, boolean seen) {
    Map<MessageQueue, List<Taken>> returning = new LinkedHashMap<>();
    List<Taken> dead = new ArrayList<>();
    List<Routed> letters = new ArrayList<>();
    for (Taken taken : messages) {
      MessageQueue deadLetterQueue = seen ? deadLetterQueueFor(taken) : null;
      if (deadLetterQueue == null) {
        returning.computeIfAbsent(taken.queue(), key -> new ArrayList<>()).add(taken);
      } else {
        dead.add(taken);
        letters.add(Routed.of(letter(taken), List.of(deadLetterQueue)));
      }
    }
    returning.forEach((queue, some) -> queue.giveBack(some, seen));
    if (!dead.isEmpty()) {
      // One append removes and adds, so a crash leaves each message in exactly one queue. It
      // ignores the dead-letter queue's limits, since there is no sender to refuse.
      awaitMove(new CompoundCommit(storage, letters, dead, SpaceReservation.NONE).submit());
    }
  }

  /** The move stands even if it cannot be written yet, so the rest of a rollback must go on. */
  private static void awaitMove(Completion move) {
    try {
      move.await();
    } catch (BrokerException e) {
      LOG.warn("Dead letters will arrive only once the journal is written. {}", e.getMessage());
    }
  }

  /** Returns null if the message stays: it has attempts left, or is a dead letter already. */
  private @Nullable MessageQueue deadLetterQueueFor(Taken taken) {
    MessageQueue queue = taken.queue();
    if (taken.entry().deliveries() + 1L < queue.settings().maxDeliveries()
        || queue.isDeleted()
        || hasExpired(taken.entry().message())) {
      return null;
    }
    try {
      MessageQueue deadLetterQueue =
          destinations.queueAt(Address.queue(queue.settings().deadLetterQueue()));
      return deadLetterQueue.equals(queue) ? null : deadLetterQueue;
    } catch (BrokerException e) {
      LOG.warn("{} keeps a message that is out of delivery attempts. {}", queue, e.getMessage());
      return null;
    }
  }

  private boolean hasExpired(EncodedMessage message) {
    return message.expiration() != 0 && message.expiration() <= storage.now();
  }

  private static EncodedMessage letter(Taken taken) {
    EncodedMessage message = taken.entry().message();
    String reason =
        taken.queue()
            + " delivered it "
            + (taken.entry().deliveries() + 1)
            + " times without an acknowledgement (maxDeliveries="
            + taken.queue().settings().maxDeliveries()
            + ").";
    return message.amended(
        Map.of(
            "JMS_Spillway_OriginalDestination",
            message.destination().name(),
            "JMS_Spillway_OriginalExpiration",
            message.expiration(),
            "JMS_Spillway_DeadLetterReason",
            reason),
        0);
  }
}
