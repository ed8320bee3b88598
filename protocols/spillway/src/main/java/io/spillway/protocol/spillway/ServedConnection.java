package io.spillway.protocol.spillway;

import static java.util.Objects.requireNonNull;

import io.spillway.config.ListenerSettings;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.HostBroker;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.Identity;
import io.spillway.protocol.BrokerThreads;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.ConnectionRegistry;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.ListenerResources;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.spillway.ClientSocket.RequestHandler;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to the broker, from its login to its end. Frames come from the event
 * loop. A session's frames are handled in order, and the connection's own side by side.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // Each chain of futures ends by reporting its failure.
final class ServedConnection implements ServedProtocol.Client {
  /** Above the sessions of a connection pool, each of which may be completing an XA branch. */
  private static final int MAX_CALLS = 1024;

  /** How long to wait for another connection to end. */
  private static final long END_SECONDS = 30;

  private record Login(UUID token, @Nullable Identity user, HostLink link) {}

  private final HostBroker broker;
  private final BrokerThreads threads;
  private final ConnectionRegistry<UUID, ServedConnection> registry;
  private final ClientSocket socket;
  private final InboundAccount inbound;
  private final OutboundAccount outbound;
  private final StateAccount state;
  private final ServedAdmin admin;
  private final ServedBodies bodies;
  private final ServedTemporaries temporaries;
  private final ListenerSettings settings;
  private final Map<Integer, ServedSession> sessions = new ConcurrentHashMap<>();
  private final Set<ServedSession> unstarted = new LinkedHashSet<>(); // Owned by the event loop.
  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private volatile CompletableFuture<?> loginUnderWay = CompletableFuture.completedFuture(null);
  private volatile @Nullable Login login;
  private volatile @Nullable String clientId;
  private volatile boolean knowsPointers;
  private volatile boolean loginAnswered;
  private volatile boolean ending; // Written by the event loop.

  ServedConnection(
      HostBroker broker,
      ListenerResources resources,
      BrokerThreads threads,
      ConnectionRegistry<UUID, ServedConnection> registry,
      ClientSocket socket,
      InboundAccount inbound,
      OutboundAccount outbound,
      ServedAdmin admin) {
    this.broker = broker;
    this.threads = threads;
    this.registry = registry;
    this.socket = socket;
    this.inbound = inbound;
    this.outbound = outbound;
    this.state = resources.newStateAccount();
    this.admin = admin;
    this.bodies = new ServedBodies(socket, outbound);
    this.temporaries = new ServedTemporaries(state);
    this.settings = resources.settings();
  }

  boolean isLoggedIn() {
    return login != null;
  }

  /** Tells whether other frames may be sent, since a client takes its first for that answer. */
  boolean isLoginAnswered() {
    return loginAnswered;
  }

  HostLink link() {
    return requireNonNull(login).link();
  }

  /** Returns what reads large bodies for a client that knows no pointers; null if this one does. */
  @Nullable InlineBodies inlineBodies() {
    return knowsPointers ? null : new InlineBodies(link(), outbound);
  }

  // Logging in

  /** Handles the first frame. A client that gives no user name goes by its certificate's. */
  void logIn(Frame frame, @Nullable String certifiedName) {
    UUID token = frame.readId();
    var credentials =
        new Credentials(frame.readTextOrNull(), frame.readTextOrNull(), certifiedName);
    knowsPointers = frame.readOptionalFlag();
    if (knowsPointers) {
      inbound.allowUploads();
    }
    loginUnderWay =
        credentials
            .check(broker, threads, socket.address())
            .thenCompose(known -> connect(token, known.orElse(null)))
            .handle(
                (nothing, thrown) -> {
                  if (thrown != null) {
                    refuseLogin(credentials, ClientSocket.causeOf(thrown));
                  } else if (isLoggedIn()) {
                    socket.out().send(loginReply(frame));
                    loginAnswered = true;
                  }
                  return null;
                });
  }

  /**
   * First ends any connection that this one replaces, so that nothing sent on it takes effect
   * later.
   */
  private CompletableFuture<Void> connect(UUID token, @Nullable Identity user) {
    if (ending) {
      return CompletableFuture.completedFuture(null);
    }
    ServedConnection earlier = registry.register(token, this);
    if (earlier == null) {
      return threads
          .call(Pool.MESSAGES, () -> openLink(token, user))
          .whenComplete(
              (nothing, thrown) -> {
                if (thrown != null) {
                  registry.remove(token, null, this);
                }
              });
    }
    return earlier.giveWayTo(user).thenCompose(gone -> connect(token, user));
  }

  private void openLink(UUID token, @Nullable Identity user) {
    HostLink link =
        broker.connectRemote(
            user, WireProtocol.SPILLWAY, socket.address(), this::evict, this::onBrokerClosing);
    login = new Login(token, user, link);
  }

  private CompletableFuture<Void> giveWayTo(@Nullable Identity user) {
    Login own = login;
    if (own != null && !Identity.isSameUser(own.user(), user)) {
      throw new BrokerException(Reason.SECURITY, "That connection is another user's.");
    }
    hangUp();
    return endedOrTimedOut()
        .thenRun(
            () -> {
              if (!ended.isDone()) {
                throw new BrokerException(
                    Reason.UNAVAILABLE, "The connection's last link is still being closed.");
              }
            });
  }

  private FrameWriter loginReply(Frame request) {
    Duration silence =
        settings.isClustered() ? settings.leaderTimeout() : settings.heartbeatTimeout();
    return FrameWriter.answering(request, Op.REPLY)
        .putText(broker.storeId())
        .putId(registry.runId())
        .putInt(broker.settings().maxInlineSize())
        .putChoice(broker.settings().ackSync())
        .putInt((int) Math.min(Integer.MAX_VALUE, silence.toMillis()))
        .putFlag(true)
        .putInt(broker.settings().bodyFileThreshold())
        .putInt(broker.settings().maxMessageSize())
        .putFlag(true)
        .putFlag(settings.isClustered());
  }

  private void refuseLogin(Credentials credentials, Throwable cause) {
    if (cause instanceof BrokerException refusal) {
      socket.drop(refusal, credentials.describe(refusal));
    } else {
      socket.fail(cause);
    }
  }

  // Requests

  /** Takes a frame, whose memory is released once it has been handled. */
  void accept(Frame frame) {
    ServedSession session = frame.session() == 0 || ending ? null : sessionFor(frame);
    if (session != null) {
      unstarted.add(session);
      session.accept(frame);
    } else if (frame.op() == Op.UPLOAD_CLOSE) {
      inbound.release(frame);
      bodies.close(frame); // It must not be refused for too many calls, or its file would stay.
    } else if (frame.session() == 0 && frame.op() != Op.PONG && calls.tryAcquire()) {
      CompletableFuture.completedFuture(frame)
          .thenCompose(this::call)
          .whenComplete(
              (nothing, thrown) -> {
                calls.release();
                inbound.release(frame);
                if (thrown != null) {
                  socket.refuse(frame, thrown);
                }
              });
    } else {
      inbound.release(frame);
      socket.refuse(
          frame,
          frame.session() != 0
              ? ClientSocket.sessionClosed()
              : new BrokerException(
                  Reason.NO_ROOM, "A connection may have " + MAX_CALLS + " calls under way."));
    }
  }

  private @Nullable ServedSession sessionFor(Frame frame) {
    return frame.op() == Op.OPEN_SESSION
        ? sessions.computeIfAbsent(
            frame.session(),
            number ->
                new ServedSession(number, this, broker, threads, socket, inbound, outbound, state))
        : sessions.get(frame.session());
  }

  /** Starts the sessions that have been given frames since the last call. */
  void startSessions() {
    unstarted.forEach(ServedSession::start);
    unstarted.clear();
  }

  void forgetSession(int number) {
    sessions.remove(number);
  }

  /** Finds a session of any connection, which only the client that has its token can name. */
  HostSession sessionOf(UUID token, int number) {
    ServedConnection owner = registry.withToken(token);
    ServedSession session = owner == null ? null : owner.sessions.get(number);
    if (session == null) {
      throw ClientSocket.sessionClosed();
    }
    return session.host();
  }

  /** Starts one of the connection's own requests. The result completes once it is answered. */
  private CompletableFuture<Void> call(Frame frame) {
    Runnable answer = () -> socket.answer(frame, reply -> {});
    return switch (frame.op()) {
      case STARTED -> {
        link().setStarted(frame.readFlag()); // It takes no lock, and pools could change the order.
        yield CompletableFuture.completedFuture(null);
      }
      case CLOSE -> end(false).thenRun(answer);
      case RESERVE -> bodies.reserve(frame, inbound).thenRun(answer);
      case UPLOAD, UPLOAD_PIECE, UPLOAD_FINISH, READ_BODY -> bodies.handle(frame, link().bodies());
      case ADMIN ->
          admin.answer(frame, () -> broker.adminAs(requireNonNull(login).user(), socket.address()));
      case CLAIM_CLIENT_ID -> claimClientId(frame.readName()).thenRun(answer);
      case CREATE_TEMPORARY ->
          answerOn(
              Pool.CONTROL,
              frame,
              reply ->
                  reply.putAddress(
                      temporaries.create(frame, requireNonNull(login).token(), link())));
      case DELETE_TEMPORARY ->
          answerOn(Pool.CONTROL, frame, reply -> temporaries.delete(frame.readAddress(), link()));
      case UNSUBSCRIBE ->
          answerOn(Pool.CONTROL, frame, reply -> link().unsubscribe(frame.readName()));
      default -> answerOn(Pool.XA, frame, XaRequests.decode(frame, link().xa(), socket));
    };
  }

  private CompletableFuture<Void> answerOn(Pool pool, Frame frame, RequestHandler handler) {
    return threads.call(pool, () -> socket.answer(frame, handler));
  }

  /** A client that has been started afresh need not wait for its dead predecessor to reconnect. */
  private CompletableFuture<Void> claimClientId(String id) {
    ServedConnection predecessor = registry.closingWith(id);
    CompletableFuture<Void> free = CompletableFuture.completedFuture(null);
    if (predecessor != null) {
      predecessor.socket.grace().stopWaiting();
      free = predecessor.endedOrTimedOut();
    }
    return free.thenRunAsync(
        () -> {
          link().claimClientId(id);
          clientId = id;
        },
        threads.pool(Pool.CONTROL));
  }

  // Ending

  @Override
  public void hangUp() {
    socket.hangUp();
  }

  private void evict() {
    socket.grace().excuse();
    socket.drop("an administrator asked");
    endedOrTimedOut().join();
  }

  private void onBrokerClosing() {
    hangUp();
    if (isLoggedIn()) {
      link().closeLost(); // Before the broker closes it as if the client had asked.
    }
  }

  boolean isEnding() {
    return ending;
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  private CompletableFuture<Void> endedOrTimedOut() {
    return ended.copy().completeOnTimeout(null, END_SECONDS, TimeUnit.SECONDS);
  }

  /**
   * Lets each session finish the requests that have arrived, without waiting for room, and then
   * closes the broker's connection. Called on the event loop.
   *
   * @param lost whether the socket has closed without the client's having asked to close
   */
  CompletableFuture<Void> end(boolean lost) {
    if (ending) {
      return ended;
    }
    ending = true;
    String id = clientId;
    if (id != null) {
      registry.noteClosing(id, this);
    }
    Stream<CompletableFuture<?>> finishing = sessions.values().stream().map(ServedSession::finish);
    CompletableFuture.allOf(
            Stream.concat(finishing, Stream.of(loginUnderWay)).toArray(CompletableFuture<?>[]::new))
        .thenCompose(finished -> isDead(lost))
        .thenAcceptAsync(dead -> closeLink(lost, dead), threads.pool(Pool.CONTROL))
        .whenComplete(
            (nothing, thrown) -> {
              if (thrown != null) {
                socket.fail(thrown);
              }
              ended.complete(null);
            });
    return ended;
  }

  private CompletableFuture<Boolean> isDead(boolean lost) {
    return socket
        .grace()
        .isDead(
            lost && sessions.values().stream().anyMatch(ServedSession::mayResumeWithDeliveries));
  }

  private void closeLink(boolean lost, boolean dead) {
    Login own = login;
    if (own == null) {
      return;
    }
    try {
      if (!lost) {
        own.link().close();
      } else if (dead) {
        own.link().closeDead();
      } else {
        own.link().closeLost();
      }
    } finally {
      sessions.values().forEach(ServedSession::releaseAccounts);
      temporaries.releaseAll();
      registry.remove(own.token(), clientId, this);
    }
  }
}
