package io.spillway.protocol.openwire;

import io.spillway.link.HostLink;
import io.spillway.link.Identity;
import io.spillway.protocol.StateAccount;
import java.util.concurrent.Executor;
import org.apache.activemq.command.ConnectionInfo;
import org.jspecify.annotations.Nullable;

/**
 * What the parts that serve one logged-in client share.
 *
 * @param executor runs all of the client's work, and owns the state of those parts
 * @param user null for an anonymous client
 */
record Login(
    Server server,
    Wire wire,
    Executor executor,
    WaitingLines lines,
    HostLink link,
    ConnectionInfo info,
    @Nullable Identity user) {
  /** Returns the client's own name for the connection, which lasts across its reconnects. */
  String id() {
    return info.getConnectionId().getValue();
  }

  /** Tells whether the client reconnects by itself, and then repeats what may have been lost. */
  boolean usesFailover() {
    return info.isFaultTolerant();
  }

  StateAccount state() {
    return wire.state();
  }
}
