package io.spillway.broker.destination;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Gives new subscriptions the messages that their topics have retained. A subscription begins at
 * one place in the log. What was committed before it is copied, and what is committed after it is
 * sent to it, even if it was routed earlier. So it gets each message once.
 */
final class Backfills {
  private final Destinations destinations;
  private final Storage storage;
  private final BrokerSettings settings;
  private final Subscriptions subscriptions;
  private final RetainedTopics retained;

  Backfills(
      Destinations destinations,
      Storage storage,
      BrokerSettings settings,
      Subscriptions subscriptions) {
    this.destinations = destinations;
    this.storage = storage;
    this.settings = settings;
    this.subscriptions = subscriptions;
    this.retained = destinations.retained();
  }

  private static boolean asks(ConsumerSpec spec) {
    return QueueName.parse(spec.source().name()).retroactive();
  }

  /** Tells whether a consumer may be due retained messages. It fails if it asks in vain. */
  boolean isDue(List<Member> members, ConsumerSpec spec) {
    boolean due = false;
    for (Member member : members) {
      Address topic = member.address();
      if (Advisory.isTopic(topic)) {
        continue; // Its subscribers get a replay whether they ask or not.
      }
      if (topic.kind() == Address.Kind.TOPIC && asks(spec)) {
        check(topic, spec);
        due = true;
      } else if (topic.kind() == Address.Kind.TOPIC && retained.isEnabled() && !spec.noLocal()) {
        due |= settings.isRetroactiveForAny(DestinationPattern.of(topic.name()));
      }
    }
    return due;
  }

  private void check(Address topic, ConsumerSpec spec) {
    String refusal = "Option 'consumer.retroactive' cannot be honoured, since ";
    if (spec.noLocal()) {
      throw BrokerErrors.invalidDestination(
          refusal + "noLocal needs to know who sent each message, and that is not retained.");
    }
    if (!settings.retainsAny(DestinationPattern.of(topic.name()))) {
      throw BrokerErrors.invalidDestination(
          "%stopic %s retains nothing. Give the broker a setting such as %s."
              .formatted(
                  refusal,
                  Printable.quote(topic.name()),
                  Printable.quote("destination." + topic.name() + ".retainMessages=100")));
    }
  }

  /** Opens a consumer, and fills the subscriptions that this creates. */
  Attachment open(ConsumerSpec spec, Supplier<Attachment> attach, Consumer<Attachment> detach) {
    Attachment attachment;
    List<Subscription> created;
    long endSequence;
    Lock gate = retained.exclusiveGate();
    gate.lock();
    try {
      synchronized (destinations) {
        long firstId = storage.allocateSequences(0);
        attachment = attach.get();
        created = subscriptions.createdSince(firstId, attachment.queueIds());
        endSequence = storage.allocateSequences(0);
      }
    } finally {
      gate.unlock();
    }
    try {
      fill(created, asks(spec), endSequence);
      return attachment;
    } catch (RuntimeException e) {
      synchronized (destinations) {
        detach.accept(attachment);
        created.forEach(subscription -> subscriptions.delete(subscription.queue()));
      }
      throw e;
    }
  }

  private void fill(List<Subscription> created, boolean asked, long endSequence) {
    if (!created.isEmpty()) {
      // The earlier commits must have reached their queues.
      storage.log().sync();
    }
    for (Subscription subscription : created) {
      MessageQueue queue = subscription.queue();
      for (RetainedMessages messages : retained.matching(subscription.definition().topic())) {
        storage.retries().checkNoDeliveryWaits(messages.queue().manager());
        if ((asked || messages.limits().forAll())
            && !subscription.leavesOut(messages.topic().name())) {
          messages.copyTo(queue, subscription.selector(), endSequence);
        }
      }
      queue.quota().trim();
      if (subscription.durable()) {
        destinations.setPaused(queue, queue.isPaused()); // This stores its lasting definition.
      }
    }
  }
}
