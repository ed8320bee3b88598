package io.spillway.broker.storage;

import java.util.List;

/** Where a queued message would be read from, were it dropped from memory. */
public enum StorageTier {
  /** Nowhere yet: it has to be spilled first. */
  MEMORY,
  JOURNAL,
  SPILL;

  /** The tiers that are on disk. */
  public static final List<StorageTier> STORES = List.of(JOURNAL, SPILL);
}
