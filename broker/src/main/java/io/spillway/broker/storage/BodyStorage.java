package io.spillway.broker.storage;

import io.spillway.platform.Platform;
import io.spillway.store.MessageStore;
import io.spillway.store.body.BodyFiles;
import io.spillway.store.body.BodyStore;
import java.util.OptionalLong;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins the body files to a broker's I/O managers, and to the stores that point to them. */
final class BodyStorage implements BodyStore.Indexes, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BodyStorage.class);

  private final IoManagers managers;
  private final MessageStore journal;
  private final BodyStore store;
  private volatile boolean closed;

  /** Takes stores that are open and recovered. It starts no work. */
  BodyStorage(IoManagers managers, MessageStore journal, Platform machine) {
    this.managers = managers;
    this.journal = journal;
    this.store = new BodyStore(this, machine.clock());
    for (IoManager each : managers.all()) {
      store.add(
          new BodyFiles(
              each.name(),
              each.disk(),
              each.directory(),
              journal.storeId(),
              each.executor(),
              machine.secrets()),
          each.scheduler());
    }
    journal.setBodyListener(store);
    managers.all().forEach(manager -> manager.spill().setBodyListener(store));
  }

  BodyStore store() {
    return store;
  }

  @Override
  public OptionalLong inJournal(UUID id) {
    return journal.bodyLength(id);
  }

  @Override
  public OptionalLong inSpillFiles(UUID id) {
    return managers.all().stream()
        .flatMap(manager -> manager.spillStore().stream())
        .map(spill -> spill.bodyLength(id))
        .filter(OptionalLong::isPresent)
        .findFirst()
        .orElse(OptionalLong.empty());
  }

  /** A collector on a stalled volume may outlive the stores, and must then delete nothing. */
  @Override
  public void syncJournal() {
    if (closed) {
      throw new IllegalStateException("The broker is closed.");
    }
    journal.await(journal.end());
  }

  /**
   * Syncs the bodies of non-persistent messages, for an orderly close. Once the spill files are
   * sealed, a power cut must not take away what they point to.
   */
  void syncSpilled() {
    for (IoManager manager : managers.all()) {
      try {
        manager.guard().bounded(() -> store.syncSpilled(manager.name()), true, late -> {});
      } catch (RuntimeException e) {
        if (manager.isDefault()) {
          throw e;
        }
        LOG.error("{} could not save the bodies of non-persistent messages", manager, e);
      }
    }
  }

  /** Removes the garbage that is known, for an orderly close. The next start finds the rest. */
  void drain() {
    for (IoManager manager : managers.all()) {
      try {
        if (!manager.isStalled()) {
          manager.guard().release(() -> store.drain(manager.name()));
        }
      } catch (RuntimeException e) {
        LOG.warn("{} keeps unused body files until the next start. {}", manager, e.getMessage());
      }
    }
  }

  @Override
  public void close() {
    managers.setServing(false);
    try {
      for (IoManager manager : managers.all()) {
        manager.guard().release(() -> store.stop(manager.name()));
      }
    } finally {
      closed = true;
    }
  }
}
