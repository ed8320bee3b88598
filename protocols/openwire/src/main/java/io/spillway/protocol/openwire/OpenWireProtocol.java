package io.spillway.protocol.openwire;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.spillway.config.WireProtocol;
import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ByteBudget;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.foreign.Host;
import io.spillway.protocol.foreign.Wire;
import java.util.concurrent.ConcurrentHashMap;

/** Serves OpenWire, the protocol of ActiveMQ Classic's own clients. */
public final class OpenWireProtocol implements ServedProtocol {
  private final Server server;

  public OpenWireProtocol(HostBroker broker, ListenerResources resources, BrokerThreads threads) {
    var inflation = new ByteBudget(resources.settings().networkMemory() / 4);
    var unused = new UnusedConnections(resources.settings().maxConnections());
    var host = new Host(WireProtocol.OPENWIRE, broker, resources, threads);
    this.server = new Server(host, new ConcurrentHashMap<>(), unused, inflation);
  }

  @Override
  public Client serve(Channel channel, Arrival arrival) {
    // A client may ask for no keep-alives, and its host may then vanish unnoticed.
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    var socket = new ClientSocket(channel);
    Wire<Outbound> wire = Wire.of(server.host(), socket);
    var connection = new ServedConnection(server, wire, arrival.overLimit());
    channel
        .pipeline()
        .addLast(
            new CommandHandler(
                server, socket, wire, connection, arrival.untilLogin(), arrival.overLimit()));
    return connection;
  }
}
