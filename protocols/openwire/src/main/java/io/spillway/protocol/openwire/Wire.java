package io.spillway.protocol.openwire;

import io.netty.channel.Channel;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.ReplyQueue;
import io.spillway.protocol.StateAccount;

/** One client's socket, with its replies and its parts of the listener's budgets. */
record Wire(
    ClientSocket socket,
    ReplyQueue<Outbound> replies,
    InboundAccount inbound,
    OutboundAccount outbound,
    StateAccount state) {
  static Wire of(Server server, Channel channel) {
    var socket = new ClientSocket(channel);
    ListenerResources resources = server.resources();
    return new Wire(
        socket,
        new ReplyQueue<>(server.threads(), socket),
        new InboundAccount(resources, channel.eventLoop(), server.maxMessageBytes()),
        new OutboundAccount(resources, socket),
        resources.newStateAccount());
  }
}
