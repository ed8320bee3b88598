package io.spillway.broker.queue;

import io.spillway.store.index.IndexEntry;

/** A message in one queue, known only by its index entry. */
record StoredEntry(IndexEntry indexed, StorageTier tier) {
  long key() {
    return indexed.key();
  }

  boolean hasExpired(long nowMillis) {
    return indexed.expiration() != 0 && indexed.expiration() <= nowMillis;
  }
}
