package io.spillway.store;

import io.spillway.index.IndexDamagedException;
import io.spillway.index.PageSnapshot;
import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A journal and its index, kept in step: a command is applied to the index as it is appended, so
 * the index always shows the log's end. Only a checkpoint makes that state durable, after the
 * journal has been synced up to it.
 *
 * <p>Whatever ends an action on the index early may have left it half changed, so the index then
 * counts as damaged: it is never saved, and its next user rebuilds it from the journal.
 *
 * <p>Lock order: {@code cutLock}, then this object's monitor, then the journal's own locks. The
 * monitor guards the index, and is not held across a sync except to repair or compact.
 */
final class IndexedLog implements AutoCloseable {
  private static final String HALF_CHANGED = "was left half changed by a failure";

  private final Disk disk;
  private final StoreOptions options;
  private final Journal journal;
  private final Object cutLock = new Object();
  private LiveIndex index;
  private @Nullable String damage;
  private boolean failedBesideIndex;
  private boolean closed;
  private volatile @Nullable String repairFailure;
  private volatile @Nullable PageSnapshot unwrittenCut; // Changed under cutLock.
  private volatile long lastCutPosition;
  private volatile int dirtyPages;
  private volatile long entries;
  private volatile long bytesBeingDiscarded;

  IndexedLog(Disk disk, StoreOptions options, Journal journal, LiveIndex index) {
    this.disk = disk;
    this.options = options;
    this.journal = journal;
    this.index = index;
    Checkpoint last = Checkpoint.of(index.pages().state());
    this.lastCutPosition = last == null ? journal.start() : last.position();
    this.entries = index.catalogue().usage().entries();
  }

  Journal journal() {
    return journal;
  }

  long entries() {
    return entries;
  }

  /** Returns the size of the segments that the index has forgotten and that are still on disk. */
  long bytesBeingDiscarded() {
    return bytesBeingDiscarded;
  }

  Optional<String> fault() {
    return Optional.ofNullable(repairFailure);
  }

  /** Runs an action under the lock. If it meets damage, rebuilds the index and runs it again. */
  <T extends @Nullable Object> T withIndex(Function<LiveIndex, T> action) {
    if (options.durable() && dirtyPages > 2 * options.cachePages()) {
      checkpoint(); // The background has fallen behind, and dirty pages cannot leave the heap.
    }
    try {
      return locked(action);
    } catch (IndexDamagedException e) {
      repair();
      return locked(action);
    }
  }

  private synchronized <T extends @Nullable Object> T locked(Function<LiveIndex, T> action) {
    requireSound();
    failedBesideIndex = false;
    boolean finished = false;
    try {
      T result = action.apply(index);
      dirtyPages = index.pages().dirtyPages();
      entries = index.catalogue().usage().entries();
      finished = true;
      return result;
    } catch (IndexDamagedException e) {
      markDamaged(e);
      throw e;
    } finally {
      if (!finished && !failedBesideIndex && damage == null) {
        damage = HALF_CHANGED;
      }
    }
  }

  private void requireSound() {
    if (damage != null) {
      throw new IndexDamagedException(options.indexDirectory(), damage);
    }
  }

  private synchronized void markDamaged(Throwable cause) {
    if (damage == null) {
      damage = HALF_CHANGED; // There may be no heap to say more.
      damage = "is damaged (" + cause + ")";
    }
  }

  /**
   * Takes a step that can fail without harm to the index, such as a read of the journal. Call it
   * only from within {@link #withIndex}, between changes.
   */
  synchronized <T> T besideIndex(Supplier<T> step) {
    failedBesideIndex = true;
    T result = step.get();
    failedBesideIndex = false;
    return result;
  }

  /**
   * Appends commands atomically and applies them. Call it only from within {@link #withIndex}.
   *
   * @return the position that must be synced for them to be durable
   */
  synchronized long append(List<Command> commands) {
    requireSound();
    failedBesideIndex = true;
    long position = commands.isEmpty() ? journal.end() : journal.append(commands);
    failedBesideIndex = false;
    try {
      for (Command command : commands) {
        position = index.visitor().apply(command, position);
      }
      index.visitor().endAppend(journal.end());
    } catch (RuntimeException | OutOfMemoryError e) {
      markDamaged(e); // The append stands, and must not be run again. The rebuild will replay it.
    }
    return journal.end();
  }

  /** Tells whether enough has been logged, or enough pages dirtied, to be worth a cut now. */
  boolean isCheckpointDue() {
    return Position.segment(journal.end()) != Position.segment(lastCutPosition)
        || unwrittenCut != null
        || (options.durable() && dirtyPages > options.cachePages() / 2);
  }

  boolean hasChangedSinceCheckpoint() {
    return journal.end() != lastCutPosition || (options.durable() && dirtyPages > 0);
  }

  /** Saves one frozen cut of the index, then gives up the segments that it no longer needs. */
  void checkpoint() {
    checkpoint(options.durable());
  }

  /** As {@link #checkpoint()}; without a cut, only the segments go. */
  void checkpoint(boolean cut) {
    synchronized (cutLock) {
      try {
        attemptCheckpoint(cut);
      } catch (IndexDamagedException e) {
        attemptCheckpoint(cut); // It begins with the repair.
      }
    }
  }

  private void attemptCheckpoint(boolean cut) {
    repair();
    writeCut();
    try {
      Frozen frozen = locked(live -> freeze(live, cut));
      writeCut();
      lastCutPosition = frozen.position();
      journal.discardBefore(frozen.firstLiveSegment());
    } finally {
      bytesBeingDiscarded = 0;
    }
  }

  private record Frozen(long position, int firstLiveSegment) {}

  private Frozen freeze(LiveIndex live, boolean cut) {
    long position = journal.end();
    live.catalogue().settleQueues();
    long garbage = live.catalogue().usage().garbageBytes();
    int firstLive = live.catalogue().save(position);
    bytesBeingDiscarded = garbage - live.catalogue().usage().garbageBytes();
    unwrittenCut = cut ? live.pages().freeze(live.stateAt(journal, position)) : null;
    return new Frozen(position, firstLive);
  }

  /** A cut that could not be written, for lack of room say, is tried again before the next. */
  private void writeCut() {
    PageSnapshot cut = unwrittenCut;
    if (cut == null) {
      return;
    }
    // The index must never be ahead of the journal on disk.
    journal.sync(journal.end());
    boolean sound = false;
    try {
      cut.write();
      unwrittenCut = null;
      sound = true;
    } catch (UncheckedIOException e) {
      sound = true;
      throw e;
    } catch (IndexDamagedException e) {
      markDamaged(e);
      throw e;
    } finally {
      if (!sound) {
        synchronized (this) {
          damage = damage != null ? damage : HALF_CHANGED;
        }
      }
    }
  }

  /**
   * Copies the index to a smaller file if it is mostly free pages. Every queue waits meanwhile, so
   * it is put off while the free pages fit in the eighth of the live data that reclaim leaves
   * unused of the bound on disk use.
   *
   * @param urgent whether the disk is so full that sends are being refused
   */
  void compactIfSparse(boolean urgent) {
    synchronized (cutLock) {
      if (unwrittenCut == null && withIndex(live -> isWorthCompacting(live, urgent))) {
        lastCutPosition = withIndex(this::compact);
      }
    }
  }

  /** A copy that filled the disk would take the room that acknowledgements need. */
  private boolean isWorthCompacting(LiveIndex live, boolean urgent) {
    return live.pages().isMostlyFree(urgent ? 0 : live.catalogue().usage().liveBytes() / 8)
        && live.pages().usedBytes() / 4 * 5
            < besideIndex(() -> disk.usableBytes(options.journalDirectory()));
  }

  private long compact(LiveIndex live) {
    long position = journal.end();
    live.catalogue().save(position);
    try {
      journal.sync(position);
      live.pages().compact(live.stateAt(journal, position));
    } catch (UncheckedIOException e) {
      failedBesideIndex = true; // It carries on as it was.
      throw e;
    }
    return position;
  }

  private void repair() {
    synchronized (cutLock) {
      synchronized (this) {
        if (closed) {
          throw new IllegalStateException("The store is closed.");
        }
        if (damage != null) {
          rebuild(damage);
        }
      }
    }
  }

  private void rebuild(String reason) {
    try {
      if (options.durable()) {
        journal.sync(journal.end());
      }
      index.pages().close();
      unwrittenCut = null;
      index = new Recovery(disk, options, journal).rebuild(reason);
      damage = null;
      repairFailure = null;
    } catch (RuntimeException | Error e) {
      repairFailure = "The index in " + options.indexDirectory() + " cannot be rebuilt yet: " + e;
      throw e;
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    try (journal) {
      index.pages().close();
    }
  }
}
