package io.spillway.broker;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import io.spillway.platform.Disk;
import io.spillway.store.ClusterMarker;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A broker's directory, locked against every other broker for as long as it is open. */
final class DataDirectory implements AutoCloseable {
  private static final String LOCK_FILE = "lock";
  private static final Set<String> FOLDERS =
      Set.of("journal", "index", "spill", "lookup", "bodies");

  private final Disk disk;
  private final Path path;
  private final boolean temporary;
  private final Disk.Lock lock;

  DataDirectory(Disk disk, BrokerSettings settings) {
    this(disk, settings, false);
  }

  /** With {@code ofNode}, the broker is that of a cluster's node, which holds the lock itself. */
  DataDirectory(Disk disk, BrokerSettings settings, boolean ofNode) {
    this.disk = disk;
    this.temporary = !settings.persistent();
    this.path = temporary ? disk.createTemporaryDirectory() : settings.dataDir();
    if (!ofNode && ClusterMarker.isIn(disk, path)) {
      throw new IllegalStateException(
          "The data directory %s belongs to a node of a cluster, and only that node may change it. Start it with its cluster.* settings."
              .formatted(path));
    }
    disk.createDirectories(path);
    this.lock = ofNode ? () -> {} : disk.tryLock(path.resolve(LOCK_FILE)).orElseThrow(this::inUse);
  }

  static boolean isFree(Disk disk, Path path) {
    disk.createDirectories(path);
    Optional<Disk.Lock> lock = disk.tryLock(path.resolve(LOCK_FILE));
    lock.ifPresent(Disk.Lock::close);
    return lock.isPresent();
  }

  private BrokerException inUse() {
    return BrokerErrors.inUse(
        "The data directory %s is in use by another broker, in this or another process. Stop that one, or give this one its own dataDir."
            .formatted(path));
  }

  Path path() {
    return path;
  }

  /** Deletes all that is stored, and nothing else. The next start sweeps its body files away. */
  void deleteStore() {
    // The journal goes last, and by one rename: a crash in between leaves a whole store or none.
    Path discarded = path.resolve("journal.deleted");
    for (String name : List.of("lookup", "spill", "index", "journal.deleted")) {
      if (disk.exists(path.resolve(name))) {
        delete(path.resolve(name));
      }
    }
    if (disk.exists(path.resolve("journal"))) {
      disk.syncDirectory(path);
      disk.rename(path.resolve("journal"), discarded);
      disk.syncDirectory(path);
      delete(discarded);
    }
  }

  @Override
  public void close() {
    lock.close();
    if (temporary) {
      delete(path);
    }
  }

  private void delete(Path directory) {
    for (String name : disk.list(directory)) {
      if (FOLDERS.contains(name)) {
        delete(directory.resolve(name));
      } else {
        disk.delete(directory.resolve(name));
      }
    }
    disk.delete(directory);
  }
}
