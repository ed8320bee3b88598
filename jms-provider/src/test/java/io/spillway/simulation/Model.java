package io.spillway.simulation;

import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * What the broker has promised. It is told of each operation before the broker is, since a crash
 * may come in the middle, and the operation's {@link Outcome} is confirmed once that has returned.
 */
final class Model {
  static final String DEAD_LETTERS = "DLQ";

  /** Seldom read, so that its messages outlive their segments. */
  static final String STRAGGLERS = "stragglers";

  static final List<String> QUEUES = List.of("a", "b", STRAGGLERS, DEAD_LETTERS);
  static final List<String> SUBSCRIPTIONS = List.of("s", "t");
  static final Address TOPIC = Address.topic("topic");
  static final int MAX_DELIVERIES = 3;

  /** Those with that limit. A topic has none, or one message could make several dead letters. */
  static final List<String> MORTAL = List.of("a", "b", STRAGGLERS);

  private static final int RECORD_OVERHEAD_BYTES = 100;

  /** The queues, and the subscriptions that exist. */
  final Map<String, ModelQueue> queues = new LinkedHashMap<>();

  /** The XA branches that have been asked to prepare and are not finished, by number. */
  final Map<Integer, Work> branches = new TreeMap<>();

  /** The duplicate ids that the broker must know if their outcomes are certain, newest last. */
  final Map<EncodedMessage, Outcome> duplicateIds = new LinkedHashMap<>();

  /** The work whose commit or prepare has been called and has not returned. */
  Work finishing;

  /** Such work of a process whose disk failed. The broker may have begun to roll it back. */
  Work failed;

  private final InstantSource clock;
  private final long redeliveryDelayMillis;
  private final BooleanSupplier spillHasFailed;
  private long sequence;

  Model(InstantSource clock, long redeliveryDelayMillis, BooleanSupplier spillHasFailed) {
    this.spillHasFailed = spillHasFailed;
    this.clock = clock;
    this.redeliveryDelayMillis = redeliveryDelayMillis;
    QUEUES.forEach(name -> queues.put(name, new ModelQueue(name)));
  }

  static void require(boolean promise, String format, Object... arguments) {
    if (!promise) {
      throw new AssertionError(format.formatted(arguments));
    }
  }

  static ConsumerSpec consumerOf(String name) {
    return QUEUES.contains(name)
        ? ConsumerSpec.of(Address.queue(name), null, false)
        : new ConsumerSpec(TOPIC, null, false, name, true, true);
  }

  List<Copy> copies() {
    List<Copy> all = new ArrayList<>();
    queues.values().forEach(queue -> all.addAll(queue.copies.values()));
    return all;
  }

  int size() {
    int size = 0;
    for (ModelQueue queue : queues.values()) {
      size += queue.copies.size();
    }
    return size;
  }

  /** Returns about how much the store needs for the queues' and the prepared branches' messages. */
  long liveBytes() {
    return liveMessages().mapToLong(message -> message.size() + RECORD_OVERHEAD_BYTES).sum();
  }

  Stream<EncodedMessage> liveMessages() {
    return Stream.concat(
            copies().stream().map(copy -> copy.message),
            branches.values().stream().flatMap(work -> work.sends.stream()).map(Work.Sent::message))
        .distinct();
  }

  boolean isInABranch(EncodedMessage message) {
    return branches.values().stream()
        .flatMap(work -> work.sends.stream())
        .anyMatch(sent -> sent.message() == message);
  }

  void endProcess(boolean diskFailed) {
    if (diskFailed && finishing != null) {
      failed = finishing;
    }
    finishing = null;
  }

  Work.Sent route(EncodedMessage message) {
    Address destination = message.destination();
    List<String> names = destination.isQueue() ? List.of(destination.name()) : SUBSCRIPTIONS;
    return new Work.Sent(
        message, names.stream().filter(queues::containsKey).map(queues::get).toList());
  }

  /** Checks what a consumer was given, which may be nothing, and returns its copy. */
  Copy receive(ModelQueue queue, Delivery delivery, Work work) {
    Copy first = queue.firstOnOffer(clock.millis(), spillHasFailed.getAsBoolean());
    if (delivery == null) {
      require(first == null, "%s was withheld", first);
      return null;
    }
    long id = delivery.message().timestamp();
    Copy copy = queue.copies.get(id);
    require(copy != null && copy.isWaiting(), "Message %s must not come from %s", id, queue.name);
    require(copy.notBefore <= clock.millis(), "%s came early", copy);
    require(
        first == null || Copy.DELIVERY_ORDER.compare(copy, first) <= 0,
        "%s overtook %s",
        copy,
        first);
    copy.check(Audit.Sighting.of(delivery));
    copy.addedBy.confirm(); // Nothing may be delivered that a crash could still take back.
    copy.wasDelivered = true;
    copy.holder = work;
    work.receipts.add(copy);
    return copy;
  }

  /** Adds what some work sent and removes what it received, under one outcome. */
  Outcome commit(Work work) {
    work.commit = new Outcome();
    for (Work.Sent sent : work.sends) {
      sequence++;
      for (ModelQueue queue : sent.queues()) {
        Copy copy = add(queue, sent.message(), work.commit);
        copy.notBefore = sent.message().deliveryTime();
        copy.dueBy = copy.notBefore;
      }
      if (sent.message().duplicateId() != null) {
        duplicateIds.remove(sent.message());
        duplicateIds.put(sent.message(), work.commit);
      }
    }
    for (Copy copy : work.receipts) {
      copy.holder = null;
      copy.removedBy = work.commit;
    }
    return work.commit;
  }

  /** Gives back what some work received. Each message's return, or its move, stands alone. */
  void rollBack(Work work) {
    sequence++;
    for (Copy copy : work.receipts) {
      copy.holder = null;
      if (copy.attempts + 1 < MAX_DELIVERIES || !MORTAL.contains(copy.queue.name)) {
        copy.attempts++;
        copy.notBefore = clock.millis() + redeliveryDelayMillis;
        copy.dueBy = copy.notBefore;
      } else {
        copy.removedBy = new Outcome();
        add(queues.get(DEAD_LETTERS), copy.message, copy.removedBy);
      }
    }
  }

  /** Notes that a rollback has returned, which it does only once its dead letters have moved. */
  void rolledBack(Work work) {
    for (Copy copy : work.receipts) {
      if (copy.removedBy != null) {
        copy.removedBy.confirm();
      }
    }
  }

  private Copy add(ModelQueue queue, EncodedMessage message, Outcome outcome) {
    var copy = new Copy(queue, message, sequence, outcome);
    queue.copies.put(copy.id(), copy);
    return copy;
  }

  /** Takes back an operation that is known not to have happened. */
  void undo(Outcome outcome) {
    for (Copy copy : copies()) {
      if (copy.addedBy == outcome) {
        copy.queue.copies.remove(copy.id());
      } else if (copy.removedBy == outcome) {
        copy.removedBy = null;
      }
    }
  }

  /** Notes that everything so far has had time to be synced. */
  void confirmAll() {
    for (Copy copy : copies()) {
      copy.addedBy.confirm();
      copy.durableAttempts = copy.attempts;
      if (copy.removedBy != null) {
        copy.removedBy.confirm();
        copy.queue.copies.remove(copy.id());
      }
    }
  }
}
