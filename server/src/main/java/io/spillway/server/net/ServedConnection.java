package io.spillway.server.net;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.Broker;
import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import io.spillway.message.Fingerprint;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection to the broker, from its login to its end. Frames come from the I/O
 * thread: a session's go to its lane, and each of the others to a worker of its own.
 */
final class ServedConnection {
  /** Above the sessions of a connection pool, each of which may be completing an XA branch. */
  private static final int MAX_CALLS = 1024;

  private static final long TAKE_OVER_NANOS = TimeUnit.SECONDS.toNanos(30);

  final LoanAccount loans;
  final StateAccount state;
  final Departure departure;

  /** Completes, with true, once the broker holds nothing more for it. */
  final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  private final ConnectionHandler handler;
  private final ListenerResources resources;
  private final ServedAdmin admin;
  private final Map<Integer, ServedSession> sessions = new ConcurrentHashMap<>();
  private final Set<ServedSession> unstarted = new LinkedHashSet<>(); // Owned by the I/O thread.
  private final Set<Address> temporaries = new HashSet<>(); // Guarded by itself.
  private final Semaphore calls = new Semaphore(MAX_CALLS);
  private volatile @Nullable Admission admission;
  private boolean ending; // Guarded by this.

  private record Admission(UUID token, @Nullable String user, HostLink link) {}

  ServedConnection(ConnectionHandler handler) {
    this.handler = handler;
    this.resources = handler.resources;
    this.loans = new LoanAccount(handler);
    this.admin = new ServedAdmin(handler, loans);
    this.state = new StateAccount(resources);
    this.departure = new Departure(resources, this);
  }

  boolean isLoggedIn() {
    return admission != null;
  }

  HostLink link() {
    return requireNonNull(admission).link();
  }

  /** Handles the first frame. A client that gives no user name goes by its certificate's. */
  void logIn(Frame frame, @Nullable String certifiedName) {
    UUID token = frame.readId();
    String name = frame.readTextOrNull();
    String password = frame.readTextOrNull();
    Broker broker = resources.broker;
    try {
      String user =
          name == null && certifiedName != null
              ? certifiedName
              : broker.accounts().authenticate(name, password, handler.address);
      if (takeOver(token, user)) {
        handler.out.send(
            FrameWriter.answering(frame, Op.REPLY)
                .putText(broker.storeId())
                .putId(resources.runId)
                .putInt(broker.settings().maxMessageSize())
                .putChoice(broker.settings().ackSync())
                .putInt(
                    (int)
                        Math.min(
                            Integer.MAX_VALUE, resources.settings.heartbeatTimeout().toMillis())));
      }
    } catch (BrokerException e) {
      String who = name == null ? "an anonymous login" : "the login of " + Printable.quote(name);
      handler.refuse(e, who + " was refused. " + e.getMessage());
    }
  }

  /** Ends the link that this one replaces, so that nothing sent over that can take effect later. */
  private boolean takeOver(UUID token, @Nullable String user) {
    while (true) {
      ServedConnection earlier;
      synchronized (this) {
        if (ending) {
          return false;
        }
        earlier = resources.byToken.putIfAbsent(token, this);
        if (earlier == null) {
          admit(token, user);
          return true;
        }
      }
      Admission theirs = earlier.admission;
      if (theirs != null && !Objects.equals(theirs.user(), user)) {
        throw new BrokerException(
            BrokerException.Reason.SECURITY, "That connection is another user's.");
      }
      earlier.handler.hangUp();
      if (!earlier.handler.awaitEnd(TAKE_OVER_NANOS)) {
        throw new BrokerException(
            BrokerException.Reason.UNAVAILABLE,
            "The connection's last link is still being closed.");
      }
    }
  }

  private void admit(UUID token, @Nullable String user) {
    try {
      admission =
          new Admission(token, user, resources.broker.connectAs(user, why -> onBrokerClosing()));
      link().setRemote(handler.address, this::evict);
    } catch (BrokerException e) {
      resources.byToken.remove(token, this);
      throw e;
    }
  }

  private void evict() {
    departure.excuse();
    handler.drop("an administrator asked");
    handler.awaitEnd(TAKE_OVER_NANOS);
  }

  private void onBrokerClosing() {
    handler.hangUp();
    if (isLoggedIn()) {
      link().lose(); // Before the broker closes it as if the client had asked.
    }
  }

  /** Takes a frame, which is released once it has been handled. */
  void accept(Frame frame) {
    ServedSession session = frame.session() == 0 || isEnding() ? null : sessionFor(frame);
    if (session != null) {
      unstarted.add(session);
      session.accept(frame);
    } else if (frame.op() == Op.STARTED) {
      handler.intake.release(frame);
      link().setStarted(frame.readFlag()); // Here, since workers could change their order.
    } else if (frame.session() == 0 && frame.op() != Op.PONG && calls.tryAcquire()) {
      resources.workers.execute(() -> handler.guard(() -> call(frame)));
    } else {
      handler.intake.release(frame);
      Answers.refuse(
          handler,
          frame,
          frame.session() != 0
              ? Answers.closed("session")
              : new BrokerException(
                  BrokerException.Reason.NO_ROOM,
                  "A connection may have " + MAX_CALLS + " calls under way."));
    }
  }

  private synchronized @Nullable ServedSession sessionFor(Frame frame) {
    return frame.op() == Op.OPEN_SESSION && !ending
        ? sessions.computeIfAbsent(
            frame.session(), number -> new ServedSession(handler, this, number))
        : sessions.get(frame.session());
  }

  /** Sets going the sessions that have been given frames. */
  void startLanes() {
    unstarted.forEach(session -> session.executor.start());
    unstarted.clear();
  }

  void forget(int session) {
    sessions.remove(session);
  }

  /** Finds a session of any connection, which only the client that has its token can name. */
  HostSession sessionOf(UUID token, int number) {
    ServedConnection owner = resources.byToken.get(token);
    ServedSession session = owner == null ? null : owner.sessions.get(number);
    if (session == null) {
      throw Answers.closed("session");
    }
    return session.host();
  }

  private void call(Frame frame) {
    try {
      if (frame.op() == Op.CLOSE) {
        end(false, () -> Answers.answer(handler, frame, reply -> {}));
      } else if (frame.op() == Op.ADMIN) {
        admin.answer(frame, requireNonNull(admission).user());
      } else {
        Answers.answer(handler, frame, reply -> handle(frame, reply));
      }
    } finally {
      calls.release();
      handler.intake.release(frame);
    }
  }

  private void handle(Frame frame, FrameWriter reply) throws XAException {
    HostLink link = link();
    switch (frame.op()) {
      case RESERVE -> handler.intake.reserve(frame.readInt());
      case CLAIM_CLIENT_ID -> claimClientId(frame.readName());
      case CREATE_TEMPORARY ->
          reply.putAddress(createTemporary(frame.readChoice(Address.Kind.class), frame.readLong()));
      case DELETE_TEMPORARY -> deleteTemporary(frame.readAddress());
      case UNSUBSCRIBE -> link.unsubscribe(frame.readName());
      case XA_PREPARE -> reply.putInt(link.xa().prepare(frame.readXid()));
      case XA_COMMIT -> link.xa().commit(frame.readXid(), frame.readFlag());
      case XA_ROLLBACK -> link.xa().rollback(frame.readXid());
      case XA_FORGET -> link.xa().forget(frame.readXid());
      case XA_RECOVER ->
          link.xa()
              .recover()
              .forEach(xid -> handler.out.add(FrameWriter.answering(frame, Op.ITEM).putXid(xid)));
      default -> throw frame.unexpected();
    }
  }

  /** A client that has been started afresh need not wait for its dead predecessor to come back. */
  private void claimClientId(String clientId) {
    ServedConnection predecessor = resources.awaitedByClientId.get(clientId);
    if (predecessor != null) {
      predecessor.departure.stopWaiting();
      predecessor.handler.awaitEnd(TAKE_OVER_NANOS);
    }
    link().claimClientId(clientId);
    departure.setClientId(clientId);
  }

  private Address createTemporary(Address.Kind kind, long number) {
    Address address =
        Address.temporary(
            kind, Fingerprint.hexOf(requireNonNull(admission).token() + " " + number));
    synchronized (temporaries) {
      return state.open(
          StateAccount.TEMPORARY_BYTES,
          () -> {
            link().createTemporary(address);
            temporaries.add(address);
            return address;
          });
    }
  }

  private void deleteTemporary(Address address) {
    synchronized (temporaries) {
      link().deleteTemporary(address);
      if (temporaries.remove(address)) {
        state.release(StateAccount.TEMPORARY_BYTES);
      }
    }
  }

  synchronized boolean isEnding() {
    return ending;
  }

  /**
   * Lets each session finish what has arrived, without waiting for room, and then closes the link.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The guard deals with failures.
  void end(boolean lost, Runnable then) {
    synchronized (this) {
      if (ending) {
        return;
      }
      ending = true;
    }
    CompletableFuture.allOf(
            sessions.values().stream()
                .map(ServedSession::finish)
                .toArray(CompletableFuture<?>[]::new))
        .thenCompose(finished -> departure.verdict(lost && isWorthWaitingFor()))
        .thenAcceptAsync(
            dead -> {
              handler.guard(() -> closeLink(lost, dead));
              departure.finish();
              ended.complete(true);
              then.run();
            },
            resources.workers);
  }

  private boolean isWorthWaitingFor() {
    return sessions.values().stream().anyMatch(ServedSession::mayResumeWithDeliveries);
  }

  private void closeLink(boolean lost, boolean dead) {
    Admission admitted = admission;
    if (admitted == null) {
      return;
    }
    try {
      if (lost && dead) {
        admitted.link().closeDead();
      } else if (lost) {
        admitted.link().lose();
      } else {
        admitted.link().close();
      }
    } finally {
      sessions.values().forEach(ServedSession::releaseAll);
      synchronized (temporaries) {
        state.release((long) temporaries.size() * StateAccount.TEMPORARY_BYTES);
        temporaries.clear();
      }
      resources.byToken.remove(admitted.token(), this);
    }
  }
}
