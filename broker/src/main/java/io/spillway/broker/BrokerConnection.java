package io.spillway.broker;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.ConnectionInfo;
import io.spillway.broker.admin.Clients;
import io.spillway.broker.advisory.Advisories;
import io.spillway.broker.body.ConnectionBodies;
import io.spillway.broker.body.Uploads;
import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.broker.transaction.SessionLedger;
import io.spillway.config.ClientRedelivery;
import io.spillway.config.ClientSettings;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostLink;
import io.spillway.link.HostSession;
import io.spillway.link.SendSequence;
import io.spillway.link.SessionLink;
import io.spillway.link.TemporaryFeed;
import io.spillway.link.Uninterruptibly;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import io.spillway.message.Fingerprint;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The broker's side of one connection. Its sets are guarded by its monitor. */
final class BrokerConnection implements HostLink {
  /**
   * The longest wait for other threads' closes, since one that meets an {@link Error} never ends.
   */
  private static final long SESSION_CLOSE_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A network client: where it is, and what closes its socket and waits for this to be closed. */
  record Remote(WireProtocol protocol, String address, Runnable evict) {}

  private final Broker broker;
  private final Destinations destinations;
  private final SessionLedger ledger;
  private final @Nullable Remote remote;
  private final Consumer<BrokerException> onFailure;
  private final Runnable onClose;
  private final SendWaiter waiter;
  private final ConnectionBodies bodies;
  private final Set<BrokerSession> sessions = new HashSet<>();
  private final Set<BrokerSession> transactions = new HashSet<>(0); // Some of the sessions.
  private final Set<BrokerSendSequence> sequences = new HashSet<>(0);
  private final Set<Address> temporaries = new HashSet<>();
  private final Set<PrefetchGauge> prefetches = ConcurrentHashMap.newKeySet(0);
  private volatile Client client;
  private volatile ConnectionInfo.State state = ConnectionInfo.State.NEVER_STARTED;

  private volatile boolean evicted;
  private volatile boolean lost;
  private volatile boolean dead;
  private volatile ClientRedelivery redelivery = ClientRedelivery.NONE;
  private Advisories.@Nullable Listing listing;
  private boolean closed;

  BrokerConnection(
      Broker broker,
      Destinations destinations,
      SessionLedger ledger,
      Uploads uploads,
      User user,
      @Nullable Remote remote,
      Consumer<BrokerException> onFailure,
      Runnable onClose) {
    this.broker = broker;
    this.destinations = destinations;
    this.ledger = ledger;
    this.remote = remote;
    this.onFailure = onFailure;
    this.onClose = onClose;
    this.waiter = new SendWaiter(broker.settings().sendTimeout());
    this.client = new Client(broker.nextConnectionId(), null, user);
    this.bodies = new ConnectionBodies(uploads, this::client, remote != null);
  }

  Client client() {
    return client;
  }

  @Override
  public synchronized void claimClientId(String clientId) {
    checkOpen();
    if (client.clientId() != null) {
      throw BrokerErrors.illegalState("This connection has a client id already.");
    }
    broker.claimClientId(clientId);
    client = new Client(client.connectionId(), clientId, client.user());
    announce();
  }

  /** Advisories wait until the connection is first used, by when it has any client id. */
  private synchronized void announce() {
    if (listing == null && !closed) {
      listing = broker.advisories().connected(client, protocol(), address());
    }
  }

  private String protocol() {
    return remote == null ? ConnectionInfo.EMBEDDED : remote.protocol().label();
  }

  private String address() {
    return remote == null ? "in-process" : remote.address();
  }

  @Override
  public TemporaryFeed watchTemporaries(Runnable onChange) {
    return broker.advisories().watchTemporaries(client, onChange);
  }

  @Override
  public HostSession openSession(SessionLink.Mode mode) {
    return register(broker.newSession(this, mode, null));
  }

  @Override
  public HostSession openSession(SessionLink.Mode mode, UUID ledgerId) {
    SessionLedger.Entry entry = Failures.call(() -> ledger.open(ledgerId));
    try {
      return register(broker.newSession(this, mode, entry));
    } catch (BrokerException e) {
      entry.leave(true);
      throw e;
    }
  }

  @Override
  public synchronized HostSession openTransaction() {
    BrokerSession session = register(broker.newSession(this, SessionLink.Mode.TRANSACTED, null));
    transactions.add(session);
    return session;
  }

  @Override
  public SendSequence openSequence(String name) {
    String user = requireNonNullElse(client.user().name(), "");
    var digest = ByteBuffer.wrap(Fingerprint.of(user.length() + " " + user + name));
    SessionLedger.Entry entry =
        Failures.call(() -> ledger.open(new UUID(digest.getLong(), digest.getLong())));
    var sequence = new BrokerSendSequence(this, entry);
    synchronized (this) {
      if (!closed) {
        sequences.add(sequence);
        return sequence;
      }
    }
    entry.leave(true);
    throw closedError("connection");
  }

  /** Tells whether it was still open. */
  synchronized boolean forget(BrokerSendSequence sequence) {
    return sequences.remove(sequence);
  }

  private synchronized BrokerSession register(BrokerSession session) {
    checkOpen();
    announce();
    sessions.add(session);
    return session;
  }

  synchronized void forget(BrokerSession session) {
    sessions.remove(session);
    transactions.remove(session);
    notifyAll();
  }

  /**
   * Waits until its sessions have given back their messages, whichever threads are closing them.
   */
  synchronized void awaitSessionsClosed() {
    Uninterruptibly.await(this, sessions::isEmpty, SESSION_CLOSE_NANOS);
  }

  @Override
  public Address createTemporary(Address.Kind kind) {
    Address address = destinations.newTemporaryAddress(kind);
    createTemporary(address);
    return address;
  }

  @Override
  public synchronized void createTemporary(Address address) {
    checkOpen();
    destinations.createTemporary(address, client);
    temporaries.add(address);
  }

  @Override
  public synchronized void deleteTemporary(Address address) {
    if (temporaries.contains(address)) {
      Failures.run(() -> destinations.deleteTemporary(address));
      temporaries.remove(address);
    }
  }

  @Override
  public void unsubscribe(String subscriptionName) {
    unsubscribe(subscriptionName, false);
  }

  @Override
  public void unsubscribe(String subscriptionName, boolean global) {
    checkOpen();
    Failures.run(() -> destinations.unsubscribe(subscriptionName, client.asSubscriber(global)));
  }

  @Override
  public @Nullable ConsumerSpec findDurable(String subscriptionName, boolean global) {
    checkOpen();
    return destinations.describeDurable(subscriptionName, client.asSubscriber(global));
  }

  @Override
  public XaLink xa() {
    SendWaiter xaWaiter = isRemote() ? waiter.nonBlocking() : waiter;
    return broker.branches().linkFor(broker.storeId(), xaWaiter, client.user(), this::redelivery);
  }

  @Override
  public ConnectionBodies bodies() {
    return bodies;
  }

  @Override
  public void setStarted(boolean started) {
    state = started ? ConnectionInfo.State.STARTED : ConnectionInfo.State.STOPPED;
  }

  boolean isRemote() {
    return remote != null;
  }

  /** In process every send is synchronous anyway. */
  @Override
  public void configure(ClientSettings settings) {
    setRedelivery(settings.redelivery());
  }

  @Override
  public void setRedelivery(ClientRedelivery policy) {
    redelivery = policy;
  }

  ClientRedelivery redelivery() {
    return redelivery;
  }

  Clients.Connection describe() {
    List<BrokerSession> open;
    int sessionCount;
    synchronized (this) {
      open = List.copyOf(sessions);
      sessionCount = sessions.size() - transactions.size();
    }
    Client who = client;
    return new Clients.Connection(
        new ConnectionInfo(
            who.connectionId(),
            requireNonNullElse(who.user().name(), ""),
            requireNonNullElse(who.clientId(), ""),
            address(),
            state,
            sessionCount,
            open.stream().mapToInt(BrokerSession::consumerCount).sum(),
            protocol(),
            prefetches.stream().mapToLong(PrefetchGauge::messages).sum()),
        open.stream().flatMap(BrokerSession::describe).toList());
  }

  /** Returns a gauge for each of its consumers. The set is safe for several threads. */
  Set<PrefetchGauge> prefetches() {
    return prefetches;
  }

  /** Closes the connection for an operator. */
  void evict() {
    if (remote != null) {
      remote.evict().run();
    } else {
      evicted = true;
      lost = true;
      onFailure.accept(
          BrokerErrors.unavailable(
              "The broker closed the connection, because an administrator asked."));
      close();
    }
  }

  /** Closes the connection from the broker's side, and tells the client. */
  void fail() {
    lost = true; // Before a listener that hears of this can close a session.
    onFailure.accept(
        BrokerErrors.brokerClosed()); // First, so that no refusal is taken for an answer.
    close();
  }

  @Override
  public void closeLost() {
    lost = true;
    close();
  }

  @Override
  public void closeDead() {
    dead = true;
    closeLost();
  }

  /** Tells whether it has ended without its application having closed it. */
  boolean isLost() {
    return lost;
  }

  boolean isDead() {
    return dead;
  }

  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      waiter.abort();
      sessions.forEach(BrokerSession::abortWaits);
      steps.add(bodies::close);
      // Transactions first, so that what they give back is released with the rest, and in order.
      transactions.forEach(session -> steps.add(session::close));
      sessions.forEach(session -> steps.add(session::close));
      sequences.forEach(sequence -> steps.add(() -> sequence.leave(lost || broker.isClosed())));
      temporaries.forEach(address -> steps.add(() -> deleteTemporary(address)));
      if (listing != null) {
        steps.add(listing::close);
      }
    }
    steps.add(() -> broker.disconnect(this, client.clientId()));
    steps.add(onClose);
    Failures.runAll(steps);
  }

  private synchronized void checkOpen() {
    if (closed) {
      throw closedError("connection");
    }
  }

  /** Says so if an operator closed it, since an application may have no exception listener. */
  BrokerException closedError(String what) {
    return BrokerErrors.illegalState(
        "The " + what + " is closed" + (evicted ? ", because an administrator asked." : "."));
  }
}
