package io.spillway.store.body;

import io.spillway.platform.Disk;
import io.spillway.platform.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Removes from one folder the files that nothing points to any longer. It is told of each body that
 * may have become garbage. After a start, or if it was told of too many, it sweeps the whole folder
 * instead. Either way it asks the indexes, which are rebuilt first if they are damaged.
 *
 * <p>Its monitor guards the candidates and the worker. The rest belongs to the worker's thread.
 */
final class BodyCollector implements Scheduler.Step {
  /** A short wait lets one sync of the journal, and one of the folder, serve many bodies. */
  private static final long GATHER_MILLIS = 50;

  private static final long PAUSED_MILLIS = 200;
  private static final int PER_STEP = 256;
  private static final int MAX_CANDIDATES = 4096;

  private final BodyStore store;
  private final BodyFiles files;
  private final BodyHolds holds;
  private final SpareBodyFiles spares;
  private final Scheduler scheduler;
  private final Set<UUID> candidates = new LinkedHashSet<>();
  private Scheduler.@Nullable Worker worker;
  private boolean sweepDue;
  private boolean closed;
  private Disk.@Nullable Listing sweep;
  private long foreignFiles;

  BodyCollector(
      BodyStore store,
      BodyFiles files,
      BodyHolds holds,
      SpareBodyFiles spares,
      Scheduler scheduler) {
    this.store = store;
    this.files = files;
    this.holds = holds;
    this.spares = spares;
    this.scheduler = scheduler;
  }

  /** Has a body looked at soon. It may be called under any lock. */
  synchronized void consider(UUID id) {
    if (candidates.size() < MAX_CANDIDATES) {
      candidates.add(id);
    } else {
      sweepDue = true;
    }
    wakeWithin(GATHER_MILLIS);
  }

  /** Has the candidates looked at now, as their files are needed as spares. */
  synchronized void hurry() {
    wakeWithin(0);
  }

  /** Has every file looked at soon. It may be called under any lock. */
  synchronized void sweep() {
    sweepDue = true;
    wakeWithin(GATHER_MILLIS);
  }

  private void wakeWithin(long millis) {
    if (!closed) {
      worker = worker != null ? worker : scheduler.start("spillway-body-collector", this);
      worker.wakeWithin(millis);
    }
  }

  @Override
  public long run() {
    if (store.isDeletionPaused()) {
      return PAUSED_MILLIS;
    }
    if (!spares.areWanted()) {
      spares.giveUpAll();
    }
    boolean more = collectCandidates();
    more |= sweepSome();
    spares.publish();
    return more ? 0 : spares.isEmpty() ? Scheduler.UNTIL_WOKEN : SpareBodyFiles.KEEP_MILLIS;
  }

  /** Tells whether there may be more. */
  private boolean collectCandidates() {
    List<UUID> some;
    synchronized (this) {
      some = candidates.stream().limit(PER_STEP).toList();
      some.forEach(candidates::remove);
    }
    try {
      for (UUID id : garbageAmong(some)) {
        if (!files.has(id)) {
          store.notFoundIn(files, id);
        } else if (!spares.keep(id)) {
          files.delete(id);
        }
      }
    } catch (RuntimeException | Error e) {
      sweepLater();
      throw e;
    }
    return some.size() == PER_STEP;
  }

  /** Leaves it to the retry of a step that has failed. */
  private synchronized void sweepLater() {
    sweepDue = true;
  }

  /** Tells whether the sweep goes on. */
  private boolean sweepSome() {
    try {
      if (sweep == null && takeSweepDue()) {
        sweep = files.disk().openListing(files.folder());
      }
      if (sweep == null) {
        return false;
      }
      List<String> names = sweep.next(PER_STEP);
      deleteOrphans(names.stream().map(BodyFiles::idOf).filter(Objects::nonNull).toList());
      if (names.isEmpty()) {
        endSweep();
      }
      return true;
    } catch (RuntimeException | Error e) {
      sweepLater();
      endSweep();
      throw e;
    }
  }

  private synchronized boolean takeSweepDue() {
    boolean due = sweepDue;
    sweepDue = false;
    return due;
  }

  private void deleteOrphans(List<UUID> found) {
    for (UUID id : garbageAmong(found)) {
      if (store.keepsForeignFiles() && files.has(id) && files.isForeign(id)) {
        foreignFiles++;
      } else {
        files.delete(id);
      }
    }
  }

  private void endSweep() {
    if (foreignFiles > 0) {
      LoggerFactory.getLogger(BodyCollector.class)
          .warn(
              "{} holds {} body files of another store, which are left alone.",
              files.folder(),
              foreignFiles);
      foreignFiles = 0;
    }
    Disk.Listing ended = sweep;
    sweep = null;
    if (ended != null) {
      ended.close();
    }
  }

  /** Returns the bodies that nothing points to, and that no crash can make anything point to. */
  private List<UUID> garbageAmong(List<UUID> ids) {
    List<UUID> suspects = ids.stream().filter(id -> holds.suspect(id, files)).toList();
    List<UUID> garbage = new ArrayList<>();
    try {
      suspects.stream().filter(id -> !store.isIndexed(id)).forEach(garbage::add);
      if (!garbage.isEmpty()) {
        store.syncRemovals();
      }
      if (store.isDeletionPaused()) { // A backup may have copied the journal before those removals.
        garbage.forEach(this::consider);
        garbage.clear();
      }
      garbage.removeIf(id -> !holds.convict(id, files));
    } finally {
      suspects.forEach(id -> holds.convict(id, files));
    }
    garbage.forEach(store::forgetDamage);
    return garbage;
  }

  /** Stops the worker, and waits for the step under way. */
  void close() {
    Scheduler.Worker running;
    synchronized (this) {
      closed = true;
      running = worker;
    }
    if (running != null) {
      running.close();
    }
    endSweep();
  }

  /** Removes the garbage that it knows of, and the spares. Call it after {@link #close}. */
  void drain() {
    spares.giveUpAll();
    boolean more = true;
    while (more) {
      more = !store.isDeletionPaused() && collectCandidates();
    }
  }
}
