package io.spillway.protocol.openwire;

import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostLink;
import io.spillway.link.Identity;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.SessionExecutor;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.codec.Refusal;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.transaction.xa.XAException;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionControl;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.FlushCommand;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.ShutdownInfo;
import org.jspecify.annotations.Nullable;

/**
 * One client's socket, from its login to its end. Commands come from the event loop, and are
 * handled in order on one executor. A pooled client may log out, and in again as another user.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each chain of futures ends in a task.
final class ServedConnection implements ServedProtocol.Client {
  /** How long to wait for another connection to end. */
  private static final long END_SECONDS = 30;

  private final Server server;
  private final Wire wire;
  private final ClientSocket socket;
  private final boolean overLimit;
  private final SessionExecutor executor;
  private final WaitingLines lines;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private Runnable onAuthenticated = () -> {};
  private volatile @Nullable ServedClient client;

  /** Whom it has logged in as, or is about to. Empty for an anonymous client. */
  private volatile @Nullable Identity user;

  private boolean failed;

  /** A task that may wait for a sync of its own. */
  private record Control(Runnable task) implements SessionExecutor.Task {
    @Override
    public boolean isControl() {
      return true;
    }

    @Override
    public void run() {
      task.run();
    }
  }

  ServedConnection(Server server, Wire wire, boolean overLimit) {
    this.server = server;
    this.wire = wire;
    this.socket = wire.socket();
    this.overLimit = overLimit;
    this.executor = new SessionExecutor(server.threads(), this::afterTurn, this::fail);
    this.lines = new WaitingLines(executor, this::fail);
  }

  /** Sets what is run, on any thread, once the client has proved who it is. */
  void whenAuthenticated(Runnable action) {
    onAuthenticated = action;
  }

  // Commands, which the event loop adds

  void accept(Request request, Command command) {
    Runnable task = taskOf(request, () -> handle(request, command));
    executor.add(ServedClient.mayWaitForSync(command) ? new Control(task) : task);
  }

  /** Takes a command that could not be read. */
  void refuse(Request request, Refusal refusal) {
    executor.add(
        taskOf(
            request,
            () -> {
              if (client != null && refusal.head() != null) {
                client.refuseMessage(request, refusal.head(), refusal.failure());
              } else {
                request.refuse(refusal.failure());
              }
            }));
  }

  /** Starts on the commands that have been added. */
  void start() {
    executor.start();
  }

  private Runnable taskOf(Request request, Request.Step step) {
    return () -> {
      if (failed) {
        request.releaseNow();
      } else {
        request.attempt(step);
      }
    };
  }

  private void handle(Request request, Command command) throws XAException {
    ServedClient current = client;
    if (command instanceof ShutdownInfo) {
      request.answer();
      socket.hangUp();
    } else if (command instanceof RemoveInfo removal && removal.isConnectionRemove()) {
      logOut(request, removal);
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

  private void afterTurn() {
    ServedClient current = client;
    try {
      if (current != null) {
        current.flushAcknowledgements();
      }
    } finally {
      wire.replies().flush();
    }
  }

  private void fail(Throwable cause) {
    failed = true;
    lines.fail();
    socket.fail(cause);
  }

  // Logging in and out

  /** Takes a login on the event loop. Later commands wait for its outcome. */
  void logIn(Request request, ConnectionInfo info, @Nullable String certifiedName) {
    String name =
        info.getUserName() == null || info.getUserName().isEmpty() ? null : info.getUserName();
    var credentials = new Credentials(name, info.getPassword(), certifiedName);
    info.setPassword(null);
    var login = new Pending<Void>(() -> admit(info, credentials));
    executor.add(
        taskOf(
            request,
            () -> {
              try {
                login.get();
                onAuthenticated.run();
                request.answer();
              } catch (BrokerException e) {
                refuseLogin(request, info, credentials, e);
              }
            }));
  }

  private CompletableFuture<Void> admit(ConnectionInfo info, Credentials credentials) {
    if (overLimit) {
      String why = Listener.tooManyConnections(server.resources().settings());
      throw new BrokerException(Reason.NO_ROOM, why);
    }
    return credentials
        .check(server.broker(), server.threads(), socket.address())
        .thenCompose(
            known -> {
              ServedClient current = client;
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
    ServedConnection earlier = server.registry().register(idOf(info), this);
    if (earlier != null) {
      if (!Identity.isSameUser(earlier.user, user)) {
        throw new BrokerException(Reason.SECURITY, "That connection is another user's.");
      }
      earlier.hangUp();
      return earlier.awaitEnd().thenCompose(gone -> replaceEarlier(info));
    }
    return awaitClientId(info.getClientId())
        .thenRunAsync(() -> connect(info), server.threads().pool(Pool.CONTROL))
        .whenComplete(
            (nothing, thrown) -> {
              if (thrown != null) {
                server.registry().remove(idOf(info), null, this);
              }
            });
  }

  /** A client that has been started afresh need not wait for its dead predecessor to reconnect. */
  private CompletableFuture<Void> awaitClientId(@Nullable String clientId) {
    ServedConnection predecessor =
        clientId == null ? null : server.registry().closingWith(clientId);
    if (predecessor == null) {
      return CompletableFuture.completedFuture(null);
    }
    predecessor.socket.grace().stopWaiting();
    return predecessor.awaitEnd();
  }

  private void connect(ConnectionInfo info) {
    HostLink link =
        server
            .broker()
            .connectRemote(
                user, WireProtocol.OPENWIRE, socket.address(), this::evict, this::onBrokerClosing);
    try {
      if (info.getClientId() != null && !info.getClientId().isEmpty()) {
        link.claimClientId(info.getClientId());
      }
      link.setStarted(true); // The client does not say, and takes messages either way.
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
    client = new ServedClient(new Login(server, wire, executor, lines, link, info, user));
  }

  private void refuseLogin(
      Request request, ConnectionInfo info, Credentials credentials, BrokerException refusal) {
    request.refuse(Failure.of(refusal));
    // An application may try another client id. A failover client hears no answer to its replay.
    if (refusal.reason() == Reason.INVALID_CLIENT_ID && !info.isFailoverReconnect()) {
      onAuthenticated.run();
    } else {
      wire.replies().afterEarlier(() -> socket.drop(refusal, credentials.describe(refusal)));
    }
  }

  private void logOut(Request request, RemoveInfo removal) {
    ServedClient current = client;
    if (current == null) {
      request.answer();
      return;
    }
    current.closeConsumers(removal.getLastDeliveredSequenceId());
    Request.Step close =
        () -> {
          close(current, HostLink::close);
          request.answer();
        };
    lines.whenEmpty(new Control(taskOf(request, close)));
  }

  private void close(ServedClient closing, Consumer<HostLink> how) {
    if (closing.equals(client)) {
      client = null;
      try {
        closing.close(how);
      } finally {
        server.registry().remove(closing.id(), closing.clientId(), this);
      }
    }
  }

  // Ending

  @Override
  public void hangUp() {
    socket.hangUp();
  }

  private void evict() {
    socket.grace().excuse();
    socket.drop("an administrator asked");
    awaitEnd().exceptionally(late -> null).join();
  }

  private void onBrokerClosing() {
    hangUp();
    ServedClient current = client;
    if (current != null) {
      current.link().closeLost(); // Before the broker closes it as if the client had asked.
    }
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  private CompletableFuture<Void> awaitEnd() {
    return ended
        .copy()
        .completeOnTimeout(null, END_SECONDS, TimeUnit.SECONDS)
        .thenRun(
            () -> {
              if (!ended.isDone()) {
                throw new BrokerException(
                    Reason.UNAVAILABLE, "The connection's last link is still being closed.");
              }
            });
  }

  /**
   * Handles the commands that have arrived, without waiting for room, and then closes the broker's
   * connection. Called on the event loop, once the socket has closed.
   */
  void end(boolean inFrame) {
    ServedClient known = client;
    socket.noteClosed(known == null, inFrame);
    if (known != null && known.clientId() != null) {
      server.registry().noteClosing(known.clientId(), this);
    }
    executor.execute(
        () -> {
          ServedClient current = client;
          try {
            if (current != null) {
              current.stop();
            }
          } finally {
            lines.whenEmpty(() -> closeOnceJudged(known));
          }
        });
  }

  private void closeOnceJudged(@Nullable ServedClient known) {
    ServedClient current = client;
    socket
        .grace()
        .isDead(current != null && current.mayResumeWithDeliveries())
        .thenAccept(dead -> executor.execute(new Control(() -> closeLost(known, dead))));
  }

  private void closeLost(@Nullable ServedClient known, boolean dead) {
    ServedClient current = client;
    try {
      if (current != null) {
        close(current, dead ? HostLink::closeDead : HostLink::closeLost);
      }
    } finally {
      if (known != null) {
        server.registry().remove(known.id(), known.clientId(), this);
      }
      ended.complete(null);
    }
  }
}
