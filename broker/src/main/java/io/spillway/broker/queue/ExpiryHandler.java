package io.spillway.broker.queue;

import java.util.List;

/** Moves expired messages to their expiry queues. The monitor calls it, with no lock held. */
@FunctionalInterface
public interface ExpiryHandler {
  /**
   * Settles every one of some expired messages, which are in flight, by moving it or by giving it
   * back unseen. Those that are given back are offered again a second later.
   */
  void expire(List<InFlightMessage> messages);
}
