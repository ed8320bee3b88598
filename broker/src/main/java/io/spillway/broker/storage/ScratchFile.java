package io.spillway.broker.storage;

import io.spillway.index.Index;
import io.spillway.index.Tree;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The scratch index that holds every queue's {@link ScratchTree}s. It is made on first use, and
 * deleted when its last tree goes or when anything fails inside it. Guarded by its monitor.
 */
public final class ScratchFile implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ScratchFile.class);
  private static final int ROWS_PER_PAGE = 32;
  private static final long PAUSE_AFTER_FAILURE_MILLIS = 10_000;

  /** Sorting a row takes half as much again as gathering it. */
  private static final int GATHERED_ROWS_PER_PAGE = 32;

  private final Disk disk;
  private final InstantSource clock;
  private final Path directory;
  private final int cachePages;
  private @Nullable Index index;
  private volatile long generation;
  private volatile long pausedUntilMillis;
  private long lastTreeId;
  private int trees;
  private long rows;
  private long gatheredRows;

  ScratchFile(Platform platform, Path directory, int cachePages) {
    this.disk = platform.disk();
    this.clock = platform.clock();
    this.directory = directory;
    this.cachePages = cachePages;
  }

  /** Returns a number that changes whenever all trees are lost. */
  long generation() {
    return generation;
  }

  public boolean hasFailedLately() {
    return clock.millis() < pausedUntilMillis;
  }

  /** Tells whether the trees are too small to need the disk. */
  synchronized boolean fitsInCache() {
    return trees + rows / ROWS_PER_PAGE < cachePages;
  }

  synchronized void countRows(long change) {
    rows += change;
  }

  /** Takes heap for rows that wait to be inserted, if there is any. A negative number frees it. */
  public synchronized boolean reserveGathered(long count) {
    boolean fits = count <= 0 || gatheredRows + count <= (long) cachePages * GATHERED_ROWS_PER_PAGE;
    gatheredRows += fits ? count : 0;
    return fits;
  }

  /** Returns an empty tree, to be used only through {@link #attempt}; null if that fails. */
  synchronized @Nullable Tree newTree(int keyWords, int valueWords) {
    if (index == null) {
      attempt(this::open);
    }
    if (index == null) {
      return null;
    }
    trees++;
    return index.tree(++lastTreeId, keyWords, valueWords);
  }

  private boolean open() {
    if (generation > 0) {
      deleteFiles(); // In case that failed before.
    }
    index = Index.open(disk, directory, Index.Safety.SCRATCH, cachePages);
    return true;
  }

  /** Runs a call on a tree. If the call throws, any tree may be half changed, so all are lost. */
  synchronized boolean attempt(BooleanSupplier call) {
    boolean returned = false;
    try {
      boolean result = call.getAsBoolean();
      returned = true;
      return result;
    } catch (RuntimeException e) {
      if (!hasFailedLately()) {
        LOG.warn("The look-up trees are lost, and will be built again. {}", e.getMessage());
      }
      return false;
    } finally {
      if (!returned) {
        pausedUntilMillis = clock.millis() + PAUSE_AFTER_FAILURE_MILLIS;
        discard();
      }
    }
  }

  /** The file never shrinks, so it goes with its last tree. */
  synchronized void treeDropped() {
    if (--trees == 0 && disk.exists(directory)) {
      discard();
    }
  }

  private void discard() {
    try {
      close();
    } catch (RuntimeException e) {
      LOG.warn("{} could not be deleted. {}", directory, e.getMessage());
    }
  }

  @Override
  public synchronized void close() {
    Index open = index;
    index = null;
    trees = 0;
    rows = 0;
    generation = generation + 1;
    if (open != null) {
      open.close();
      deleteFiles();
    }
  }

  private void deleteFiles() {
    if (disk.exists(directory)) {
      Index.delete(disk, directory);
      disk.delete(directory);
    }
  }
}
