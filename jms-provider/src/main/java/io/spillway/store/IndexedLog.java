package io.spillway.store;

import io.spillway.index.Cut;
import io.spillway.index.IndexDamagedException;
import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A journal and its index, kept in step: a command is applied to the index as it is appended, so
 * the index always shows the log's end. Only a checkpoint makes that state durable, after the
 * journal has been synced up to it.
 *
 * <p>Lock order: {@code cutLock}, then this object's monitor, then the journal's own locks. The
 * monitor guards the index, and is not held across a sync except to repair or compact.
 */
final class IndexedLog implements AutoCloseable {
  private final Disk disk;
  private final StoreOptions options;
  private final Journal journal;
  private final Object cutLock = new Object();
  private LiveIndex index;
  private @Nullable IndexDamagedException damage;
  private @Nullable Cut unwrittenCut; // Guarded by cutLock.
  private volatile long lastCutPosition;
  private volatile int dirtyPages;

  IndexedLog(Disk disk, StoreOptions options, Journal journal, LiveIndex index) {
    this.disk = disk;
    this.options = options;
    this.journal = journal;
    this.index = index;
    Checkpoint last = Checkpoint.of(index.pages().state());
    this.lastCutPosition = last == null ? journal.start() : last.position();
  }

  Journal journal() {
    return journal;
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
    if (damage != null) {
      throw damage;
    }
    try {
      T result = action.apply(index);
      dirtyPages = index.pages().dirtyPages();
      return result;
    } catch (IndexDamagedException e) {
      damage = e;
      throw e;
    }
  }

  /**
   * Appends commands atomically and applies them. Call it only from within {@link #withIndex}.
   *
   * @return the position that must be synced for them to be durable
   */
  synchronized long append(List<Command> commands) {
    // The spill store is never replayed, so it logs only what has to be read back.
    List<Command> logged =
        options.durable() ? commands : commands.stream().filter(IndexedLog::holdsData).toList();
    long position = logged.isEmpty() ? journal.end() : journal.append(logged);
    try {
      for (Command command : commands) {
        long next = index.visitor().apply(command, position);
        position = options.durable() || holdsData(command) ? next : position;
      }
      index.visitor().endAppend(journal.end());
    } catch (IndexDamagedException e) {
      damage = e; // The append stands, and must not be run again. The rebuild will replay it.
    } catch (UncheckedIOException e) {
      damage = new IndexDamagedException(options.indexDirectory(), e);
    }
    return journal.end();
  }

  private static boolean holdsData(Command command) {
    return command instanceof AddMessageCommand
        || command instanceof CopyMessageCommand
        || command instanceof DefineCommand;
  }

  /** Tells whether enough has been logged, or enough pages dirtied, to be worth a cut now. */
  boolean isCheckpointDue() {
    return Position.segment(journal.end()) != Position.segment(lastCutPosition)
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
      repair();
      writeCut();
      Frozen frozen = locked(live -> freeze(live, cut));
      unwrittenCut = frozen.cut();
      writeCut();
      lastCutPosition = frozen.position();
      journal.discardBefore(frozen.firstLiveSegment());
    }
  }

  private record Frozen(long position, int firstLiveSegment, @Nullable Cut cut) {}

  private Frozen freeze(LiveIndex live, boolean cut) {
    long position = journal.end();
    int firstLive = live.catalogue().save(position);
    return new Frozen(
        position, firstLive, cut ? live.pages().freeze(live.stateAt(journal, position)) : null);
  }

  /** A cut that could not be written, for lack of room say, is tried again before the next. */
  private void writeCut() {
    if (unwrittenCut != null) {
      // The index must never be ahead of the journal on disk.
      journal.sync(journal.end());
      try {
        unwrittenCut.write();
      } catch (IndexDamagedException e) {
        synchronized (this) {
          damage = e;
        }
        throw e;
      }
      unwrittenCut = null;
    }
  }

  /**
   * Copies the index to a smaller file if it is mostly free pages. Every queue waits meanwhile, so
   * it is put off while the free pages fit in the quarter of the live data that reclaim leaves
   * unused of the bound on disk use.
   *
   * @param urgent whether the disk is so full that sends are being refused
   */
  void compactIfSparse(boolean urgent) {
    synchronized (cutLock) {
      if (unwrittenCut == null
          && locked(
              live ->
                  live.pages()
                      .isMostlyFree(urgent ? 0 : live.catalogue().usage().liveBytes() / 4))) {
        lastCutPosition =
            locked(
                live -> {
                  long position = journal.end();
                  live.catalogue().save(position);
                  journal.sync(position);
                  live.pages().compact(live.stateAt(journal, position));
                  return position;
                });
      }
    }
  }

  private void repair() {
    synchronized (cutLock) {
      synchronized (this) {
        if (damage != null && options.durable()) {
          journal.sync(journal.end());
          index.pages().close();
          unwrittenCut = null;
          index =
              new Recovery(disk, options, journal)
                  .rebuild("is damaged (" + damage.getMessage() + ")");
          damage = null;
        }
      }
    }
  }

  @Override
  public synchronized void close() {
    try (journal) {
      index.pages().close();
    }
  }
}
