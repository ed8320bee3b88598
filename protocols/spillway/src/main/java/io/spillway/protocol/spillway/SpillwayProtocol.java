package io.spillway.protocol.spillway;

import io.netty.channel.Channel;
import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ConnectionRegistry;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.ServedProtocol;
import java.util.UUID;

/** Serves Spillway's own protocol, and knows its connections by the names that clients use. */
public final class SpillwayProtocol implements ServedProtocol {
  private final HostBroker broker;
  private final ListenerResources resources;
  private final BrokerThreads threads;
  private final ConnectionRegistry<UUID, ServedConnection> registry = new ConnectionRegistry<>();
  private final ServedAdmin.Slots adminSlots = new ServedAdmin.Slots();

  public SpillwayProtocol(HostBroker broker, ListenerResources resources, BrokerThreads threads) {
    this.broker = broker;
    this.resources = resources;
    this.threads = threads;
  }

  @Override
  public Client serve(Channel channel, Arrival arrival) {
    var socket = new ClientSocket(channel);
    var inbound =
        new InboundAccount(resources, channel.eventLoop(), broker.settings().maxInlineSize());
    var outbound = new OutboundAccount(resources, socket);
    var admin = new ServedAdmin(threads, adminSlots, socket, outbound);
    var connection =
        new ServedConnection(
            broker, resources, threads, registry, socket, inbound, outbound, admin);
    channel
        .pipeline()
        .addLast(
            new ConnectionHandler(
                resources.settings(), socket, inbound, outbound, connection, arrival));
    return connection;
  }
}
