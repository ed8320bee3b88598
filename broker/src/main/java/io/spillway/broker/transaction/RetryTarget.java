package io.spillway.broker.transaction;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Rights.Right;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * Where a retry takes one dead letter, or why it cannot. Any sender can write a dead letter's
 * properties, so they get no more trust than an argument.
 */
public sealed interface RetryTarget {
  /** A queue or durable subscription that exists. */
  record Existing(MessageQueue queue) implements RetryTarget {}

  /** A queue that has been deleted since, and that the retry creates again. */
  record Missing(String name) implements RetryTarget {}

  /** Nowhere, with a sentence that says why. */
  record None(String reason) implements RetryTarget {}

  /** Works out the target of a letter that is in {@code source}. It creates nothing. */
  static RetryTarget of(
      EncodedMessage letter, MessageQueue source, User user, Destinations destinations) {
    RetryTarget target =
        letter.property(DeadLetterMarks.QUEUE) instanceof String name
            ? queue(name, user, destinations)
            : subscription(letter, user, destinations);
    return target.equals(new Existing(source))
        ? new None("This is the queue where the failure happened.")
        : target;
  }

  private static RetryTarget queue(String given, User user, Destinations destinations) {
    if (!Address.isValidName(given)) {
      return unknown();
    }
    String name = Destinations.plainName(given);
    if (!user.manages(QueueDescription.of(QueueInfo.Kind.QUEUE, name))) {
      boolean forItsTopic = user.rights().allow(Right.MANAGE, name);
      return forbidden(user, (forItsTopic ? "the topic that feeds " : "") + Printable.quote(name));
    }
    MessageQueue queue = destinations.find(name);
    if (queue != null) {
      return new Existing(queue);
    }
    return destinations.mayUseQueue(name)
        ? new Missing(name)
        : new None("There is no queue " + Printable.quote(name) + ", and it cannot be created.");
  }

  private static RetryTarget subscription(
      EncodedMessage letter, User user, Destinations destinations) {
    if (!(letter.property(DeadLetterMarks.SUBSCRIPTION) instanceof String name
        && letter.property(DeadLetterMarks.CLIENT_ID) instanceof String clientId)) {
      return unknown();
    }
    // The right comes first, so that the answer does not tell which subscriptions exist.
    String topic = Destinations.plainName(DeadLetters.sentTo(letter));
    if (!user.rights().allow(Right.MANAGE, topic)) {
      return forbidden(user, Printable.quote(topic));
    }
    MessageQueue queue = destinations.findDurable(clientId.isEmpty() ? null : clientId, name);
    @Nullable QueueDescription found = queue == null ? null : queue.description();
    // The name may since have been given to a subscription to another topic.
    if (queue == null || found == null || !DestinationPattern.of(found.name()).matches(topic)) {
      return new None(
          "Topic %s no longer has the subscription %s."
              .formatted(Printable.quote(topic), Printable.quote(name)));
    }
    return user.manages(found)
        ? new Existing(queue)
        : forbidden(user, Printable.quote(found.name()));
  }

  private static RetryTarget unknown() {
    return new None(
        "No queue or durable subscription is recorded as the origin, so there is nowhere to return to.");
  }

  private static RetryTarget forbidden(User user, String destination) {
    return new None(user + " lacks the right 'manage' for " + destination + ".");
  }
}
