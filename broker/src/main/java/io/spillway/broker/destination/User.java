package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.config.VirtualTopics;
import io.spillway.link.Identity;
import io.spillway.message.Address;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who is behind a connection, and the checks of what they may do.
 *
 * @param identity null if anonymous
 * @param address the client's, as HOST:PORT; empty in this JVM
 * @param liveRights follows each reload, so no answer of it may be kept
 * @param virtualTopics the broker's, since a queue that a topic feeds needs the topic's rights too
 * @param audit gets each refusal; null if the caller records those itself
 */
public record User(
    @Nullable Identity identity,
    String address,
    Supplier<Rights> liveRights,
    VirtualTopics virtualTopics,
    @Nullable Audit audit) {
  /** Returns a user for the broker's own work, who has every right. */
  public static User trusted(@Nullable String name, VirtualTopics virtualTopics) {
    Identity identity = name == null ? null : Identity.named(name);
    return new User(identity, "", () -> Rights.ALL, virtualTopics, null);
  }

  /** Returns null for an anonymous client. */
  public @Nullable String name() {
    return identity == null ? null : identity.name();
  }

  public Rights rights() {
    return liveRights.get();
  }

  public Actor actor() {
    return new Actor(name(), address);
  }

  /** Tells whether a reload has withdrawn what let this user in. */
  public boolean isRevoked() {
    return rights().equals(Rights.REVOKED);
  }

  /** Fails unless the user has a right to a destination, or to all that a wildcard matches. */
  public void require(Right right, Address address) {
    if (rights().equals(Rights.ALL)) {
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
    if (!rights().allow(right, destination)) {
      String why =
          this + " lacks the right " + right.quoted() + " for " + Printable.quote(destination);
      throw BrokerErrors.security(noteRefusal(right.toString(), destination, why + "."));
    }
  }

  /** Records a refusal in the audit log, and returns its reason. */
  public String noteRefusal(String action, String target, String reason) {
    if (audit != null) {
      audit.record(actor(), action, target, Audit.Result.REFUSED, reason);
    }
    return reason;
  }

  /** Records in the audit log that the user has destroyed something. */
  void noteChange(String action, String target) {
    if (audit != null) {
      audit.recordChange(actor(), action, target, Audit.Result.DONE, "");
    }
  }

  /** Tells whether the user has a right to one destination, or to all that a wildcard matches. */
  public boolean may(Right right, Address address) {
    if (address.kind() != Address.Kind.QUEUE || right == Right.SEND) {
      return rights().allow(right, address.isTemporary() ? Rights.TEMPORARY : address.name());
    }
    return right == Right.CONSUME
        ? mayConsume(address.name())
        : manages(QueueDescription.of(QueueInfo.Kind.QUEUE, address.name()));
  }

  boolean mayConsume(String queue) {
    Address topic = virtualTopics.topicOf(queue);
    return rights().allow(Right.CONSUME, queue)
        && (topic == null || rights().allow(Right.CONSUME, topic.name()));
  }

  /** Tells whether the user may see a queue's figures, which says nothing of its messages. */
  public boolean views(QueueDescription queue) {
    boolean temporary = queue.kind() == QueueInfo.Kind.TEMPORARY;
    return rights().allow(Right.VIEW, temporary ? Rights.TEMPORARY : queue.name());
  }

  public boolean manages(QueueDescription queue) {
    if (queue.kind() == QueueInfo.Kind.TEMPORARY) {
      return rights().allow(Right.MANAGE, Rights.TEMPORARY);
    }
    return rights().allow(Right.MANAGE, queue.name())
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
    if (topic == null || rights().allow(Right.MANAGE, topic.name())) {
      return null;
    }
    return rights().allow(Right.CONSUME, topic.name()) ? null : topic;
  }

  /** Tells whether something is this user's own, or at a destination that the user manages. */
  public boolean mayUse(@Nullable String owner, String destination) {
    return Objects.equals(owner, name()) || rights().allow(Right.MANAGE, destination);
  }

  @Override
  public String toString() {
    String name = name();
    return name == null ? "An anonymous client" : "User " + Printable.quote(name);
  }
}
