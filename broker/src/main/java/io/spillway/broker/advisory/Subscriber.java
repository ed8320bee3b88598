package io.spillway.broker.advisory;

import io.spillway.broker.destination.AdvisorySubscription;
import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One subscription to advisories: which it wants, and which its user may see. The right to consume
 * its topic only opens it. No advisory tells more than the user could learn in another way.
 */
final class Subscriber {
  private final AdvisorySubscription subscription;
  private final DestinationPattern pattern;
  private final Client client;
  private final User user;

  Subscriber(AdvisorySubscription subscription) {
    this.subscription = subscription;
    this.pattern = DestinationPattern.of(subscription.topic());
    this.client = subscription.client();
    this.user = client.user();
  }

  MessageQueue queue() {
    return subscription.queue();
  }

  boolean wantsFailures() {
    return pattern.overlaps(DestinationPattern.of(AdvisoryTopics.EXPIRED + ">"))
        || pattern.overlaps(DestinationPattern.of(AdvisoryTopics.DEAD_LETTERS + ">"));
  }

  /** Tells whether it wants a topic, whose name may end in a consumer's wildcard. */
  boolean wants(String topic) {
    if (!Address.isValidName(topic)
        || subscription.except().stream().anyMatch(other -> other.matches(topic))) {
      return false;
    }
    return pattern.matches(topic)
        || (DestinationPattern.isWildcard(topic) && pattern.overlaps(DestinationPattern.of(topic)));
  }

  boolean selects(EncodedMessage advisory) {
    return subscription.selector() == null || subscription.selector().matches(advisory, 1);
  }

  /** Returns the one destination that it watches for endpoints like this; null if it has many. */
  @Nullable Address watchedFor(Subject.Endpoint endpoint) {
    String prefix = AdvisoryTopics.prefixOf(endpoint);
    String topic = subscription.topic();
    return topic.startsWith(prefix) && !DestinationPattern.isWildcard(topic)
        ? new Address(endpoint.destination().kind(), topic.substring(prefix.length()))
        : null;
  }

  boolean maySee(Subject.Connection connection) {
    return isOwn(connection.client()) || user.rights().allow(Right.MANAGE, Rights.EVERYTHING);
  }

  boolean maySee(Subject.Destination destination) {
    return destination.ownerId() == client.connectionId() || hasAnyRight(destination.address());
  }

  boolean maySee(Subject.Endpoint endpoint, Address destination) {
    return isOwn(endpoint.client()) || hasAnyRight(destination);
  }

  /** Tells whether it may know whose an endpoint is, and what that selects. */
  boolean maySeeOwnerOf(Subject.Endpoint endpoint) {
    return isOwn(endpoint.client()) || user.may(Right.MANAGE, endpoint.destination());
  }

  /** Only its own connection reads a temporary destination, whatever the right to consume says. */
  boolean maySeeMessagesOf(Address source) {
    return source.isTemporary()
        ? user.may(Right.MANAGE, source)
        : user.may(Right.CONSUME, source) || user.may(Right.MANAGE, source);
  }

  private boolean hasAnyRight(Address destination) {
    return user.may(Right.SEND, destination)
        || user.may(Right.CONSUME, destination)
        || user.may(Right.MANAGE, destination);
  }

  /** Anonymous clients have nothing in common. */
  private boolean isOwn(Client other) {
    return other.connectionId() == client.connectionId()
        || (user.name() != null && Objects.equals(user.name(), other.user().name()));
  }
}
