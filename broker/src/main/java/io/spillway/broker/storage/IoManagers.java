package io.spillway.broker.storage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.spillway.config.BrokerSettings;
import io.spillway.config.IoManagerSettings;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.DiskReserve;
import io.spillway.store.ManagerDirectories;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.StoredQueue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's I/O managers, and which of them serves a destination. Thread-safe once open. */
public final class IoManagers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(IoManagers.class);
  private static final int MIN_CACHE_PAGES = 256;

  private final BrokerSettings settings;
  private final Platform machine;
  private final DiskReserve dataDisk;
  private final int cachePages;

  /** The manager whose spill files held a queue's messages at the start, by the queue's id. */
  private final Map<Long, IoManager> spilledWith = new ConcurrentHashMap<>();

  private volatile List<IoManager> all = List.of();
  private @Nullable ManagerDirectories directories;

  /**
   * Makes the default manager.
   *
   * @param cachePages what all the spill files' indexes share
   * @param journal returns the journal's store, once it is open
   */
  IoManagers(
      Platform machine,
      Path dataDir,
      BrokerSettings settings,
      int cachePages,
      Supplier<List<MessageStore>> journal) {
    this.settings = settings;
    this.machine = machine;
    this.cachePages = Math.max(MIN_CACHE_PAGES, cachePages / settings.ioManagers().size());
    IoManagerSettings own = settings.ioManagers().get(0).in(dataDir);
    this.dataDisk = new DiskReserve(machine, dataDir, own.diskFloor(), settings.journalFileSize());
    add(own, dataDisk, dataDir.resolve("spill").resolve("index"), journal);
  }

  /** Throws whatever a start would refuse about the managers' directories. Changes nothing. */
  public static void check(Disk disk, BrokerSettings settings) {
    ManagerDirectories.check(disk, settings.dataDir(), directoriesOf(settings));
  }

  private static Map<String, Path> directoriesOf(BrokerSettings settings) {
    return declaredIn(settings).stream()
        .collect(toMap(IoManagerSettings::name, IoManagerSettings::directory));
  }

  private static List<IoManagerSettings> declaredIn(BrokerSettings settings) {
    return settings.ioManagers().stream().filter(each -> !each.isDefault()).toList();
  }

  /** Takes the declared managers' directories into use, or throws with the cause. */
  void claimDeclared() {
    Path dataDir = byDefault().directory();
    ManagerDirectories claimed =
        ManagerDirectories.claim(dataDisk, dataDir, directoriesOf(settings));
    directories = claimed;
    try {
      for (IoManagerSettings own : declaredIn(settings)) {
        var reserve =
            new DiskReserve(machine, own.directory(), own.diskFloor(), settings.spillFileSize());
        // With its index on the journal's volume, a stall can never leave the index half changed.
        add(own, reserve, ManagerDirectories.spillIndexOf(dataDir, own.name()), List::of);
      }
    } catch (RuntimeException e) {
      directoriesOf(settings).keySet().forEach(claimed::unlock);
      throw e;
    }
  }

  private void add(
      IoManagerSettings own, DiskReserve reserve, Path index, Supplier<List<MessageStore>> others) {
    Path files = own.directory().resolve("spill");
    var options = new StoreOptions(files, index, settings.spillFileSize(), false, cachePages);
    long share = settings.memoryLimit() / 4 * 3 / settings.ioManagers().size();
    var memory = new MemoryShare(own.isDefault() ? MemoryShare.UNLIMITED : share);
    var manager = new IoManager(own, machine, reserve, dataDisk, options, memory, others);
    all = Stream.concat(all.stream(), Stream.of(manager)).toList();
  }

  /** Reopens the spill files that an orderly close has left, and deletes any others. */
  void resume(long storeId) {
    all.forEach(manager -> manager.spill().resume(storeId));
    for (IoManager manager : all.size() == 1 ? List.<IoManager>of() : all) {
      manager.spillStore().ifPresent(store -> noteSpilledQueues(manager, store));
    }
  }

  private void noteSpilledQueues(IoManager manager, MessageStore store) {
    List<Long> transactions = store.openTransactionIds();
    for (StoredQueue queue : store.queues()) {
      if (queue.count() > 0 || transactions.stream().anyMatch(id -> hasSent(store, id, queue))) {
        spilledWith.put(queue.id(), manager);
      }
    }
  }

  private static boolean hasSent(MessageStore store, long transactionId, StoredQueue queue) {
    return store.transactionRows(transactionId, queue.id(), false, 0, 1).stream()
        .anyMatch(row -> row.queueId() == queue.id());
  }

  /** Returns the default manager first. */
  public List<IoManager> all() {
    return all;
  }

  public IoManager byDefault() {
    return all.get(0);
  }

  /** Returns the manager that the settings give to the name of a queue or a topic. */
  public IoManager forDestination(String name) {
    return all.size() == 1 ? byDefault() : named(settings.ioManagerOf(name));
  }

  public IoManager named(String name) {
    return all.stream().filter(manager -> manager.name().equals(name)).findAny().orElseThrow();
  }

  /**
   * Returns the manager of a queue that is being made. One that has spilled messages from before a
   * restart stays with them for this run, even if the settings have since given it to another.
   */
  public IoManager forQueue(QueueIdentity queue) {
    QueueDescription description = queue.description();
    IoManager assigned = description == null ? byDefault() : forDestination(description.name());
    IoManager former = spilledWith.remove(queue.id());
    if (former == null || former.equals(assigned)) {
      return assigned;
    }
    LOG.warn(
        "{} stays with {}, which holds its non-persistent messages. It moves to {} at the first start at which it has none.",
        queue,
        former,
        assigned);
    return former;
  }

  /** Returns the disk of the data directory. */
  Disk dataDisk() {
    return dataDisk;
  }

  void setServing(boolean serving) {
    all.forEach(manager -> manager.guard().setServing(serving));
  }

  /** Saves the spill files. A manager that fails loses only its own non-persistent messages. */
  void seal(long storeId) {
    setServing(false);
    for (IoManager manager : all.subList(1, all.size())) {
      try {
        manager.spill().seal(storeId);
      } catch (RuntimeException e) {
        LOG.error("{} could not save its non-persistent messages", manager, e);
      }
    }
    byDefault().spill().seal(storeId);
  }

  @Override
  public void close() {
    setServing(false);
    for (IoManager manager : all.subList(1, all.size())) {
      try {
        manager.close(() -> requireNonNull(directories).unlock(manager.name()));
      } catch (RuntimeException e) {
        LOG.warn("{} could not close its files. {}", manager, e.getMessage());
      }
    }
    byDefault().close(() -> {});
  }
}
