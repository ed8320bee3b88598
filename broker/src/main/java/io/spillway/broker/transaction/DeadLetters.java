package io.spillway.broker.transaction;

import static io.spillway.broker.transaction.DeadLetterMarks.CLIENT_ID;
import static io.spillway.broker.transaction.DeadLetterMarks.DESTINATION;
import static io.spillway.broker.transaction.DeadLetterMarks.EXPIRATION;
import static io.spillway.broker.transaction.DeadLetterMarks.QUEUE;
import static io.spillway.broker.transaction.DeadLetterMarks.REASON;
import static io.spillway.broker.transaction.DeadLetterMarks.SUBSCRIPTION;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.FailureRoutes;
import io.spillway.broker.destination.QueueLease;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import java.time.Duration;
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

  /** Where ActiveMQ Classic's users look for the reason that their client gave. */
  private static final String CAUSE = "dlqDeliveryFailureCause";

  private static final int MAX_CAUSE_CHARACTERS = 1024;
  private static final Set<String> MARKS =
      Set.of(DESTINATION, EXPIRATION, REASON, QUEUE, SUBSCRIPTION, CLIENT_ID, CAUSE);

  /** A letter is a copy, so only about so many bytes of them are made at a time. */
  private static final long BATCH_BYTES = 1 << 20;

  /** A message that cannot be moved steps aside for this long, so that others can be consumed. */
  private static final Duration STUCK_DELAY = Duration.ofSeconds(10);

  static final ClientRedelivery STUCK = new ClientRedelivery(null, STUCK_DELAY, 1.0, STUCK_DELAY);

  private final Storage storage;
  private final Destinations destinations;
  private final RateLimitedWarning stuck =
      new RateLimitedWarning(
          LOG,
          "{} keeps a message that is out of delivery attempts, and will deliver it again. {}");

  DeadLetters(Storage storage, Destinations destinations) {
    this.storage = storage;
    this.destinations = destinations;
  }

  /**
   * Returns once every message is back in its place or on its dead-letter queue.
   *
   * @param cause why a client has rejected them; null if it has not
   */
  void giveBack(
      Collection<InFlightMessage> messages,
      boolean seen,
      ClientRedelivery policy,
      @Nullable String cause) {
    List<InFlightMessage> returning = new ArrayList<>();
    List<InFlightMessage> dead = new ArrayList<>();
    List<InFlightMessage> unreadable = new ArrayList<>();
    for (InFlightMessage delivered : messages) {
      if (damageOf(delivered) != null) {
        (mayMove(delivered) ? dead : unreadable).add(delivered);
      } else {
        (seen && isDead(delivered, policy) ? dead : returning).add(delivered);
      }
    }
    try {
      putBack(returning, seen, policy);
      putBack(unreadable, true, STUCK);
      unreadable.forEach(this::forgetDamage);
    } finally {
      moveInBatches(dead, policy, cause);
    }
  }

  static void putBack(List<InFlightMessage> messages, boolean seen, ClientRedelivery policy) {
    Map<MessageQueue, List<InFlightMessage>> byQueue = new LinkedHashMap<>();
    for (InFlightMessage delivered : messages) {
      byQueue.computeIfAbsent(delivered.queue(), key -> new ArrayList<>()).add(delivered);
    }
    byQueue.forEach(
        (queue, some) -> queue.inFlight().giveBack(some, seen, policy.applyTo(queue.settings())));
  }

  /** Tells whether a message that comes back may be one whose body could not be read. */
  boolean knowsOfDamage() {
    return storage.bodies().damaged().any();
  }

  /** Returns what a read has found wrong with a message's body file; null if nothing. */
  private @Nullable String damageOf(InFlightMessage delivered) {
    BodyPointer body = delivered.entry().message().bodyPointer();
    return body == null ? null : storage.bodies().damaged().reportOf(body);
  }

  /** The file may be restored before the message is next delivered. */
  private void forgetDamage(InFlightMessage delivered) {
    BodyPointer body = delivered.entry().message().bodyPointer();
    if (body != null) {
      storage.bodies().damaged().forget(body.id());
    }
  }

  private boolean isDead(InFlightMessage delivered, ClientRedelivery policy) {
    int limit = policy.applyTo(delivered.queue().settings()).maxDeliveries();
    return delivered.entry().deliveries() + 1L >= limit && mayMove(delivered);
  }

  /** A message stays if it has expired, or is a dead letter already. */
  private boolean mayMove(InFlightMessage delivered) {
    MessageQueue queue = delivered.queue();
    return !queue.isDeleted()
        && !delivered.entry().hasExpired(storage.now())
        && !destinations.failures().keepsDeadLetters(queue);
  }

  private void moveInBatches(
      List<InFlightMessage> dead, ClientRedelivery policy, @Nullable String cause) {
    List<InFlightMessage> unmoved = new ArrayList<>();
    for (int from = 0, to = 0; from < dead.size(); from = to) {
      for (long bytes = 0; to < dead.size() && bytes < BATCH_BYTES; to++) {
        bytes += dead.get(to).entry().cost();
      }
      List<InFlightMessage> batch = dead.subList(from, to);
      try (QueueLease lease = new QueueLease()) {
        move(batch, policy, cause, lease);
      } catch (RuntimeException e) {
        stuck.log(storage.now(), batch.get(0).queue(), e.getMessage());
        unmoved.addAll(batch);
      }
    }
    putBack(unmoved, true, STUCK);
  }

  /** If this throws, nothing has moved. */
  private void move(
      List<InFlightMessage> dead,
      ClientRedelivery policy,
      @Nullable String cause,
      QueueLease lease) {
    FailureRoutes routes = destinations.failures();
    List<RoutedMessage> letters = new ArrayList<>();
    for (InFlightMessage delivered : dead) {
      if (!delivered.queue().isDurable()
          && Advisory.isTopic(delivered.entry().message().destination())) {
        continue; // It is discarded, since it was made for what one subscriber may see.
      }
      MessageQueue target =
          routes.open(
              routes.deadLetterTarget(delivered.queue(), delivered.entry().message()), lease);
      String damage = damageOf(delivered);
      EncodedMessage letter =
          cause == null || damage != null
              ? letter(delivered, damage != null ? damage : reasonFor(delivered, policy))
              : rejected(delivered, cause);
      letters.add(RoutedMessage.of(letter, List.of(target)));
    }
    long bytes = letters.stream().mapToLong(RoutedMessage::cost).sum();
    if (!storage.diskFloor().admitOptionalWrite(bytes)) {
      throw BrokerErrors.noRoom(storage.diskFloor().describeWellBelow() + ".");
    }
    for (RoutedMessage letter : letters) {
      DiskFloor full =
          letter.firstFullManager(queue -> queue.manager().floor().admitOptionalWrite(bytes));
      if (full != null) {
        throw BrokerErrors.noRoom(full.describeWellBelow() + ".");
      }
    }
    // One append removes and adds, so a crash leaves each message in exactly one queue.
    Completion move = CompoundCommit.move(storage, letters, dead);
    String why = cause == null ? "It is out of delivery attempts." : "Its consumer rejected it.";
    for (InFlightMessage delivered : dead) {
      count(
          MessageEvent.DEAD_LETTERED,
          List.of(delivered),
          requireNonNullElse(damageOf(delivered), why));
      forgetDamage(delivered);
    }
    awaitMove(move);
  }

  static void count(MessageEvent event, List<InFlightMessage> messages, String reason) {
    messages.forEach(
        message ->
            message.queue().counters().countFailure(event, message.entry().message(), reason));
  }

  /** The move stands even if it cannot be written yet, so the caller's work must go on. */
  static void awaitMove(Completion move) {
    try {
      move.await();
    } catch (BrokerException e) {
      LOG.warn("Moved messages will arrive only once the journal is written. {}", e.getMessage());
    }
  }

  private static String reasonFor(InFlightMessage delivered, ClientRedelivery policy) {
    int times = delivered.entry().deliveries() + 1;
    int limit = policy.applyTo(delivered.queue().settings()).maxDeliveries();
    return "%s delivered it %s %s without an acknowledgement (maxDeliveries=%s)."
        .formatted(delivered.queue(), times, times == 1 ? "time" : "times", limit);
  }

  private static EncodedMessage rejected(InFlightMessage delivered, String cause) {
    String shown = cause.substring(0, Math.min(cause.length(), MAX_CAUSE_CHARACTERS));
    String reason = "A consumer of %s rejected it: %s".formatted(delivered.queue(), shown);
    return letter(delivered, reason, new LinkedHashMap<>(Map.of(CAUSE, shown)));
  }

  /** Returns a copy of a message that does not expire, and says where it failed and why. */
  static EncodedMessage letter(InFlightMessage delivered, String reason) {
    return letter(delivered, reason, new LinkedHashMap<>());
  }

  private static EncodedMessage letter(
      InFlightMessage delivered, String reason, Map<String, Object> marks) {
    EncodedMessage message = delivered.entry().message();
    marks.put(DESTINATION, Destinations.plainName(message.destination()));
    marks.put(EXPIRATION, message.expiration());
    marks.put(REASON, reason);
    // The destination is not enough: a topic has many subscriptions, and a message can be moved.
    QueueDescription source = requireNonNull(delivered.queue().description());
    if (source.kind() == QueueInfo.Kind.QUEUE) {
      marks.put(QUEUE, source.name());
    } else if (source.kind() == QueueInfo.Kind.DURABLE_SUBSCRIPTION) {
      marks.put(SUBSCRIPTION, source.subscription());
      marks.put(CLIENT_ID, source.clientId());
    }
    return message.amend(MARKS, marks).expiration(0).delayed(false).build();
  }

  /** Returns a dead letter as it was sent, but with no expiry, which may well have passed. */
  static EncodedMessage asOriginallySent(EncodedMessage letter) {
    boolean expiredBeforeItWasDue =
        letter.property(EXPIRATION) instanceof Long expiration
            && expiration != 0
            && expiration < letter.deliveryTime();
    return letter
        .amend(MARKS, Map.of())
        .destination(sentTo(letter))
        .expiration(0)
        .delayed(expiredBeforeItWasDue)
        .build();
  }

  /** A letter that {@code migrate} has brought was sent to the dead-letter queue itself. */
  static Address sentTo(EncodedMessage letter) {
    Address header = letter.destination();
    if (letter.property(DESTINATION) instanceof String name
        && Address.isValidName(name)
        && !name.equals(Destinations.plainName(header))) {
      return name.equals(letter.property(QUEUE)) ? Address.queue(name) : Address.topic(name);
    }
    return header;
  }
}
