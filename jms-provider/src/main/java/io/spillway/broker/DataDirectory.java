package io.spillway.broker;

import io.spillway.config.BrokerSettings;
import io.spillway.link.BrokerException;
import io.spillway.platform.Disk;
import java.nio.file.Path;
import java.util.Set;

/** A broker's directory, locked against every other broker for as long as it is open. */
final class DataDirectory implements AutoCloseable {
  private static final String LOCK_FILE = "lock";
  private static final Set<String> FOLDERS = Set.of("journal", "index", "spill", "lookup");

  private final Disk disk;
  private final Path path;
  private final boolean temporary;
  private final Disk.Lock lock;

  DataDirectory(Disk disk, BrokerSettings settings) {
    this.disk = disk;
    this.temporary = !settings.persistent();
    this.path = temporary ? disk.createTemporaryDirectory() : settings.dataDir();
    disk.createDirectories(path);
    this.lock =
        disk.tryLock(path.resolve(LOCK_FILE))
            .orElseThrow(
                () ->
                    new BrokerException(
                        BrokerException.Reason.IN_USE,
                        "The data directory "
                            + path
                            + " is in use by another broker, in this or another process. Stop that one, or give this one its own dataDir."));
  }

  Path path() {
    return path;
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
