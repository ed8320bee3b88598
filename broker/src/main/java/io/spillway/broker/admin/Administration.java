package io.spillway.broker.admin;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.Backup;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Draft;
import io.spillway.admin.Finding;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueTotals;
import io.spillway.admin.Sent;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.schedule.JobScheduler;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.transaction.MessageMover;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.config.BrokerSettings;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Platform;
import io.spillway.store.MessageStore;
import io.spillway.store.NewStore;
import io.spillway.store.body.BodySource;
import io.spillway.store.index.BodyReferences.Totals;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What all of one broker's administrators share. Safe for several threads. */
public final class Administration implements AutoCloseable {
  private static final long SAMPLE_MILLIS = 5000;
  private static final Duration PREVIEW_TIMEOUT = Duration.ofSeconds(2);

  private final BrokerSettings settings;
  private final Storage storage;
  private final Destinations destinations;
  private final QueueRegistry registry;
  private final MessageRouter router;
  private final XaBranches branches;
  private final JobScheduler scheduler;
  private final Clients clients;
  private final SendWaiter waiter;
  private final ReadBudget reads = new ReadBudget();
  private final long startedMillis;
  private final String runId = Long.toHexString(ThreadLocalRandom.current().nextLong());
  private final Backups backups;

  /**
   * Each step that changes a queue holds this to read, and closing holds it to write, so that no
   * message is in an operator's hands when the queues are saved. It comes before every other lock.
   */
  private final ReadWriteLock steps = new ReentrantReadWriteLock();

  private volatile boolean closed;
  private long sampledAtMillis; // Owned by the monitor thread.

  public Administration(
      Platform platform,
      MessageRouter router,
      XaBranches branches,
      JobScheduler scheduler,
      Clients clients) {
    this.router = router;
    this.settings = router.settings();
    this.storage = router.storage();
    this.destinations = router.destinations();
    this.registry = destinations.registry();
    this.branches = branches;
    this.scheduler = scheduler;
    this.clients = clients;
    this.waiter = new SendWaiter(settings.sendTimeout());
    this.backups = new Backups(platform, storage, settings, registry);
    this.startedMillis = storage.now();
    this.sampledAtMillis = startedMillis;
    registry.monitor().addPeriodicCheck(this::sample);
    registry.monitor().addPeriodicCheck(registry.totals()::logEvents);
  }

  /** Returns the interface with one user's rights. Closing it runs an action, once. */
  public BrokerAdmin as(User user, Audit audit, Runnable onClose) {
    var admin = new LocalAdmin(this, destinations, branches, clients, user, onClose);
    return new AuditedAdmin(admin, user.actor(), audit, registry);
  }

  private void sample(long now) {
    if (Math.abs(now - sampledAtMillis) >= SAMPLE_MILLIS) {
      sampledAtMillis = now;
      registry.sample(now);
    }
  }

  /** Returns every queue and subscription that is not the broker's own. */
  public List<MessageQueue> queues() {
    return registry.all().stream().filter(queue -> queue.description() != null).toList();
  }

  /** Tells whether a queue is a dead-letter or expiry queue that destinations share. */
  public boolean collectsFailures(MessageQueue queue) {
    return destinations.failures().isShared(queue);
  }

  /** Sets what is run, under any lock, when a lasting queue is created or deleted. */
  public void onListChange(Runnable listener) {
    registry.onListChange(listener);
  }

  /** Tells why the store is not taking writes; empty if it is. */
  public String problem() {
    Finding trouble = closed ? storeFailed("The broker has been closed.") : storeTrouble();
    return trouble == null ? "" : trouble.text();
  }

  private @Nullable Finding storeTrouble() {
    try {
      storage.journal().checkWritable();
      storage.managers().byDefault().spillStore().ifPresent(MessageStore::checkWritable);
      Optional<String> fault = storage.fault();
      if (fault.isPresent()) {
        return storeFailed(fault.get());
      }
      DiskFloor floor = storage.diskFloor();
      String remedy =
          ", so sends wait and then fail. Free some space, or consume or purge messages.";
      return floor.isBlockingSends()
          ? new Finding(Finding.Cause.DISK_AT_FLOOR, true, floor.describe() + remedy)
          : null;
    } catch (UncheckedIOException e) {
      return storeFailed(
          "The store is not taking writes. Check the disk, and restart the broker if this lasts. "
              + e.getMessage());
    }
  }

  private static Finding storeFailed(String text) {
    return new Finding(Finding.Cause.STORE_FAILED, true, text);
  }

  Overview overview() {
    int queues = 0;
    long depth = 0;
    long bytes = 0;
    long inFlight = 0;
    int consumers = 0;
    for (MessageQueue queue : queues()) {
      QueueStatistics statistics = queue.statistics();
      queues++;
      depth += statistics.depth();
      bytes += statistics.bytes();
      inFlight += statistics.inFlight();
      consumers += statistics.consumers();
    }
    Totals bodies = bodyTotals();
    long now = storage.now();
    return new Overview(
        problem(),
        now,
        Math.max(0, now - startedMillis),
        queues,
        depth,
        bytes,
        inFlight,
        registry.totals().traffic(now),
        registry.totals().counters(),
        clients.connections().size(),
        consumers,
        (int) branches.all().stream().filter(XaBranch::isInDoubt).count(),
        storage.memory().used(),
        settings.memoryLimit(),
        storage.diskFloor().freeBytes(),
        settings.diskFloor(),
        bodies.files(),
        bodies.bytes(),
        scheduler.queue().statistics().depth());
  }

  private Totals bodyTotals() {
    try {
      return storage.stores().stream()
          .map(MessageStore::bodyTotals)
          .reduce(Totals.NONE, Totals::plus);
    } catch (RuntimeException e) {
      return Totals.NONE; // The overview is where an operator learns that a store has failed.
    }
  }

  SessionSnapshot sessions() {
    return new SessionSnapshot(clients.connections(), branches.all(), storage.now());
  }

  Listings listingsFor(User user) {
    Finding ofAll = storeTrouble();
    Map<IoManager, Finding> troubles = new HashMap<>();
    for (IoManager manager : storage.managers().all()) {
      Finding trouble =
          ofAll != null || manager.isDefault() ? ofAll : ManagerViews.troubleOf(manager);
      if (trouble != null) {
        troubles.put(manager, trouble);
      }
    }
    return new Listings(user, registry.all(), sessions(), troubles, destinations.failures());
  }

  List<IoManagerInfo> ioManagers() {
    List<MessageQueue> queues = queues();
    return storage.managers().all().stream()
        .map(manager -> ManagerViews.describe(manager, queues))
        .toList();
  }

  QueueActions actionsOn(MessageQueue queue) {
    return new QueueActions(this, reads, clients, queue);
  }

  Previews previewOf(MessageQueue queue) {
    return new Previews(actionsOn(queue), destinations);
  }

  HeldMessages heldIn(MessageQueue queue) {
    return new HeldMessages(queue, sessions(), clients.prefetchesOf(queue), reads, previews());
  }

  QueueTotals totalsFor(User user) {
    return QueueSums.of(
        queues().stream().filter(queue -> user.views(Listings.descriptionOf(queue))).toList(),
        storage.now());
  }

  /** Returns what tells this start of the broker from any other. */
  String runId() {
    return runId;
  }

  Sent send(Draft draft, Address destination, User user) {
    EncodedMessage message = Drafts.encode(draft, destination, storage.now());
    String name = Destinations.plainName(destination);
    boolean wasMissing = destinations.find(name) == null;
    step(() -> router.send(destination, message, new Client(-1, null, user), waiter, null).await());
    boolean created = wasMissing && destinations.find(name) != null;
    return new Sent(requireNonNull(message.messageId()), name, created);
  }

  JobActions jobActionsFor(User user) {
    return new JobActions(scheduler, actionsOn(scheduler.queue()), router.routes(), user);
  }

  MessageMover moverTo(String queueName) {
    return MessageMover.to(queueName, router, waiter);
  }

  MessageMover moverBack(MessageQueue source, User user) {
    return MessageMover.back(source, user, router, waiter);
  }

  /** Has the stores give back the disk of messages that have been purged. */
  void reclaimDisk() {
    storage.wakeMaintenance();
  }

  /** Takes one bounded step of a change. The broker does not close in the middle of it. */
  void step(Runnable step) {
    steps.readLock().lock();
    try {
      checkOpen();
      step.run();
    } finally {
      steps.readLock().unlock();
    }
  }

  void awaitDurable() {
    storage.log().sync();
  }

  Backup backUp(String directory) {
    return backups.make(directory);
  }

  /** Copies the store as it is now and completes the copy, while work goes on. */
  public void copyTo(NewStore copy, BiConsumer<Long, Long> progress) {
    backups.copyTo(copy, progress);
  }

  /** Returns what one call reads the start of large bodies with. */
  BodySource previews() {
    return new BodyReads(storage, PREVIEW_TIMEOUT);
  }

  void checkOpen() {
    if (closed) {
      throw Refusal.unavailable("The broker has been closed.");
    }
  }

  /** Waits for the steps under way, and allows no more. */
  @Override
  public void close() {
    waiter.abort();
    steps.writeLock().lock();
    try {
      closed = true;
    } finally {
      steps.writeLock().unlock();
    }
  }
}
