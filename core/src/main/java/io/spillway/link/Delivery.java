package io.spillway.link;

import io.spillway.message.EncodedMessage;

/**
 * A message handed to a session.
 *
 * @param queueId with {@code key}, names the message to the broker
 * @param deliveryCount 1 the first time; 2 or more if it was, or may have been, delivered before
 */
public record Delivery(long queueId, long key, EncodedMessage message, int deliveryCount) {
  public boolean redelivered() {
    return deliveryCount > 1;
  }
}
