package io.spillway.link;

import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;

/** Refusals that a remote client can make in the broker's place, in the same words. */
public final class Refusals {
  private Refusals() {}

  public static BrokerException streamTooLong(Address destination, long limit) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "A streamed body for %s is too long (maxStreamSize=%s)."
            .formatted(Printable.quote(destination.name()), Units.formatSize(limit)));
  }

  /** Refuses what is within {@code maxMessageSize}, but would have to be held whole. */
  public static BrokerException tooLargeForHeap(Address destination, long bytes, int limit) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "A message for %s has %d bytes that the broker would have to hold at once, and the limit is %s (an eighth of its heap)."
            .formatted(Printable.quote(destination.name()), bytes, Units.formatSize(limit)));
  }

  public static BrokerException tooLarge(Address destination, EncodedMessage message, int limit) {
    return new BrokerException(
        BrokerException.Reason.NO_ROOM,
        "A message of %d bytes for %s is too large (maxMessageSize=%s)."
            .formatted(
                message.fullSize(), Printable.quote(destination.name()), Units.formatSize(limit)));
  }
}
