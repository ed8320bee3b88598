package io.spillway.broker.queue;

import org.jspecify.annotations.Nullable;

/**
 * A consumer's hold on its message groups. It outlasts the consumer until the last message taken
 * under it is settled, or a rollback could put a group's messages out of order.
 */
public final class GroupOwner {
  final long sessionId;

  /** Null once it has closed. */
  @Nullable QueueConsumer consumer;

  int unsettled;

  /** Whether another consumer's cursor has passed over a message because this one owns it. */
  boolean passedOver;

  GroupOwner(long sessionId, QueueConsumer consumer) {
    this.sessionId = sessionId;
    this.consumer = consumer;
  }

  boolean hasLetGo() {
    return consumer == null && unsettled == 0;
  }
}
