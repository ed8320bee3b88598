package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.config.Rights.Right;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue that a topic feeds.
 *
 * @param connectionId of the connection whose own messages a non-durable {@code noLocal} skips
 * @param except the topics that a wildcard leaves to the other members of its consumer's list
 */
record Subscription(
    Definition.Subscription definition,
    boolean durable,
    long connectionId,
    @Nullable Selector selector,
    MessageQueue queue,
    List<DestinationPattern> except) {
  /** The owner of one that has been migrated. Whoever may read its topic may use it. */
  static final String NO_OWNER = "";

  Subscription(
      Definition.Subscription definition,
      boolean durable,
      long connectionId,
      @Nullable Selector selector,
      MessageQueue queue) {
    this(definition, durable, connectionId, selector, queue, List.of());
  }

  boolean isMigrated() {
    return NO_OWNER.equals(definition.owner());
  }

  boolean leavesOut(String topic) {
    return !except.isEmpty() && except.stream().anyMatch(pattern -> pattern.matches(topic));
  }

  /** Fails if it is another user's. */
  void checkOwner(User user) {
    if (isMigrated()) {
      user.require(Right.CONSUME, definition.topic());
    } else if (!user.mayUse(definition.owner(), definition.topic().name())) {
      String name = String.valueOf(definition.name());
      String why = "Subscription " + Printable.quote(name) + " belongs to another user.";
      throw BrokerErrors.security(user.noteRefusal("use-subscription", name, why));
    }
  }

  /** Returns its queue, for a user who may read it. */
  MessageQueue queueFor(User user) {
    checkOwner(user);
    return queue;
  }

  boolean wants(EncodedMessage message, Client sender) {
    boolean local =
        durable
            ? Objects.equals(definition.clientId(), sender.clientId())
            : connectionId == sender.connectionId();
    return !(definition.noLocal() && local) && selects(message);
  }

  boolean selects(EncodedMessage message) {
    return selector == null || selector.matches(message, 1);
  }

  /** The sender of a retained message is not known, and a virtual topic's queue gets none. */
  boolean canBeRetroactive() {
    return !definition.noLocal()
        && requireNonNull(queue.description()).kind() != QueueInfo.Kind.QUEUE;
  }
}
