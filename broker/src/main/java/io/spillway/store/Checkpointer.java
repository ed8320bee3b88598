package io.spillway.store;

import io.spillway.index.IndexDamagedException;
import io.spillway.index.PageSnapshot;
import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.store.command.Command;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Saves the index, so that a start replays little and old segments can go. A checkpoint first
 * freezes the changed pages, in memory and under the index's lock. It then writes them and discards
 * segments, while the queues go on.
 *
 * <p>The checkpoint lock covers both halves, and comes just before the index's lock.
 */
final class Checkpointer {
  /** A checkpoint that is still to be written. It has no pages if the index is not being saved. */
  private record Frozen(@Nullable PageSnapshot pages, long position, int firstLiveSegment) {}

  private final IndexedLog log;
  private final Journal journal;
  private final StoreOptions options;
  private final Runnable wakeWorker;
  private final ReentrantLock lock = new ReentrantLock(true); // Fair: the worker soon comes back.
  private volatile @Nullable Frozen frozen;
  private volatile long lastPosition;
  private volatile long bytesFreedByFrozen;
  private volatile boolean scratchPagesAreHeld;

  Checkpointer(
      IndexedLog log,
      Journal journal,
      StoreOptions options,
      long lastPosition,
      Runnable wakeWorker) {
    this.log = log;
    this.journal = journal;
    this.options = options;
    this.lastPosition = lastPosition;
    this.wakeWorker = wakeWorker;
  }

  /** Tells whether enough has been logged, or enough pages dirtied, to need a checkpoint. */
  boolean isDue() {
    return Position.segment(journal.end()) != Position.segment(lastPosition)
        || frozen != null
        || (options.durable() && log.dirtyPages() > options.cachePages() / 2);
  }

  boolean hasUnsavedChanges() {
    return journal.end() != lastPosition
        || frozen != null
        || (options.durable() && log.dirtyPages() > 0);
  }

  /** Returns the size of the segments that the index has forgotten and that are still on disk. */
  long bytesBeingDiscarded() {
    return bytesFreedByFrozen + journal.discarded().bytes();
  }

  /** Saves a snapshot of the index, then discards the segments that are no longer needed. */
  void checkpoint() {
    checkpoint(options.durable());
  }

  /** As {@link #checkpoint()}, but the index is saved only if {@code saveIndex} is set. */
  void checkpoint(boolean saveIndex) {
    withSoundIndex(
        () -> {
          write();
          freeze(saveIndex);
          write();
        });
  }

  /** Writes the checkpoint that a caller froze, or whose write failed. False if there is none. */
  boolean writeFrozen() {
    if (frozen == null) {
      return false;
    }
    withSoundIndex(this::write);
    return true;
  }

  /**
   * Bounds the heap that changed pages take, since they cannot leave it until a checkpoint has
   * written them. A caller that finds too many waits for the write under way, freezes them, and
   * leaves their write to the worker. It writes only a checkpoint that the worker has not come to
   * in all that time, so that nobody depends on a thread that may not be running.
   */
  void freezeIfFarBehind() {
    if (isFarBehind() && !lock.isHeldByCurrentThread()) {
      withSoundIndex(
          () -> {
            if (isFarBehind()) {
              write();
              freeze(true);
              wakeWorker.run();
            }
          });
    }
  }

  private boolean isFarBehind() {
    return (options.durable() || scratchPagesAreHeld)
        && log.dirtyPages() > 2 * options.cachePages();
  }

  /** Runs an action while no checkpoint is being taken. */
  void exclusively(Runnable action) {
    lock.lock();
    try {
      action.run();
    } finally {
      lock.unlock();
    }
  }

  /**
   * As {@link #exclusively}, for an action during which not even a scratch index can write its
   * changed pages. Callers that find too many wait for its end.
   */
  void holdingPages(Runnable action) {
    exclusively(
        () -> {
          scratchPagesAreHeld = true;
          try {
            action.run();
          } finally {
            scratchPagesAreHeld = false;
          }
        });
  }

  /** Notes that the whole index was saved in another way. Call it {@link #exclusively}. */
  void savedAt(long position) {
    lastPosition = position;
  }

  /** Drops the frozen checkpoint, whose index is being replaced. Call it {@link #exclusively}. */
  void dropFrozen() {
    frozen = null;
    bytesFreedByFrozen = 0;
  }

  private void withSoundIndex(Runnable action) {
    exclusively(
        () -> {
          try {
            log.repair();
            action.run();
          } catch (IndexDamagedException e) {
            log.repair();
            action.run();
          }
        });
  }

  private void freeze(boolean saveIndex) {
    frozen = log.withIndexAsItIs(live -> freeze(live, saveIndex));
  }

  private Frozen freeze(LiveIndex live, boolean saveIndex) {
    List<Command> reminder = log.numbers().beforeCheckpoint(live.visitor());
    if (!reminder.isEmpty()) {
      log.append(reminder);
    }
    long position = journal.end();
    live.catalogue().flushPending();
    long garbage = live.usage().garbageBytes();
    int firstLiveSegment = live.catalogue().save(position);
    bytesFreedByFrozen = garbage - live.usage().garbageBytes();
    PageSnapshot pages = saveIndex ? live.pages().freeze(live.stateAt(journal, position)) : null;
    return new Frozen(pages, position, firstLiveSegment);
  }

  /** Writes the frozen checkpoint, if any. One that the disk refuses stays, for another try. */
  private void write() {
    Frozen checkpoint = frozen;
    if (checkpoint == null) {
      return;
    }
    try {
      if (checkpoint.pages() != null) {
        write(checkpoint.pages());
      }
      frozen = null;
      lastPosition = checkpoint.position();
      journal.discardBefore(checkpoint.firstLiveSegment());
    } finally {
      bytesFreedByFrozen = 0;
    }
  }

  private void write(PageSnapshot pages) {
    // The index must never be ahead of the journal on disk.
    journal.sync(journal.end());
    try {
      pages.write();
    } catch (UncheckedIOException e) {
      throw e; // The snapshot is intact.
    } catch (RuntimeException | Error e) {
      log.markDamaged(e);
      throw e;
    }
  }
}
