package io.spillway.broker;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ReloadReport;
import io.spillway.broker.admin.Administration;
import io.spillway.broker.advisory.Advisories;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.body.Uploads;
import io.spillway.broker.destination.Definition;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.Forwarding;
import io.spillway.broker.destination.IdleSweep;
import io.spillway.broker.destination.QueueFactory;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.broker.destination.User;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.jmx.Publisher;
import io.spillway.broker.log.ClusterRole;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.schedule.JobScheduler;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.transaction.DuplicateIds;
import io.spillway.broker.transaction.ExpiredMessages;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.SessionLedger;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Printable;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.HostBroker;
import io.spillway.link.HostLink;
import io.spillway.link.Identity;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.metrics.LatencyHistogram;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.selector.Selector;
import io.spillway.store.NewStore;
import io.spillway.store.RecoveryReport;
import io.spillway.store.Replicator;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running broker: its data directory, its destinations, and the connections to it. */
public final class Broker implements HostBroker, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  /** What the log calls whoever acts through JMX or the server itself. */
  private static final String TRUSTED = "(this JVM)";

  private final BrokerSettings settings;
  private final Storage storage;
  private final Uploads uploads;
  private final Advisories advisories;
  private final Destinations destinations;
  private final MessageRouter router;
  private final SessionLedger ledger;
  private final PrefetchRegistry prefetchers = new PrefetchRegistry();
  private final Administration administration;
  private final QueueRegistry queues;
  private final Accounts accounts;
  private final XaBranches branches;
  private final DuplicateIds duplicateIds;
  private final JobScheduler scheduler;
  private final DataDirectory directory;
  private final @Nullable Replicator replicator;
  private final Set<BrokerConnection> connections = new HashSet<>(); // Guarded by this.
  private final Set<String> clientIds = ConcurrentHashMap.newKeySet();
  private final AtomicLong lastSessionId = new AtomicLong();
  private final AtomicLong lastConnectionId = new AtomicLong();
  private @Nullable Publisher publisher; // Guarded by this.
  private boolean closed; // Guarded by this.

  private Broker(
      Platform platform,
      BrokerSettings settings,
      Forwarding forwarding,
      Accounts accounts,
      DataDirectory directory,
      Storage storage,
      QueueRegistry queues,
      @Nullable Replicator replicator) {
    this.queues = queues;
    this.replicator = replicator;
    this.settings = settings;
    this.directory = directory;
    this.storage = storage;
    var factory = new QueueFactory(storage, queues, settings);
    this.advisories = new Advisories(storage, queues, settings);
    queues.setObserver(advisories);
    queues.totals().setObserver(advisories);
    this.destinations = new Destinations(storage, queues, factory, settings, advisories);
    var recovery = new BrokerRecovery(storage, factory, destinations);
    recovery.restoreQueues();
    destinations.declare();
    MessageQueue markers = recovery.hidden(new Definition.DuplicateIds());
    Path idIndex = directory.path().resolve("spill").resolve("duplicate-ids");
    this.duplicateIds =
        new DuplicateIds(storage, destinations, markers, settings, platform.disk(), idIndex);
    var routes = new SendRoutes(settings, destinations, forwarding);
    this.router = new MessageRouter(storage, settings, destinations, routes, duplicateIds);
    this.scheduler = new JobScheduler(router, recovery.hidden(new Definition.Jobs()));
    router.onJob(scheduler);
    this.uploads = new Uploads(router);
    this.accounts = accounts;
    this.ledger = new SessionLedger(storage, recovery.hidden(new Definition.SessionLedger()));
    this.branches = new XaBranches(router);
    recovery.restoreBranches(branches);
    var clients = new ConnectedClients(this, prefetchers);
    this.administration = new Administration(platform, router, branches, scheduler, clients);
    queues.monitor().addPeriodicCheck(branches::checkTimeouts);
    queues.monitor().addPeriodicCheck(duplicateIds::trim);
    queues.monitor().addPeriodicCheck(ledger::tidy);
    queues.monitor().addPeriodicCheck(uploads::dropStalled);
    queues.monitor().addPeriodicCheck(destinations.retained()::sweep);
    var expired = new ExpiredMessages(storage, destinations, settings.diskFloor());
    queues.monitor().addPeriodicCheck(expired::freeDisk);
    queues.monitor().onExpiry(expired::expire);
    queues.monitor().addPeriodicCheck(new IdleSweep(destinations)::run);
    scheduler.resume(!branches.all().isEmpty());
  }

  /** Locks the data directory, recovers what it holds, and starts the background work. */
  public static Broker open(Platform platform, BrokerSettings settings) {
    return open(platform, settings, ClusterRole.NONE);
  }

  /** Opens the broker of a cluster's leader, whose node has locked the data directory. */
  public static Broker open(Platform platform, BrokerSettings settings, ClusterRole role) {
    Replicator replicator = role.replicator();
    Forwarding forwarding = Failures.call(() -> new Forwarding(settings.forwards()));
    Accounts accounts = Failures.call(() -> new Accounts(settings));
    DataDirectory directory =
        Failures.call(() -> new DataDirectory(platform.disk(), settings, replicator != null));
    Storage storage = null;
    QueueRegistry queues = null;
    boolean opened = false;
    try {
      storage = new Storage(platform, directory.path(), settings, role);
      queues = new QueueRegistry(storage);
      var broker =
          new Broker(
              platform, settings, forwarding, accounts, directory, storage, queues, replicator);
      RecoveryReport recovery = broker.recovery();
      long replayed = recovery.replayedCommands();
      String index = recovery.rebuiltIndex() ? "rebuilt" : "intact";
      LOG.info("Opened {}: replayed {} commands, index {}", directory.path(), replayed, index);
      opened = true;
      return broker;
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    } finally {
      // After an Error too, or the lock would keep out the next attempt in this JVM.
      if (!opened) {
        try (directory) {
          if (queues != null) {
            queues.monitor().close();
          }
          if (storage != null) {
            storage.close();
          }
        }
      }
    }
  }

  /** Opens a connection, as {@link Connector#connect} does. */
  public BrokerLink connect(
      @Nullable String user, @Nullable String password, Consumer<BrokerException> onFailure) {
    return connectAs(accounts.authenticate(user, password), onFailure);
  }

  /** Opens a connection for a user who has been authenticated, or with null for nobody. */
  public HostLink connectAs(@Nullable Identity user, Consumer<BrokerException> onFailure) {
    return connectAs(user, null, onFailure, () -> {});
  }

  @Override
  public HostLink connectRemote(
      @Nullable Identity user,
      WireProtocol protocol,
      String clientAddress,
      Runnable evict,
      Runnable onBrokerClosing) {
    var remote = new BrokerConnection.Remote(protocol, clientAddress, evict);
    HostLink link = connectAs(user, remote, failure -> onBrokerClosing.run(), () -> {});
    if (user != null) {
      var actor = new Actor(user.name(), clientAddress);
      accounts.audit().record(actor, "login", protocol.label(), Audit.Result.DONE, "");
    }
    return link;
  }

  synchronized HostLink connectAs(
      @Nullable Identity user,
      BrokerConnection.@Nullable Remote remote,
      Consumer<BrokerException> onFailure,
      Runnable onClose) {
    if (closed) {
      throw BrokerErrors.brokerClosed();
    }
    User known = userOf(user, remote == null ? "" : remote.address(), accounts.audit());
    if (known.isRevoked()) { // A reload has come between the login and now.
      throw BrokerErrors.wrongLogin();
    }
    var connection =
        new BrokerConnection(
            this, destinations, ledger, uploads, known, remote, onFailure, onClose);
    connections.add(connection);
    return connection;
  }

  synchronized List<BrokerConnection> connections() {
    return List.copyOf(connections);
  }

  /** Returns the admin interface with every right, for code that is trusted. It holds nothing. */
  public BrokerAdmin admin() {
    User trusted = User.trusted(TRUSTED, settings.virtualTopics());
    return administration.as(trusted, accounts.audit(), () -> {});
  }

  @Override
  public BrokerAdmin adminAs(@Nullable Identity user, String clientAddress) {
    return adminAs(user, clientAddress, () -> {});
  }

  BrokerAdmin adminAs(@Nullable Identity user, String clientAddress, Runnable onClose) {
    return administration.as(userOf(user, clientAddress, null), accounts.audit(), onClose);
  }

  private User userOf(@Nullable Identity identity, String address, @Nullable Audit refusals) {
    return new User(
        identity, address, accounts.rightsOf(identity), settings.virtualTopics(), refusals);
  }

  /** Names the broker in its advisories, and unless {@code jmx} is off in JMX until it closes. */
  public synchronized void publishAs(String name, Scheduler threads) {
    advisories.setName(name);
    if (settings().jmx()) {
      publisher = new Publisher(name, administration, admin(), threads);
    }
  }

  /** Sets the URL at which advisories say that this broker is. */
  public void setUrl(String url) {
    advisories.setUrl(url);
  }

  Advisories advisories() {
    return advisories;
  }

  /** Tells why the store is not taking writes; empty if it is. */
  public String problem() {
    return administration.problem();
  }

  @Override
  public CompletableFuture<Optional<Identity>> authenticate(
      @Nullable String user, @Nullable String password, String clientAddress) {
    return accounts.check(user, password, clientAddress);
  }

  @Override
  public long heapBytesOf(String selector) {
    return Selector.heapBytes(selector);
  }

  public Accounts accounts() {
    return accounts;
  }

  @Override
  public long nowMillis() {
    return storage.now();
  }

  @Override
  public BrokerSettings settings() {
    return destinations.settings();
  }

  /**
   * Puts other users, rights and destination settings in force, and closes the connections that
   * they no longer allow. The rest of the settings must be as they were. One thread at a time may
   * call it. If it throws {@link IllegalArgumentException}, nothing has changed.
   */
  public ReloadReport reload(BrokerSettings next) {
    return new BrokerReload(this, accounts, destinations).apply(next);
  }

  /** Throws {@link IllegalArgumentException} for a mistake that only a broker's code can see. */
  public static void check(BrokerSettings settings) {
    Forwarding.check(settings.forwards());
    Accounts.check(settings);
  }

  @Override
  public String storeId() {
    return Long.toHexString(storage.journal().storeId());
  }

  /** Tells what opening the store took. */
  public LatencyHistogram syncWaits() {
    return storage.journal().syncWaits();
  }

  public RecoveryReport recovery() {
    return storage.journal().recovery();
  }

  public QueueStatistics statistics(String queueName) {
    return destinations.queueAt(Address.queue(queueName)).statistics();
  }

  /** Returns how much of {@code memoryLimit} is in use. */
  public long memoryUsed() {
    return storage.memory().used();
  }

  /** Returns the XA branches, which can be listed and decided by hand. */
  public XaBranches branches() {
    return branches;
  }

  /** Copies the store as it is now and completes the copy, while the broker goes on working. */
  public void copyTo(NewStore copy, BiConsumer<Long, Long> progress) {
    administration.copyTo(copy, progress);
  }

  BrokerSession newSession(
      BrokerConnection connection,
      SessionLink.Mode mode,
      SessionLedger.@Nullable Entry ledgerEntry) {
    return new BrokerSession(this, connection, mode, router, prefetchers, ledgerEntry);
  }

  /** Takes it from the clock, so that an id from before a restart names no other client. */
  long nextConnectionId() {
    long now = storage.now();
    return lastConnectionId.updateAndGet(last -> Math.max(last + 1, now));
  }

  long nextSessionId() {
    return lastSessionId.incrementAndGet();
  }

  void claimClientId(String clientId) {
    if (!clientIds.add(clientId)) {
      throw new BrokerException(
          BrokerException.Reason.INVALID_CLIENT_ID,
          "Client id " + Printable.quote(clientId) + " is in use by another connection.");
    }
  }

  synchronized void disconnect(BrokerConnection connection, @Nullable String clientId) {
    connections.remove(connection);
    if (clientId != null) {
      clientIds.remove(clientId);
    }
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Makes an orderly close: open work is rolled back, and all that is in memory is saved. */
  @Override
  public void close() {
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      if (publisher != null) {
        steps.add(publisher::close);
      }
      steps.add(administration::close);
      steps.add(advisories::close);
      connections.forEach(connection -> steps.add(connection::fail));
      if (replicator == null) { // A leader hands over without waiting for its clients.
        connections.forEach(connection -> steps.add(connection::awaitSessionsClosed));
      }
    }
    steps.add(scheduler::close);
    steps.addAll(List.of(queues.monitor()::close, branches::close, duplicateIds::close));
    steps.addAll(List.of(queues.totals()::logRemainingEvents, accounts.audit()::flush));
    steps.addAll(List.of(this::save, storage::close, directory::close));
    try {
      Failures.runAll(steps);
    } catch (BrokerException e) {
      // A leader that has been deposed can commit nothing, and so is expected to end this way.
      if (replicator == null || !replicator.hasEnded()) {
        LOG.error(
            "{} was not closed in order, and will be recovered as after a crash",
            directory.path(),
            e);
      }
    }
  }

  private void save() {
    if (replicator != null) {
      storage.log().sync();
      List.copyOf(queues.all()).forEach(MessageQueue::handOver);
      storage.sealJournal();
    } else if (settings.persistent()) {
      storage.log().sync();
      List.copyOf(queues.all()).forEach(MessageQueue::shutDown);
      storage.seal();
    }
  }
}
