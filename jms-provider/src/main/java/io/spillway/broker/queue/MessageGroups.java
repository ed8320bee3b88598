package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.message.EncodedMessage;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Which consumer gets each {@code JMSXGroupID} of one queue. */
final class MessageGroups {
  /** Past this, the group that has gone longest without a delivery is forgotten. */
  private static final int MAX_GROUPS = 32_768;

  private static final int MAX_ID_LENGTH = 64;

  private final Map<String, GroupOwner> owners = new LinkedHashMap<>();

  boolean isEmpty() {
    return owners.isEmpty();
  }

  /** Returns whoever has the message's group, if it has one and anybody does. */
  @Nullable GroupOwner ownerOf(EncodedMessage message) {
    return owners.isEmpty() ? null : ownerOf(message.groupId());
  }

  @Nullable GroupOwner ownerOf(@Nullable String group) {
    GroupOwner owner = group == null ? null : owners.get(shortened(group));
    return owner == null || owner.hasLetGo() ? null : owner;
  }

  /** Tells whether a consumer may have a message, and notes it if it has to pass over it. */
  boolean allow(QueueConsumer consumer, EncodedMessage message) {
    GroupOwner owner = ownerOf(message);
    if (owner == null
        || owner.equals(consumer.owner)
        || (owner.consumer == null && owner.sessionId == consumer.owner.sessionId)) {
      return true;
    }
    owner.passedOver = true;
    return false;
  }

  /** Gives a message's group to its taker, and tells whether that freed a group others wait for. */
  boolean assign(QueueConsumer consumer, String group, EncodedMessage message) {
    GroupOwner previous = owners.remove(shortened(group));
    consumer.owner.passedOver |= previous != null && previous.passedOver;
    if (closesGroup(message)) {
      return consumer.owner.passedOver;
    }
    owners.put(shortened(group), consumer.owner);
    return owners.size() > MAX_GROUPS
        && requireNonNull(owners.remove(owners.keySet().iterator().next())).passedOver;
  }

  static boolean closesGroup(EncodedMessage message) {
    return message.property("JMSXGroupSeq") instanceof Number number && number.longValue() < 0;
  }

  /** Two long ids that collide merely share a consumer. */
  private static String shortened(String group) {
    return group.length() <= MAX_ID_LENGTH
        ? group
        : group.substring(0, MAX_ID_LENGTH) + group.hashCode();
  }
}
