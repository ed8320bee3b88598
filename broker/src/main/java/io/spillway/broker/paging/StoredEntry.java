package io.spillway.broker.paging;

import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.IndexEntry;

/** A message in one queue, known only by its index entry. */
public record StoredEntry(IndexEntry indexed, StorageTier tier) {
  public long key() {
    return indexed.key();
  }

  boolean hasExpired(long nowMillis) {
    return indexed.expiration() != 0 && indexed.expiration() <= nowMillis;
  }
}
