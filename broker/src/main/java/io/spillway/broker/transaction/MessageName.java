package io.spillway.broker.transaction;

import io.spillway.broker.queue.Receipt;
import io.spillway.link.Delivery;

/** Names one message in one queue. */
record MessageName(long queueId, long key) {
  static MessageName of(Delivery delivery) {
    return new MessageName(delivery.queueId(), delivery.key());
  }

  static MessageName of(Receipt receipt) {
    return new MessageName(receipt.queue().id(), receipt.key());
  }
}
