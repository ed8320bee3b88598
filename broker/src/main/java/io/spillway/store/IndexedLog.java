package io.spillway.store;

import io.spillway.index.IndexDamagedException;
import io.spillway.journal.Journal;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import io.spillway.store.index.BodyListener;
import io.spillway.store.index.QueueIndex;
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
 * <p>Lock order: the {@link Checkpointer}'s lock, then this object's monitor, then the journal's
 * own locks. The monitor guards the index, and is not held across a sync except to repair it or
 * compact it offline.
 */
final class IndexedLog implements AutoCloseable {
  private static final String HALF_CHANGED = "was left half changed by a failure";

  private final Disk disk;
  private final StoreOptions options;
  private final Journal journal;
  private final Checkpointer checkpointer;
  private final SyncedEffects effects;
  private final AppendNumbers numbers;
  private LiveIndex index;
  private BodyListener bodyListener = BodyListener.NONE;
  private @Nullable String damage;
  private boolean failureIsHarmless;
  private boolean closed;
  private volatile @Nullable String repairFailure;
  private volatile int dirtyPages;
  private volatile long entries;
  private volatile long submittedBytes;
  private volatile long pacedBytes;

  IndexedLog(
      Disk disk,
      StoreOptions options,
      Journal journal,
      LiveIndex index,
      SyncedEffects effects,
      @Nullable Replicator replicator,
      Runnable wakeWorker) {
    this.disk = disk;
    this.options = options;
    this.journal = journal;
    this.index = index;
    this.effects = effects;
    Checkpoint last = Checkpoint.of(index.pages().state());
    long saved = last == null ? journal.start() : last.position();
    this.checkpointer = new Checkpointer(this, journal, options, saved, wakeWorker);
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

  int dirtyPages() {
    return dirtyPages;
  }

  Checkpointer checkpointer() {
    return checkpointer;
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
    checkpointer.freezeIfFarBehind();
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
    checkpointer.freezeIfFarBehind();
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
    checkpointer.freezeIfFarBehind();
    try {
      return withIndexAsItIs(action);
    } catch (IndexDamagedException e) {
      repair();
      return withIndexAsItIs(action);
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

  private void publishCounts() {
    dirtyPages = index.pages().dirtyPages();
    entries = index.usage().entries();
  }

  /** Runs an action under the lock, and lets it fail if the index is damaged. */
  synchronized <T extends @Nullable Object> T withIndexAsItIs(Function<LiveIndex, T> action) {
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

  synchronized void markDamaged(Throwable cause) {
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

  /** Returns a failure, having noted that it left the index whole. For the same callers. */
  RuntimeException harmless(RuntimeException failure) {
    failureIsHarmless = true;
    return failure;
  }

  /** Rebuilds the index from the journal, if it is damaged. */
  void repair() {
    checkpointer.exclusively(
        () -> {
          synchronized (this) {
            if (closed) {
              throw new IllegalStateException("The store is closed.");
            }
            if (damage != null) {
              rebuild(damage);
            }
          }
        });
  }

  private void rebuild(String reason) {
    try {
      if (options.durable()) {
        journal.sync(journal.end());
      }
      index.pages().close();
      checkpointer.dropFrozen();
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
