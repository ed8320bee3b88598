package io.spillway.protocol.openwire;

import io.spillway.protocol.foreign.ClientContext;
import org.apache.activemq.command.ConnectionInfo;

/** What the parts that serve one logged-in client share. */
final class Login extends ClientContext<Outbound> {
  private final Server server;
  private final ConnectionInfo info;

  Login(ClientContext<Outbound> context, Server server, ConnectionInfo info) {
    super(context);
    this.server = server;
    this.info = info;
  }

  Server server() {
    return server;
  }

  ConnectionInfo info() {
    return info;
  }

  /** Returns the client's own name for the connection, which lasts across its reconnects. */
  String id() {
    return info.getConnectionId().getValue();
  }

  /** Tells whether the client reconnects by itself, and then repeats what may have been lost. */
  boolean usesFailover() {
    return info.isFaultTolerant();
  }
}
