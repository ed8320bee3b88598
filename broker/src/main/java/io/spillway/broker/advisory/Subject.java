package io.spillway.broker.advisory;

import io.spillway.broker.destination.Client;
import io.spillway.link.ConsumerSpec;
import io.spillway.message.Address;

/** Something that comes and goes, and that advisories report. */
sealed interface Subject {
  /** Returns a number that no other subject has. */
  long id();

  /** A connection, with where it comes from. */
  record Connection(long id, Client client, String protocol, String address) implements Subject {}

  /** A consumer or a producer. One whose destination is a list is a subject for each member. */
  sealed interface Endpoint extends Subject {
    Client client();

    long sessionId();

    Address destination();
  }

  /** A consumer, whose destination may be a wildcard. */
  record Consumer(long id, Client client, long sessionId, Address destination, ConsumerSpec spec)
      implements Endpoint {}

  /** A producer that has a destination of its own. */
  record Producer(long id, Client client, long sessionId, Address destination)
      implements Endpoint {}

  /**
   * A queue, a topic, or a temporary destination.
   *
   * @param ownerId the connection that has created a temporary one, and otherwise 0
   */
  record Destination(long id, Address address, long ownerId) implements Subject {}

  /** A subscription or a declaration, which is reported only as the topic that it brings about. */
  record TopicUse(long id, Address topic) implements Subject {}
}
