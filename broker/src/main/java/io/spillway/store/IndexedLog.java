package io.spillway.store;

import io.spillway.index.IndexDamagedException;
import io.spillway.index.PageSnapshot;
import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import io.spillway.store.index.BodyListener;
import io.spillway.store.index.QueueIndex;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A journal and its index, kept in step. A command is applied to the index as it is appended, so
 * the index always reflects the end of the journal. The index reaches the disk only at a
 * checkpoint, after the journal has been synced that far.
 *
 * <p>An action that throws may leave the index half changed. The index then counts as damaged: it
 * is never saved, and the next caller rebuilds it from the journal.
 *
 * <p>Lock order: {@code checkpointLock}, then this object's monitor, then the journal's own locks.
 * The monitor guards the index, and is not held across a sync except to repair or {@link #compact}.
 */
final class IndexedLog implements AutoCloseable {
  private static final String HALF_CHANGED = "was left half changed by a failure";

  private final Disk disk;
  private final StoreOptions options;
  private final Journal journal;
  private final Object checkpointLock = new Object();
  private final SyncedEffects effects;
  private final AppendNumbers numbers;
  private LiveIndex index;
  private BodyListener bodyListener = BodyListener.NONE;
  private @Nullable String damage;
  private boolean failureIsHarmless;
  private boolean closed;
  private volatile @Nullable String repairFailure;
  private volatile @Nullable PageSnapshot unwrittenSnapshot; // Under checkpointLock.
  private volatile long lastCheckpointPosition;
  private volatile boolean shrinking;
  private volatile int dirtyPages;
  private volatile long entries;
  private volatile long bytesBeingDiscarded;
  private volatile long submittedBytes;
  private volatile long pacedBytes;

  IndexedLog(
      Disk disk,
      StoreOptions options,
      Journal journal,
      LiveIndex index,
      SyncedEffects effects,
      @Nullable Replicator replicator) {
    this.disk = disk;
    this.options = options;
    this.journal = journal;
    this.index = index;
    this.effects = effects;
    Checkpoint last = Checkpoint.of(index.pages().state());
    this.lastCheckpointPosition = last == null ? journal.start() : last.position();
    this.entries = index.usage().entries();
    this.numbers = new AppendNumbers(journal, index.visitor().lastAppend(), replicator);
  }

  /** Returns how many bytes {@code submit} has appended. Reclaim's copies are not counted. */
  long submittedBytes() {
    return submittedBytes;
  }

  /** Returns how many of those bytes were submitted as {@code paced}. See {@link WritePacer}. */
  long pacedBytes() {
    return pacedBytes;
  }

  long end() {
    return journal.end();
  }

  AppendNumbers numbers() {
    return numbers;
  }

  long entries() {
    return entries;
  }

  /** Returns the size of the segments that the index has forgotten and that are still on disk. */
  long bytesBeingDiscarded() {
    return bytesBeingDiscarded;
  }

  synchronized void setBodyListener(BodyListener listener) {
    bodyListener = listener;
    index.catalogue().bodies().setListener(listener);
  }

  Optional<String> fault() {
    return Optional.ofNullable(repairFailure);
  }

  /** Appends commands atomically and applies them. Returns the ticket to wait for. */
  long submit(List<Command> commands, boolean paced) {
    checkpointIfFarBehind();
    while (true) {
      synchronized (this) {
        if (damage == null) {
          return appendSubmitted(commands, paced);
        }
      }
      repair();
    }
  }

  /** Submits a change's commands, and queues its effect in the same order. */
  long submit(MessageStore.Change change, boolean paced) {
    checkpointIfFarBehind();
    while (true) {
      synchronized (this) {
        if (damage == null) {
          long ticket = appendSubmitted(change.commands(), paced);
          effects.add(ticket, change);
          return ticket;
        }
      }
      repair();
    }
  }

  /** Appends what a cluster has committed, on a follower. */
  void follow(long number, List<Command> commands, boolean paced) {
    withIndex(live -> appendAndCount(numbers.numbered(number, commands), paced));
  }

  private long appendSubmitted(List<Command> commands, boolean paced) {
    return numbers.isLeading()
        ? numbers.lead(commands, numbered -> appendAndCount(numbered, paced))
        : appendAndCount(commands, paced);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // The caller holds the monitor.
  private long appendAndCount(List<Command> commands, boolean paced) {
    long start = journal.end();
    long end = append(commands);
    long bytes =
        Position.segment(start) == Position.segment(end) ? end - start : Position.offset(end);
    submittedBytes += bytes;
    if (paced) {
      pacedBytes += bytes;
    }
    publishCounts();
    return end;
  }

  /**
   * Appends commands atomically and applies them, for a caller that is inside {@link #withIndex}.
   * Returns the position after the last.
   */
  long append(List<Command> commands) {
    requireSound();
    failureIsHarmless = true;
    long start = commands.isEmpty() ? journal.end() : journal.append(commands);
    failureIsHarmless = false;
    try {
      index.visitor().applyAppend(commands, start, journal.end());
    } catch (RuntimeException | OutOfMemoryError e) {
      // The commands are in the journal and must not be appended again. The rebuild replays them.
      markDamaged(e);
    } catch (Error e) {
      markDamaged(e);
      throw e;
    }
    return journal.end();
  }

  /** Runs an action under the lock. If it meets damage, rebuilds the index and runs it again. */
  <T extends @Nullable Object> T withIndex(Function<LiveIndex, T> action) {
    checkpointIfFarBehind();
    try {
      return locked(action);
    } catch (IndexDamagedException e) {
      repair();
      return locked(action);
    }
  }

  /** Runs an action on one queue's index, or returns {@code ifAbsent} if there is no such queue. */
  <T> T withQueue(long queueId, Function<QueueIndex, T> action, T ifAbsent) {
    return withIndex(
        live -> {
          QueueIndex queue = live.catalogue().queue(queueId);
          return queue == null ? ifAbsent : action.apply(queue);
        });
  }

  /**
   * Dirty pages cannot leave the heap until a checkpoint, so callers step in if it is late. Those
   * of a scratch index can, except during a shrink, for whose end the checkpoint then waits.
   */
  private void checkpointIfFarBehind() {
    if ((options.durable() || shrinking) && dirtyPages > 2 * options.cachePages()) {
      checkpoint();
    }
  }

  private void publishCounts() {
    dirtyPages = index.pages().dirtyPages();
    entries = index.usage().entries();
  }

  private synchronized <T extends @Nullable Object> T locked(Function<LiveIndex, T> action) {
    requireSound();
    failureIsHarmless = false;
    boolean finished = false;
    try {
      T result = action.apply(index);
      publishCounts();
      finished = true;
      return result;
    } catch (IndexDamagedException e) {
      markDamaged(e);
      throw e;
    } finally {
      if (!finished && !failureIsHarmless && damage == null) {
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
      damage = HALF_CHANGED; // Set first, in case there is no heap to build the next string.
      damage = "is damaged (" + cause + ")";
    }
  }

  /**
   * Runs a step whose failure does not damage the index, such as a read of the journal. Call it
   * only from within {@link #withIndex}, between changes.
   */
  <T> T withoutChangingIndex(Supplier<T> step) {
    failureIsHarmless = true;
    T result = step.get();
    failureIsHarmless = false;
    return result;
  }

  /** Tells whether enough has been logged, or enough pages dirtied, to need a checkpoint. */
  boolean isCheckpointDue() {
    return Position.segment(journal.end()) != Position.segment(lastCheckpointPosition)
        || unwrittenSnapshot != null
        || (options.durable() && dirtyPages > options.cachePages() / 2);
  }

  boolean hasChangedSinceCheckpoint() {
    return journal.end() != lastCheckpointPosition || (options.durable() && dirtyPages > 0);
  }

  /** Saves a snapshot of the index, then discards the segments that are no longer needed. */
  void checkpoint() {
    checkpoint(options.durable());
  }

  /** As {@link #checkpoint()}, but the index is saved only if {@code saveIndex} is set. */
  void checkpoint(boolean saveIndex) {
    synchronized (checkpointLock) {
      try {
        attemptCheckpoint(saveIndex);
      } catch (IndexDamagedException e) {
        attemptCheckpoint(saveIndex); // The second attempt repairs the index first.
      }
    }
  }

  private void attemptCheckpoint(boolean saveIndex) {
    repair();
    writeSnapshot();
    try {
      FrozenState frozen = locked(live -> freeze(live, saveIndex));
      writeSnapshot();
      lastCheckpointPosition = frozen.position();
      journal.discardBefore(frozen.firstLiveSegment());
    } finally {
      bytesBeingDiscarded = 0;
    }
  }

  private record FrozenState(long position, int firstLiveSegment) {}

  private FrozenState freeze(LiveIndex live, boolean saveIndex) {
    List<Command> reminder = numbers.beforeCheckpoint(live.visitor());
    if (!reminder.isEmpty()) {
      append(reminder);
    }
    long position = journal.end();
    live.catalogue().flushPending();
    long garbage = live.usage().garbageBytes();
    int firstLiveSegment = live.catalogue().save(position);
    bytesBeingDiscarded = garbage - live.usage().garbageBytes();
    unwrittenSnapshot = saveIndex ? live.pages().freeze(live.stateAt(journal, position)) : null;
    return new FrozenState(position, firstLiveSegment);
  }

  /** Writes the frozen snapshot, if any. One that fails is retried at the next checkpoint. */
  private void writeSnapshot() {
    PageSnapshot snapshot = unwrittenSnapshot;
    if (snapshot == null) {
      return;
    }
    // The index must never be ahead of the journal on disk.
    journal.sync(journal.end());
    try {
      snapshot.write();
      unwrittenSnapshot = null;
    } catch (UncheckedIOException e) {
      throw e; // The snapshot is intact, and will be retried.
    } catch (RuntimeException | Error e) {
      markDamaged(e);
      throw e;
    }
  }

  /**
   * Copies the index to a smaller file if most of its pages are free. That is put off while the
   * free pages amount to less than an eighth of the live data. Reclaim leaves that much of the
   * bound on disk use unused.
   *
   * @param urgent whether the disk is so full that sends are being refused
   */
  void compactIfSparse(boolean urgent) {
    synchronized (checkpointLock) {
      if (unwrittenSnapshot != null || !withIndex(live -> isWorthCompacting(live, urgent))) {
        return;
      }
      if (withIndex(live -> live.pages().canShrink() && copyFits(live.pages().shrunkBytes()))) {
        shrink();
      } else {
        lastCheckpointPosition = withIndex(this::compact);
      }
    }
  }

  /** Queues go on meanwhile. The checkpoint lock keeps the file as it is. */
  private void shrink() {
    checkpoint();
    shrinking = true;
    try {
      locked(live -> withoutChangingIndex(live.pages()::beginShrink)).run();
    } catch (IndexDamagedException e) {
      markDamaged(e);
      repair();
    } finally {
      shrinking = false;
    }
  }

  private boolean isWorthCompacting(LiveIndex live, boolean urgent) {
    return live.pages().isMostlyFree(urgent ? 0 : live.usage().liveBytes() / 8)
        && copyFits(live.pages().usedBytes());
  }

  /** The copy must fit with space to spare, since acknowledgements need the disk too. */
  private boolean copyFits(long bytes) {
    return bytes / 4 * 5 < withoutChangingIndex(() -> disk.usableBytes(options.journalDirectory()));
  }

  private long compact(LiveIndex live) {
    long position = journal.end();
    live.catalogue().save(position);
    try {
      journal.sync(position);
      live.pages().compact(live.stateAt(journal, position));
    } catch (UncheckedIOException e) {
      failureIsHarmless = true; // The index keeps using its old file.
      throw e;
    }
    return position;
  }

  private void repair() {
    synchronized (checkpointLock) {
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
      unwrittenSnapshot = null;
      index = new Recovery(disk, options, journal).rebuild(reason);
      damage = null;
      repairFailure = null;
      setBodyListener(bodyListener);
      bodyListener.rebuilt();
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
