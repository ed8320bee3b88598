package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.Description;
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
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives messages back to their queues, and moves those that are out of attempts to another. */
final class DeadLetters {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);
  private static final String DESTINATION = "JMS_Spillway_OriginalDestination";
  private static final String EXPIRATION = "JMS_Spillway_OriginalExpiration";
  private static final String REASON = "JMS_Spillway_DeadLetterReason";
  private static final String QUEUE = "JMS_Spillway_OriginalQueue";
  private static final String SUBSCRIPTION = "JMS_Spillway_OriginalSubscription";
  private static final String CLIENT_ID = "JMS_Spillway_OriginalClientId";
  private static final Set<String> MARKS =
      Set.of(DESTINATION, EXPIRATION, REASON, QUEUE, SUBSCRIPTION, CLIENT_ID);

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
    returning.forEach((queue, some) -> queue.inFlight().giveBack(some, seen));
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
            + (taken.entry().deliveries() == 0 ? " time" : " times")
            + " without an acknowledgement (maxDeliveries="
            + taken.queue().settings().maxDeliveries()
            + ").";
    Map<String, Object> marks = new LinkedHashMap<>();
    marks.put(DESTINATION, message.destination().name());
    marks.put(EXPIRATION, message.expiration());
    marks.put(REASON, reason);
    // The destination is not enough: a topic has many subscriptions, and a message can be moved.
    Description source = requireNonNull(taken.queue().description());
    if (source.kind() == QueueInfo.Kind.QUEUE) {
      marks.put(QUEUE, source.name());
    } else if (source.kind() == QueueInfo.Kind.DURABLE_SUBSCRIPTION) {
      marks.put(SUBSCRIPTION, source.subscription());
      marks.put(CLIENT_ID, source.clientId());
    }
    return message.amended(MARKS, marks, 0);
  }

  /** Returns where a dead letter failed, if that is known and a user may put it back there. */
  @Nullable MessageQueue originOf(EncodedMessage letter, User user) {
    if (letter.property(QUEUE) instanceof String name) {
      // Any sender can write these properties, so they get no more trust than an argument.
      return Destinations.isValidName(name)
              && user.manages(Description.of(QueueInfo.Kind.QUEUE, Destinations.plainName(name)))
          ? destinations.queueAt(Address.queue(Destinations.plainName(name)))
          : null;
    }
    MessageQueue subscription =
        letter.property(SUBSCRIPTION) instanceof String name
                && letter.property(CLIENT_ID) instanceof String clientId
            ? destinations.findDurable(clientId.isEmpty() ? null : clientId, name)
            : null;
    return subscription != null && user.manages(requireNonNull(subscription.description()))
        ? subscription
        : null;
  }

  /** Returns a dead letter as it was sent, but with no expiry, which may well have passed. */
  static EncodedMessage revived(EncodedMessage letter) {
    return letter.amended(MARKS, Map.of(), 0);
  }
}
