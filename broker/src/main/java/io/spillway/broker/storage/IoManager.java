package io.spillway.broker.storage;

import io.spillway.config.IoManagerSettings;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.DiskReserve;
import io.spillway.store.MessageStore;
import io.spillway.store.SpillFiles;
import io.spillway.store.StoreOptions;
import io.spillway.store.WorkerHealth;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A directory, usually on a volume of its own, with the threads and the disk floor that serve it.
 * It holds the body files and the spill files of its queues. The default manager's directory is the
 * data directory, and its floor is also the journal's. Thread-safe.
 */
public final class IoManager {
  private static final int GUARD_THREADS = 4;
  private static final long IDLE_SECONDS = 10;

  private final IoManagerSettings settings;
  private final WorkerHealth workers;
  private final DiskReserve reserve;
  private final ThreadPoolExecutor bodyThreads;
  private final ThreadPoolExecutor guardThreads;
  private final StallGuard guard;
  private final Disk disk;
  private final DiskFloor floor;
  private final SpillFiles spill;
  private final MemoryShare memory;

  /**
   * Makes a manager, and touches no file but its reserve.
   *
   * @param reserve the disk of its directory
   * @param dataDisk the disk of the data directory
   * @param otherStores those that share its volume
   */
  IoManager(
      IoManagerSettings settings,
      Platform machine,
      DiskReserve reserve,
      Disk dataDisk,
      StoreOptions spillOptions,
      MemoryShare memory,
      Supplier<List<MessageStore>> otherStores) {
    this.settings = settings;
    this.reserve = reserve;
    this.memory = memory;
    this.workers =
        new WorkerHealth((name, step) -> machine.scheduler().start(threadName(name), step));
    this.bodyThreads = pool(threadName("spillway-bodies"), settings.threads());
    this.guardThreads = pool(threadName("spillway-volume"), GUARD_THREADS);
    this.guard = new StallGuard(settings, machine.clock(), guardThreads);
    this.disk =
        isDefault() ? reserve : new GuardedDisk(directory(), reserve, guard, false, dataDisk);
    Disk bounded =
        isDefault() ? reserve : new GuardedDisk(directory(), reserve, guard, true, dataDisk);
    Supplier<Collection<MessageStore>> stores =
        () -> Stream.concat(otherStores.get().stream(), spillStore().stream()).toList();
    this.floor = new DiskFloor(settings, bounded, reserve, guard, machine.clock(), stores);
    this.spill =
        new SpillFiles(new Platform(bounded, machine.clock(), workers), spillOptions, floor);
  }

  private static ThreadPoolExecutor pool(String name, int threads) {
    var pool =
        new ThreadPoolExecutor(
            threads,
            threads,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              // Inherited thread-locals or a context loader would pin the application.
              var thread = new Thread(null, task, name, 0, false);
              thread.setContextClassLoader(IoManager.class.getClassLoader());
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private String threadName(String job) {
    return isDefault() ? job : job + "-" + name();
  }

  public String name() {
    return settings.name();
  }

  public boolean isDefault() {
    return settings.isDefault();
  }

  public Path directory() {
    return settings.directory();
  }

  /**
   * Returns the disk for body files. A call on it waits as long as the volume does, so make it on
   * {@link #executor} or on an embedded client's own thread, and with no shared lock held.
   */
  public Disk disk() {
    return disk;
  }

  /** Returns the threads for body files. They start on demand. */
  public Executor executor() {
    return bodyThreads;
  }

  /** Tells whether work is queued for those threads. */
  public boolean hasQueuedWork() {
    return !bodyThreads.getQueue().isEmpty();
  }

  /** Returns the scheduler for background work. A failure there is this manager's fault. */
  public WorkerHealth scheduler() {
    return workers;
  }

  /** Returns the floor, which admits nothing while the volume is stalled. */
  public DiskFloor floor() {
    return floor;
  }

  /**
   * Tells whether a message may be spilled, and counts it if so. It creates the spill files now, so
   * that a sender who meets a stall there waits, and does not fail.
   */
  public boolean admitSpill(long bytes) {
    try {
      boolean admitted = floor.admit(bytes);
      if (admitted) {
        spill.open();
      }
      return admitted;
    } catch (VolumeStalledException e) {
      return false;
    }
  }

  public MemoryShare memory() {
    return memory;
  }

  /** Tells why its files or threads are failing; empty if they are not. It does no I/O. */
  public Optional<String> fault() {
    return spillStore().flatMap(MessageStore::fault).or(workers::fault);
  }

  /** Tells whether the volume has stopped answering. It does no I/O. */
  public boolean isStalled() {
    return guard.seemsStalled();
  }

  /** Sets what is run, with no lock held, when a stalled volume answers again. */
  public void onRecovery(Runnable listener) {
    guard.onRecovery(listener);
  }

  StallGuard guard() {
    return guard;
  }

  SpillFiles spill() {
    return spill;
  }

  /** Returns the spill files' store, if anything has spilled. */
  public Optional<MessageStore> spillStore() {
    return Optional.ofNullable(spill.ifOpen());
  }

  @Override
  public String toString() {
    return "I/O manager '" + name() + "'";
  }

  /** Closes its files, and then unlocks. On a stalled volume both happen once it answers. */
  void close(Runnable unlock) {
    try {
      spill.close();
    } finally {
      bodyThreads.shutdown();
      guard.release(reserve::close);
      guard.release(unlock);
      guardThreads.shutdown();
    }
  }
}
