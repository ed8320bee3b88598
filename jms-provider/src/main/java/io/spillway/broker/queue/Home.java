package io.spillway.broker.queue;

import java.util.List;

/** Where a queued message would be read from, were it dropped from memory. */
public enum Home {
  /** Nowhere yet: it has to be spilled first. */
  MEMORY,
  JOURNAL,
  SPILL;

  /** The homes that are on disk. */
  public static final List<Home> STORES = List.of(JOURNAL, SPILL);
}
