package io.spillway.broker.advisory;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.link.BrokerException;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The producers of one session that advisories report. Safe for several threads. */
public final class SessionProducers {
  private final Advisories advisories;
  private final long sessionId;
  private final Map<Long, List<Advisories.Listing>> byNumber = new HashMap<>();
  private boolean closed;

  public SessionProducers(Advisories advisories, long sessionId) {
    this.advisories = advisories;
    this.sessionId = sessionId;
  }

  /** Lists a producer under each member of its destination, if the session has room for it. */
  public synchronized void add(long number, Client client, Address destination, SendRoutes routes) {
    if (closed
        || byNumber.size() >= SessionLink.MAX_NOTED_PRODUCERS
        || byNumber.containsKey(number)) {
      return;
    }
    List<Advisories.Listing> listings = new ArrayList<>(1);
    try {
      for (Address member : routes.checkSend(destination, client)) {
        advisories.producerOpened(client, sessionId, member).ifPresent(listings::add);
      }
    } catch (BrokerException refused) {
      return; // Its sends will say why.
    }
    if (!listings.isEmpty()) {
      byNumber.put(number, listings);
    }
  }

  public synchronized void remove(long number) {
    List<Advisories.Listing> listings = byNumber.remove(number);
    if (listings != null) {
      listings.forEach(Advisories.Listing::close);
    }
  }

  public synchronized void close() {
    closed = true;
    List.copyOf(byNumber.keySet()).forEach(this::remove);
  }
}
