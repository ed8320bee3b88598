package io.spillway.protocol.foreign;

import io.spillway.config.WireProtocol;
import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ListenerResources;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What all the connections of one protocol share.
 *
 * @param closingByClientId the connections whose socket has closed, and whose client id the broker
 *     has yet to free
 */
public record Host(
    WireProtocol protocol,
    HostBroker broker,
    ListenerResources resources,
    BrokerThreads threads,
    Map<String, ForeignConnection<?, ?>> closingByClientId) {
  public Host(
      WireProtocol protocol,
      HostBroker broker,
      ListenerResources resources,
      BrokerThreads threads) {
    this(protocol, broker, resources, threads, new ConcurrentHashMap<>());
  }

  /** Returns the most that a message may take in the heap. */
  public int maxMessageBytes() {
    return broker.settings().maxInlineSize();
  }
}
