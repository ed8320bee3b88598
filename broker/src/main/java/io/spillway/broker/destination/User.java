package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.config.VirtualTopics;
import io.spillway.message.Address;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who is behind a connection, and the checks of what they may do.
 *
 * @param name null if anonymous
 * @param virtualTopics the broker's, since a queue that a topic feeds needs the topic's rights too
 */
public record User(@Nullable String name, Rights rights, VirtualTopics virtualTopics) {
  /** Fails unless the user has a right to a destination, or to all that a wildcard matches. */
  public void require(Right right, Address address) {
    if (rights.equals(Rights.ALL)) {
      return;
    }
    if (address.isTemporary()) {
      require(right, Rights.TEMPORARY);
    } else if (address.isQueue()) {
      String queue = QueueName.parse(address.name()).name();
      require(right, queue);
      // Such a queue is a subscription, and must not be a way round the topic's rights.
      Address topic = virtualTopics.topicOf(queue);
      if (topic != null && right == Right.CONSUME) {
        require(right, topic.name());
      }
    } else {
      require(right, address.name());
    }
  }

  public void require(Right right, String destination) {
    if (!rights.allow(right, destination)) {
      throw BrokerErrors.security(
          this + " lacks the right '" + right + "' for " + Printable.quote(destination) + ".");
    }
  }

  /** Tells whether the user has a right to one destination, or to all that a wildcard matches. */
  public boolean may(Right right, Address address) {
    if (address.kind() != Address.Kind.QUEUE || right == Right.SEND) {
      return rights.allow(right, address.isTemporary() ? Rights.TEMPORARY : address.name());
    }
    return right == Right.CONSUME
        ? mayConsume(address.name())
        : manages(QueueDescription.of(QueueInfo.Kind.QUEUE, address.name()));
  }

  boolean mayConsume(String queue) {
    Address topic = virtualTopics.topicOf(queue);
    return rights.allow(Right.CONSUME, queue)
        && (topic == null || rights.allow(Right.CONSUME, topic.name()));
  }

  public boolean manages(QueueDescription queue) {
    if (queue.kind() == QueueInfo.Kind.TEMPORARY) {
      return rights.allow(Right.MANAGE, Rights.TEMPORARY);
    }
    return rights.allow(Right.MANAGE, queue.name())
        && (queue.kind() != QueueInfo.Kind.QUEUE || forbiddenTopicOf(queue.name()) == null);
  }

  /** Fails unless the user manages a named queue. */
  public void requireToManage(String queue) {
    require(Right.MANAGE, queue);
    Address topic = forbiddenTopicOf(queue);
    if (topic != null) {
      require(Right.MANAGE, topic.name());
    }
  }

  /** Returns the virtual topic that feeds a queue, if the user may not read that topic. */
  private @Nullable Address forbiddenTopicOf(String queue) {
    Address topic = virtualTopics.topicOf(queue);
    if (topic == null || rights.allow(Right.MANAGE, topic.name())) {
      return null;
    }
    return rights.allow(Right.CONSUME, topic.name()) ? null : topic;
  }

  /** Tells whether something is this user's own, or at a destination that the user manages. */
  public boolean mayUse(@Nullable String owner, String destination) {
    return Objects.equals(owner, name) || rights.allow(Right.MANAGE, destination);
  }

  @Override
  public String toString() {
    return name == null ? "An anonymous client" : "User " + Printable.quote(name);
  }
}
