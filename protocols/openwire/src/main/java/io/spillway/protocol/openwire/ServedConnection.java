package io.spillway.protocol.openwire;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.Identity;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.foreign.ForeignConnection;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.codec.Refusal;
import java.util.concurrent.CompletableFuture;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.ShutdownInfo;
import org.jspecify.annotations.Nullable;

/** One client's socket. A pooled client may log out, and in again as another user. */
final class ServedConnection extends ForeignConnection<Outbound, ServedClient> {
  private final Server server;
  private Runnable onAuthenticated = () -> {};

  /** Whom it has logged in as, or is about to. Null for an anonymous client. */
  private volatile @Nullable Identity user;

  ServedConnection(Server server, Wire<Outbound> wire, boolean overLimit) {
    super(wire, overLimit);
    this.server = server;
  }

  /** Sets what is run, on any thread, once the client has proved who it is. */
  void whenAuthenticated(Runnable action) {
    onAuthenticated = action;
  }

  // Commands, which the event loop adds

  void accept(Request request, Command command) {
    add(
        request,
        ServedClient.mayWaitForSync(command),
        request.orRefuse(() -> handle(request, command)));
  }

  /** Takes a command that could not be read. */
  void refuse(Request request, Refusal refusal) {
    add(
        request,
        false,
        () -> {
          ServedClient current = client();
          if (current != null && refusal.head() != null) {
            current.refuseMessage(request, refusal.head(), refusal.failure());
          } else {
            request.refuse(refusal.failure());
          }
        });
  }

  private void handle(Request request, Command command) throws XAException {
    ServedClient current = client();
    if (command instanceof ShutdownInfo) {
      request.answer();
      hangUp();
    } else if (command instanceof RemoveInfo removal && removal.isConnectionRemove()) {
      remove(request, removal);
    } else if (command instanceof ConnectionControl
        || command instanceof FlushCommand
        || command instanceof Response) {
      request.answer(); // A failover client sends these as it reconnects, and they ask nothing.
    } else if (current != null) {
      current.handle(request, command);
    } else if (command instanceof RemoveInfo) {
      request.answer();
    } else {
      throw new BrokerException(Reason.ILLEGAL_STATE, "The connection has not logged in.");
    }
  }

  // Logging in and out

  /** Takes a login on the event loop. Later commands wait for its outcome. */
  void logIn(Request request, ConnectionInfo info, @Nullable String certifiedName) {
    String name =
        info.getUserName() == null || info.getUserName().isEmpty() ? null : info.getUserName();
    var credentials = new Credentials(name, info.getPassword(), certifiedName);
    info.setPassword(null);
    var login = new Pending<Void>(() -> admit(info, credentials));
    add(
        request,
        false,
        () -> {
          try {
            login.get();
            onAuthenticated.run();
            request.answer();
          } catch (BrokerException e) {
            refuseLogin(request, info, credentials, e);
          }
        });
  }

  private CompletableFuture<Void> admit(ConnectionInfo info, Credentials credentials) {
    return authenticate(credentials)
        .thenCompose(
            known -> {
              ServedClient current = client();
              if (current == null) {
                user = known.orElse(null);
                return replaceEarlier(info);
              }
              if (!current.id().equals(idOf(info))
                  || !Identity.isSameUser(known.orElse(null), user)) {
                throw new BrokerException(Reason.ILLEGAL_STATE, "A socket carries one connection.");
              }
              return CompletableFuture.completedFuture(null);
            });
  }

  private static String idOf(ConnectionInfo info) {
    return info.getConnectionId().getValue();
  }

  /** First ends the link that this one replaces, so that nothing sent on it takes effect later. */
  private CompletableFuture<Void> replaceEarlier(ConnectionInfo info) {
    ServedConnection earlier = server.connections().putIfAbsent(idOf(info), this);
    if (earlier != null) {
      if (!Identity.isSameUser(earlier.user, user)) {
        throw new BrokerException(Reason.SECURITY, "That connection is another user's.");
      }
      earlier.hangUp();
      return earlier.awaitEnd().thenCompose(gone -> replaceEarlier(info));
    }
    return connect(
            user, info.getClientId(), context -> new ServedClient(new Login(context, server, info)))
        .whenComplete(
            (nothing, thrown) -> {
              if (thrown != null) {
                server.connections().remove(idOf(info), this);
              }
            });
  }

  private void refuseLogin(
      Request request, ConnectionInfo info, Credentials credentials, BrokerException refusal) {
    request.refuse(Failure.of(refusal));
    // An application may try another client id. A failover client hears no answer to its replay.
    if (refusal.reason() == Reason.INVALID_CLIENT_ID && !info.isFailoverReconnect()) {
      onAuthenticated.run();
    } else {
      wire()
          .replies()
          .afterEarlier(() -> wire().socket().drop(refusal, credentials.describe(refusal)));
    }
  }

  private void remove(Request request, RemoveInfo removal) {
    ServedClient current = client();
    if (current == null) {
      request.answer();
      return;
    }
    current.closeConsumers(removal.getLastDeliveredSequenceId());
    logOut(request, request::answer);
  }

  @Override
  protected void onLoggedOut(ServedClient closed) {
    server.connections().remove(closed.id(), this);
  }
}
