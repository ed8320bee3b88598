package io.spillway.broker.paging;

import io.spillway.broker.storage.StorageFixture;
import java.util.List;

/** One queue's cache and backlog, with no queue around them. */
public abstract class PagingFixture extends StorageFixture {
  protected Backlog backlog;
  protected MessageCache cache;
  protected Timers timers;
  protected LookupTrees lookups;

  protected void openPaging(String options) {
    openStorage(options);
    backlog = new Backlog(storage, identity);
    cache = new MessageCache(storage, backlog, identity.settings());
    timers = new Timers(backlog);
    lookups = new LookupTrees(storage, backlog, cache, timers);
  }

  /** Caches a message or spills it, as a queue would. */
  protected void place(QueueEntry entry) {
    if (cache.wouldKeep(entry.key(), entry.cost())) {
      cache.insert(entry);
    } else {
      backlog.spill(List.of(entry), 0);
      cache.spillFrom(entry.key());
    }
  }

  /** Takes a waiting message out, as a delivery would. */
  protected void takeOut(QueueEntry entry) {
    cache.takeOut(entry);
    lookups.remove(entry);
    backlog.markInFlight(entry);
    cache.consumed(entry);
  }
}
