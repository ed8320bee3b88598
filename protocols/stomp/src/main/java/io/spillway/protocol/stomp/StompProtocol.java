package io.spillway.protocol.stomp;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.config.ListenerSettings;
import io.spillway.config.WireProtocol;
import io.spillway.link.HostBroker;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.RefusalLog;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.foreign.Host;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.websocket.Handshake;
import io.spillway.protocol.stomp.websocket.OriginCheck;

/** Serves STOMP, over a plain socket or a WebSocket. */
public final class StompProtocol implements ServedProtocol {
  private final Host host;
  private final GatheringRoom room;
  private final OriginCheck origins;
  private final RefusalLog refusals = new RefusalLog();

  public StompProtocol(HostBroker broker, ListenerResources resources, BrokerThreads threads) {
    ListenerSettings settings = resources.settings();
    this.host = new Host(WireProtocol.STOMP, broker, resources, threads);
    this.room = new GatheringRoom(settings.networkMemory(), host.maxMessageBytes());
    this.origins = new OriginCheck(settings.webSocketOrigins(), settings.httpHostNames());
  }

  @Override
  public Client serve(Channel channel, Arrival arrival) {
    // A client may ask for no heartbeats, and its host may then vanish unnoticed.
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    var socket = new ClientSocket(channel, arrival.webSocket());
    Wire<ServerFrame> wire = Wire.of(host, socket);
    var connection = new ServedConnection(wire, socket, arrival.overLimit());
    if (arrival.webSocket()) {
      Handshake.addTo(channel.pipeline(), origins, outcomeFor(socket));
    }
    channel
        .pipeline()
        .addLast(new FrameHandler(wire, socket, connection, room, arrival.untilLogin()));
    return connection;
  }

  private Handshake.Outcome outcomeFor(ClientSocket socket) {
    return new Handshake.Outcome() {
      @Override
      public void opened() {
        socket.openWebSocket();
      }

      @Override
      public void refused(HttpResponseStatus status, String why) {
        refusals.note(status, socket.address(), why);
        socket.hangUp();
      }
    };
  }
}
