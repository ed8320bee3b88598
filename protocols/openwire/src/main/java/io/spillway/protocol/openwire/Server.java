package io.spillway.protocol.openwire;

import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ByteBudget;
import io.spillway.protocol.ConnectionRegistry;
import io.spillway.protocol.ListenerResources;

/**
 * What all OpenWire connections share.
 *
 * @param registry finds connections by the ids that their clients give them
 * @param inflation the heap for large bodies that have been sent compressed
 */
record Server(
    HostBroker broker,
    ListenerResources resources,
    BrokerThreads threads,
    ConnectionRegistry<String, ServedConnection> registry,
    UnusedConnections unused,
    ByteBudget inflation) {
  /** Returns the most that a message may take in the heap. */
  int maxMessageBytes() {
    return broker.settings().maxInlineSize();
  }
}
