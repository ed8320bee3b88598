package io.spillway.broker.queue;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.platform.Disk;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The scratch index that holds every queue's look-up trees. It is made on first use and lasts until
 * the broker stops. Guarded by its monitor.
 */
final class LookupFile implements AutoCloseable {
  private final Disk disk;
  private final Path directory;
  private final int cachePages;
  private @Nullable Index index;
  private long trees;

  LookupFile(Disk disk, Path directory, int cachePages) {
    this.disk = disk;
    this.directory = directory;
    this.cachePages = cachePages;
  }

  /** Returns an empty tree of value hash and message key. Use it only under this monitor. */
  synchronized Tree newTree() {
    if (index == null) {
      index = Index.open(disk, directory, Index.Safety.SCRATCH, cachePages);
    }
    return index.tree(++trees, 2, 0);
  }

  @Override
  public synchronized void close() {
    if (index != null) {
      index.close();
      index = null;
      Index.delete(disk, directory);
      disk.delete(directory);
    }
  }
}
