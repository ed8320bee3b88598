package io.spillway.protocol.stomp;

import io.spillway.link.AssignedConsumer.Ids;

/**
 * What an ACK or a NACK asks of a consumer.
 *
 * @param rejects whether the messages become dead letters, as after a NACK in ActiveMQ Classic
 */
record Settlement(ServedConsumer consumer, Ids ids, boolean rejects) {
  /** Does it outside any transaction. */
  void apply() {
    consumer.settle(ids, rejects);
  }
}
