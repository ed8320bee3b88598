package io.spillway.broker.destination;

import io.spillway.message.Address;
import java.util.List;

/** Hears of what advisories report, under the lock of {@link Destinations}. It must not wait. */
public interface DestinationObserver {
  void temporaryCreated(Address address, Client owner);

  void temporaryDeleted(Address address);

  /** Hears of a consumer, with the queues, topics and wildcards that its destination stands for. */
  void consumerOpened(Attachment attachment, List<Address> sources, Attachments.Request request);

  void consumerClosed(Attachment attachment);

  /** Takes a subscription that it alone feeds, until the subscription's queue is deleted. */
  void subscribed(AdvisorySubscription subscription);
}
