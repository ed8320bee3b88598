package io.spillway.tools;

import io.spillway.journal.JournalSurvey;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import java.nio.file.Path;
import java.util.Optional;

/** The data directory of a broker that is not running, locked so that none starts. */
final class OfflineStore implements AutoCloseable {
  private final Platform platform;
  private final StoreOptions options;
  private final Disk.Lock lock;

  OfflineStore(Platform platform, Path directory) {
    this.platform = platform;
    this.options = StoreOptions.offline(directory);
    Disk disk = platform.disk();
    if (disk.list(options.journalDirectory()).isEmpty()) {
      throw new StoreToolException(
          directory + " is not a Spillway data directory: it has no journal.");
    }
    // A running broker always has a lock file. Creating one here would change the directory.
    Path lockFile = directory.resolve("lock");
    Optional<Disk.Lock> acquired =
        disk.exists(lockFile) ? disk.tryLock(lockFile) : Optional.of(() -> {});
    if (acquired.isEmpty()) {
      throw new StoreToolException(
          directory + " is in use by a broker. Stop it first, or work on a backup.");
    }
    this.lock = acquired.get();
  }

  /** Reads the journal, changing nothing. */
  void survey(Inspection inspection) {
    JournalSurvey.run(platform.disk(), options.journalDirectory(), inspection);
  }

  /** Recovers the store as a broker would, with no background work to move anything afterwards. */
  MessageStore open() {
    return MessageStore.open(
        new Platform(platform.disk(), platform.clock(), (name, step) -> new Idle()),
        options,
        DiskLimits.NONE);
  }

  @Override
  public void close() {
    lock.close();
  }

  private static final class Idle implements Scheduler.Worker {
    @Override
    public void wakeWithin(long millis) {}

    @Override
    public void close() {}
  }
}
