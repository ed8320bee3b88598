package io.spillway.broker.storage;

import io.spillway.broker.log.ClusterRole;
import io.spillway.broker.log.CommitLog;
import io.spillway.broker.log.LocalCommitLog;
import io.spillway.config.BrokerSettings;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.WorkerHealth;
import io.spillway.store.body.BodyStore;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A broker's journal, I/O managers and scratch file, the budgets for the memory and disk that they
 * use, and the series from which ids and sequence numbers are taken.
 */
public final class Storage implements AutoCloseable {
  private static final int PAGE_BYTES = 4096;
  private static final int MIN_CACHE_PAGES = 256;
  private static final int MAX_CACHE_PAGES = 4096;

  private final InstantSource clock;
  private final MemoryBudget memory;
  private final WorkerHealth workers;
  private final IoManagers managers;
  private final DiskFloor diskFloor;
  private final MessageStore journal;
  private final CommitLog log;
  private final BodyStorage bodies;
  private final ScratchFile scratch;
  private final CommitRetries retries = new CommitRetries();
  private final AtomicLong lastNumber = new AtomicLong();

  /** Opens the stores in a data directory that the caller has locked, and recovers them. */
  public Storage(Platform machine, Path directory, BrokerSettings settings) {
    this(machine, directory, settings, ClusterRole.NONE);
  }

  /** Opens the stores of a cluster's node, for the role that it has now. */
  public Storage(Platform machine, Path directory, BrokerSettings settings, ClusterRole role) {
    int cachePages = cachePagesFor(settings);
    Path spillDirectory = directory.resolve("spill");
    workers = new WorkerHealth(machine.scheduler());
    clock = machine.clock();
    memory = new MemoryBudget(settings.memoryLimit());
    managers = new IoManagers(machine, directory, settings, cachePages, this::journalIfOpen);
    var platform = new Platform(managers.dataDisk(), clock, workers);
    diskFloor = managers.byDefault().floor();
    scratch = new ScratchFile(platform, spillDirectory.resolve("lookup"), 2 * cachePages);
    var options = StoreOptions.durable(directory, settings.journalFileSize(), cachePages);
    MessageStore opened = null;
    boolean complete = false;
    try {
      managers.byDefault().spill().checkVersion();
      MessageStore.checkVersion(platform.disk(), options);
      managers.claimDeclared();
      managers.all().forEach(manager -> manager.spill().checkVersion());
      // First, since recovery may need the room.
      for (IoManager manager : managers.all()) {
        if (role == ClusterRole.NONE) {
          manager.spill().discardAfterCrash();
        } else {
          manager.spill().discardAfterLeading();
        }
      }
      opened = MessageStore.open(platform, options, diskFloor, role.replicator());
      journal = opened;
      log = role.commitLog(journal);
      managers.resume(journal.storeId());
      stores().forEach(store -> lastNumber.accumulateAndGet(store.lastNumber(), Math::max));
      bodies = new BodyStorage(managers, journal, machine);
      role.attach(journal, bodies.store());
      bodies.store().start(settings.deleteAllMessagesOnStartup());
      managers.setServing(true);
      complete = true;
    } finally {
      if (!complete) {
        abandon(opened);
      }
    }
  }

  /** A checkpoint may write a few times this many pages, and they have to fit below the floor. */
  private static int cachePagesFor(BrokerSettings settings) {
    long bytes = settings.memoryLimit() / 16;
    if (settings.diskFloor() > 0) {
      bytes = Math.min(bytes, settings.diskFloor() / 8);
    }
    return (int) Math.max(MIN_CACHE_PAGES, Math.min(MAX_CACHE_PAGES, bytes / PAGE_BYTES));
  }

  private void abandon(@Nullable MessageStore opened) {
    try (managers) {
      if (opened != null) {
        opened.close();
      }
    }
  }

  /** The floor asks for it while it is being opened. */
  private List<MessageStore> journalIfOpen() {
    return Stream.ofNullable(journal).toList();
  }

  public long now() {
    return clock.millis();
  }

  /**
   * Tells what makes the broker unhealthy: a disk that refuses writes, a failed sync, an index that
   * cannot be rebuilt, or background work that is failing. It takes no lock and does no I/O. A
   * declared I/O manager has its own {@link IoManager#fault}.
   */
  public Optional<String> fault() {
    return journal.fault().or(managers.byDefault()::fault).or(workers::fault);
  }

  /** Returns the scheduler for background work whose failure is a {@link #fault}. */
  public Scheduler scheduler() {
    return workers;
  }

  public MemoryBudget memory() {
    return memory;
  }

  public BodyStore bodies() {
    return bodies.store();
  }

  public IoManagers managers() {
    return managers;
  }

  /** Returns the floor of the journal's volume. */
  public DiskFloor diskFloor() {
    return diskFloor;
  }

  public CommitRetries retries() {
    return retries;
  }

  public MessageStore journal() {
    return journal;
  }

  /** Names the store of a tier for a manager's queues. For memory, that is the spill files. */
  public StoreRef ref(StorageTier tier, IoManager manager) {
    return tier == StorageTier.JOURNAL
        ? new StoreRef(tier, managers.byDefault())
        : new StoreRef(StorageTier.SPILL, manager);
  }

  /** Returns the store that {@link #ref} names, and creates it if need be. */
  public MessageStore store(StorageTier tier, IoManager manager) {
    return tier == StorageTier.JOURNAL ? journal : manager.spill().open();
  }

  public MessageStore store(StoreRef store) {
    return store(store.tier(), store.manager());
  }

  /** Returns the log through which every durable change is made. */
  public CommitLog log() {
    return log;
  }

  /** Returns the log of a store. That of the spill files is never synced. */
  public CommitLog log(StorageTier tier, IoManager manager) {
    return tier == StorageTier.JOURNAL ? log : new LocalCommitLog(store(tier, manager));
  }

  public CommitLog log(StoreRef store) {
    return log(store.tier(), store.manager());
  }

  /** Names every store, whether or not it is open, the journal first. */
  public List<StoreRef> allStores() {
    return Stream.concat(
            Stream.of(ref(StorageTier.JOURNAL, managers.byDefault())),
            managers.all().stream().map(manager -> ref(StorageTier.SPILL, manager)))
        .toList();
  }

  /** Returns the stores that hold anything, the journal first. */
  public Map<StoreRef, MessageStore> openStores() {
    Map<StoreRef, MessageStore> stores = new LinkedHashMap<>();
    stores.put(ref(StorageTier.JOURNAL, managers.byDefault()), journal);
    for (IoManager manager : managers.all()) {
      manager.spillStore().ifPresent(spill -> stores.put(ref(StorageTier.SPILL, manager), spill));
    }
    return stores;
  }

  public Collection<MessageStore> stores() {
    return openStores().values();
  }

  /** Has the stores clean up and reclaim disk now. */
  public void wakeMaintenance() {
    stores().forEach(MessageStore::wakeMaintenance);
  }

  /** Takes numbers for ids or sequences, which come from one series, and returns the first. */
  public long allocateSequences(long count) {
    return lastNumber.getAndAdd(count) + 1;
  }

  public ScratchFile scratch() {
    return scratch;
  }

  /** Makes an orderly end for a cluster's node, whose non-persistent messages are not kept. */
  public void sealJournal() {
    scratch.close();
    journal.seal();
  }

  /** Makes an orderly end, once every queue has been shut down. */
  public void seal() {
    scratch.close();
    journal.seal();
    managers.setServing(false);
    bodies.syncSpilled();
    managers.seal(journal.storeId());
    bodies.drain();
  }

  @Override
  public void close() {
    try (managers;
        journal;
        scratch;
        bodies) {
      retries.retry();
    }
  }
}
