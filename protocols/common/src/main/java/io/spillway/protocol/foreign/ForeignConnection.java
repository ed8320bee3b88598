package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostLink;
import io.spillway.link.Identity;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.SessionExecutor;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One client's socket, from its login to its end. Requests come from the event loop, and are
 * handled in order on one executor.
 *
 * @param <F> the frames that the client is sent
 * @param <C> what serves the client once it has logged in
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each chain of futures ends in a task.
public abstract class ForeignConnection<F, C extends ForeignClient>
    implements ServedProtocol.Client {
  /** How long to wait for another connection to end. */
  private static final long END_SECONDS = 30;

  private final Host host;
  private final Wire<F> wire;
  private final ServedSocket<F> socket;
  private final boolean overLimit;
  private final SessionExecutor executor;
  private final WaitingLines lines;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile @Nullable C client;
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

  /** A client that is over {@code maxConnections} has its login refused. */
  @SuppressWarnings("this-escape") // The executor runs nothing until a request has arrived.
  protected ForeignConnection(Wire<F> wire, boolean overLimit) {
    this.host = wire.host();
    this.wire = wire;
    this.socket = wire.socket();
    this.overLimit = overLimit;
    this.executor = new SessionExecutor(host.threads(), this::endTurn, this::fail);
    this.lines = new WaitingLines(executor, this::fail);
  }

  protected final Wire<F> wire() {
    return wire;
  }

  /** Returns null unless the client is logged in. */
  protected final @Nullable C client() {
    return client;
  }

  // Requests, which the event loop adds

  /** Adds a request's work, for the next {@link #start}. */
  protected final void add(InboundRequest request, boolean mayWaitForSync, Runnable step) {
    Runnable task = taskOf(request, step);
    executor.add(mayWaitForSync ? new Control(task) : task);
  }

  /** Starts on the requests that have been added. */
  public final void start() {
    executor.start();
  }

  private Runnable taskOf(InboundRequest request, Runnable step) {
    return () -> {
      if (failed) {
        request.releaseNow();
      } else {
        request.attempt(step);
      }
    };
  }

  private void endTurn() {
    C current = client;
    try {
      if (current != null) {
        current.context().accepted().flush();
      }
      afterTurn();
    } finally {
      wire.replies().flush();
    }
  }

  /** Runs whenever the executor gives up its thread, before the replies are handed on. */
  protected void afterTurn() {}

  /** Closes the socket, and skips the requests that have yet to be handled. */
  protected final void fail(Throwable cause) {
    failed = true;
    lines.fail();
    socket.fail(cause);
  }

  // Logging in and out

  /** Returns the user, or empty for an anonymous client that is let in. */
  protected final CompletableFuture<Optional<Identity>> authenticate(Credentials credentials) {
    if (overLimit) {
      String why = Listener.tooManyConnections(host.resources().settings());
      return CompletableFuture.failedFuture(new BrokerException(Reason.NO_ROOM, why));
    }
    return credentials.check(host.broker(), host.threads(), socket.address());
  }

  /**
   * Opens the broker's connection, and makes the {@link #client}. The executor must wait for the
   * outcome, as in a {@link Pending}.
   */
  protected final CompletableFuture<Void> connect(
      @Nullable Identity user, @Nullable String clientId, Function<ClientContext<F>, C> serve) {
    String id = clientId == null || clientId.isEmpty() ? null : clientId;
    return awaitClientId(id)
        .thenRunAsync(() -> open(user, id, serve), host.threads().pool(Pool.CONTROL));
  }

  /** A client that has been started afresh need not wait for its dead predecessor to reconnect. */
  protected final CompletableFuture<Void> awaitClientId(@Nullable String clientId) {
    ForeignConnection<?, ?> predecessor =
        clientId == null ? null : host.closingByClientId().get(clientId);
    if (predecessor == null) {
      return CompletableFuture.completedFuture(null);
    }
    predecessor.socket.grace().stopWaiting();
    return predecessor.awaitEnd();
  }

  private void open(
      @Nullable Identity user, @Nullable String clientId, Function<ClientContext<F>, C> serve) {
    HostLink link =
        host.broker()
            .connectRemote(
                user, host.protocol(), socket.address(), this::evict, this::onBrokerClosing);
    try {
      if (clientId != null) {
        link.claimClientId(clientId);
      }
      link.setStarted(true); // The client does not say, and takes messages either way.
      client = serve.apply(new ClientContext<>(wire, executor, lines, link, user, clientId));
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
  }

  /** Closes the broker's connection as the client asks, once no request waits, and then answers. */
  protected final void logOut(InboundRequest request, Runnable answer) {
    C closing = client;
    Runnable close =
        () -> {
          if (closing != null) {
            close(closing, HostLink::close);
          }
          answer.run();
        };
    lines.whenEmpty(new Control(taskOf(request, close)));
  }

  private void close(C closing, Consumer<HostLink> how) {
    if (closing.equals(client)) {
      client = null;
      try {
        stop(closing);
        closing.context().accepted().flush();
        how.accept(closing.context().link());
      } finally {
        closing.releaseAccounts();
        onLoggedOut(closing);
      }
    }
  }

  /** Learns that the broker's connection has closed. */
  protected void onLoggedOut(C closed) {}

  private static void stop(ForeignClient client) {
    client.context().dispatcher().stop();
    client.stop();
  }

  // Ending

  @Override
  public final void hangUp() {
    socket.hangUp();
  }

  private void evict() {
    socket.grace().excuse();
    socket.drop("an administrator asked");
    awaitEnd().exceptionally(late -> null).join();
  }

  private void onBrokerClosing() {
    hangUp();
    C current = client;
    if (current != null) {
      current
          .context()
          .link()
          .closeLost(); // Before the broker closes it as if the client had asked.
    }
  }

  @Override
  public final CompletableFuture<Void> ended() {
    return ended;
  }

  /** Returns what completes with the end, and fails if that takes too long. */
  public final CompletableFuture<Void> awaitEnd() {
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
   * Handles the requests that have arrived, without waiting for room, and then closes the broker's
   * connection. Called on the event loop, once the socket has closed.
   *
   * @param announced whether the client had said that it would go, so that the log need not
   */
  public final void end(boolean announced, boolean inFrame) {
    C known = client;
    String clientId = known == null ? null : known.clientId();
    if (clientId != null) {
      host.closingByClientId().put(clientId, this);
    }
    socket.noteClosed(announced || known == null, inFrame);
    executor.execute(
        () -> {
          C current = client;
          try {
            if (current != null) {
              stop(current);
            }
          } finally {
            lines.whenEmpty(() -> closeOnceJudged(clientId));
          }
        });
  }

  private void closeOnceJudged(@Nullable String clientId) {
    C current = client;
    socket
        .grace()
        .isDead(current != null && current.mayResumeWithDeliveries())
        .thenAccept(dead -> executor.execute(new Control(() -> closeLost(clientId, dead))));
  }

  private void closeLost(@Nullable String clientId, boolean dead) {
    C current = client;
    try {
      if (current != null) {
        close(current, dead ? HostLink::closeDead : HostLink::closeLost);
      }
    } finally {
      if (clientId != null) {
        host.closingByClientId().remove(clientId, this);
      }
      ended.complete(null);
    }
  }
}
