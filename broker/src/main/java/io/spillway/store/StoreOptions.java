package io.spillway.store;

import io.spillway.index.Index;
import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import java.nio.file.Path;

/**
 * Where and how a message store is kept.
 *
 * @param durable false for the spill store, which a crash discards and so is not synced
 * @param cachePages how many index pages stay in memory
 */
public record StoreOptions(
    Path journalDirectory, Path indexDirectory, int segmentSize, boolean durable, int cachePages) {
  private static final int OFFLINE_SEGMENT_SIZE = 32 << 20;
  private static final int OFFLINE_CACHE_PAGES = 1024;

  /** Describes the store of persistent messages in a broker's data directory. */
  public static StoreOptions durable(Path dataDir, int segmentSize, int cachePages) {
    return new StoreOptions(
        dataDir.resolve("journal"), dataDir.resolve("index"), segmentSize, true, cachePages);
  }

  /** Describes that store for a tool, which has no broker's settings. */
  public static StoreOptions offline(Path dataDir) {
    return durable(dataDir, OFFLINE_SEGMENT_SIZE, OFFLINE_CACHE_PAGES);
  }

  Journal.Options journal() {
    return new Journal.Options(journalDirectory, segmentSize, durable);
  }

  Index openIndex(Disk disk) {
    Index.Safety safety = durable ? Index.Safety.DOUBLE_WRITE : Index.Safety.SCRATCH;
    return Index.open(disk, indexDirectory, safety, cachePages);
  }
}
