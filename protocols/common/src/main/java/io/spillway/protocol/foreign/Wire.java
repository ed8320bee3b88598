package io.spillway.protocol.foreign;

import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.ReplyQueue;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.StateAccount;

/** One client's socket, with its replies and its parts of the listener's budgets. */
public record Wire<F>(
    Host host,
    ServedSocket<F> socket,
    ReplyQueue<F> replies,
    InboundAccount inbound,
    OutboundAccount outbound,
    StateAccount state) {
  public static <F> Wire<F> of(Host host, ServedSocket<F> socket) {
    ListenerResources resources = host.resources();
    return new Wire<>(
        host,
        socket,
        new ReplyQueue<>(host.threads(), socket),
        new InboundAccount(resources, socket.loop(), host.maxMessageBytes()),
        new OutboundAccount(resources, socket),
        resources.newStateAccount());
  }
}
