package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.index.Index;
import io.spillway.index.IndexDamagedException;
import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.journal.Position;
import io.spillway.platform.Disk;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HoldMessageCommand;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings an index up to date with its journal, which is the source of truth.
 *
 * <pre>
 * the index                                   what is done
 * has a checkpoint within the journal         replay from the checkpoint
 * has a file, was never saved, log is whole   replay from the start: the first checkpoint was late
 * is missing, and the log is whole and short  replay from the start: no checkpoint was ever due
 * is missing, damaged or another store's      rebuild: delete it, and replay from the start
 * is ahead, in the journal's last segment     rebuild: the journal was truncated by hand
 * is ahead by a segment or more               corruption: a segment is missing
 * takes space that a full disk needs          rebuild, without the holds that would be undone
 * </pre>
 */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

  /** A log this short may not have had its first checkpoint yet. */
  private static final int YOUNG_SEGMENTS = 4;

  private static final int SEGMENTS_PER_PROGRESS_LINE = 8;

  /** Older spill files do not say what was consumed, so replaying them would deliver it twice. */
  private static final int FIRST_VERSION_TO_LOG_SPILL_REMOVES = 2;

  private static final long NO_ROOM_BYTES = 32 << 10;

  // About what a rebuilt index takes.
  private static final long ENTRY_BYTES = 48;
  private static final long PAGE_BYTES = 4096;
  private static final int FIXED_PAGES = 512;

  private final Disk disk;
  private final StoreOptions options;
  private final Journal journal;
  private Set<Long> holdersToRollBack = Set.of();
  private boolean rebuilt;
  private long replayed;

  Recovery(Disk disk, StoreOptions options, Journal journal) {
    this.disk = disk;
    this.options = options;
    this.journal = journal;
  }

  RecoveryReport report() {
    return new RecoveryReport(rebuilt, replayed);
  }

  LiveIndex recover() {
    LiveIndex index;
    try {
      index = resumeOrRebuild();
    } catch (UncheckedIOException e) {
      if (!options.durable() || usableBytes() > NO_ROOM_BYTES) {
        throw e;
      }
      return rebuildSmaller();
    }
    if (!takesRoomThatReclaimNeeds(index)) {
      return index;
    }
    index.pages().close();
    return rebuildSmaller();
  }

  private LiveIndex resumeOrRebuild() {
    try {
      LiveIndex index = withNewlyOpenedIndex(this::resume);
      return index != null ? index : rebuild("is missing or does not match the journal");
    } catch (IndexDamagedException e) {
      return rebuild("is damaged (" + e.getMessage() + ")");
    }
  }

  private boolean takesRoomThatReclaimNeeds(LiveIndex index) {
    long needed =
        ENTRY_BYTES * index.usage().entries()
            + PAGE_BYTES * (index.catalogue().queues().size() + FIXED_PAGES);
    long usable = usableBytes();
    return options.durable()
        && usable < options.segmentSize()
        && Math.max(index.pages().fileBytes(), index.pages().usedBytes()) - needed > usable;
  }

  private long usableBytes() {
    return disk.usableBytes(options.journalDirectory());
  }

  /** Rebuilds the index to free space. Nothing else on a full disk can shrink without loss. */
  private LiveIndex rebuildSmaller() {
    holdersToRollBack = findHoldersToRollBack();
    return rebuild("takes room that the full disk needs");
  }

  LiveIndex rebuild(String reason) {
    if (!options.durable() && journal.oldestVersion() < FIRST_VERSION_TO_LOG_SPILL_REMOVES) {
      throw new IllegalStateException("The index in " + options.indexDirectory() + " " + reason);
    }
    LOG.warn(
        "The index in {} {}, and is being rebuilt from the journal",
        options.indexDirectory(),
        reason);
    return buildAnew();
  }

  /** As {@link #recover}, for a copy of a journal, which is expected to have no index of use. */
  LiveIndex resumeOrBuild() {
    try {
      LiveIndex index = withNewlyOpenedIndex(this::resume);
      return index != null ? index : buildAnew();
    } catch (IndexDamagedException e) {
      return buildAnew();
    }
  }

  private LiveIndex buildAnew() {
    rebuilt = true;
    Index.delete(disk, options.indexDirectory());
    return requireNonNull(
        withNewlyOpenedIndex(pages -> replay(LiveIndex.on(pages, 0), journal.start())));
  }

  private @Nullable LiveIndex withNewlyOpenedIndex(Function<Index, @Nullable LiveIndex> action) {
    Index pages = options.openIndex(disk);
    LiveIndex index = null;
    try {
      index = action.apply(pages);
      return index;
    } finally {
      if (index == null) {
        pages.close();
      }
    }
  }

  /** Returns null if the index is of no use. */
  private @Nullable LiveIndex resume(Index pages) {
    Checkpoint checkpoint = Checkpoint.of(pages.state());
    if (checkpoint == null) {
      return resumeWithoutCheckpoint(pages);
    }
    if (checkpoint.storeId() != journal.storeId()) {
      return null;
    }
    if (Position.segment(checkpoint.position()) > Position.segment(journal.end())) {
      throw journal.missing(checkpoint.position());
    }
    boolean within =
        checkpoint.position() >= journal.start() && checkpoint.position() <= journal.end();
    return within ? replay(LiveIndex.at(pages, checkpoint), checkpoint.position()) : null;
  }

  /**
   * Replays the whole journal into an index that has never been saved. If the page file exists, the
   * first checkpoint was merely late, however long the journal is.
   */
  private @Nullable LiveIndex resumeWithoutCheckpoint(Index pages) {
    boolean young = Position.segment(journal.end()) <= YOUNG_SEGMENTS;
    if (Position.segment(journal.start()) != 1 || !(young || pages.hasFile())) {
      return null;
    }
    if (options.durable()) {
      pages.createFile();
    }
    return replay(LiveIndex.on(pages, 0), journal.start());
  }

  private LiveIndex replay(LiveIndex index, long from) {
    // Later commands may name committed messages that are not in their queues yet.
    finishCleanup(index, from);
    JournalReader reader = journal.readFrom(from);
    int reported = Position.segment(from);
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      Command command = Command.read(record);
      if (command instanceof HoldMessageCommand hold
          && holdersToRollBack.contains(hold.transactionId())) {
        // The transaction stays known, so that its rollback still reaches the journal.
        index.visitor().begin(hold.transactionId());
      } else {
        command.accept(index.visitor(), record.position());
      }
      replayed++;
      if (reader.betweenAppends()) {
        index.visitor().endAppend(reader.position());
        finishCleanup(index, reader.position());
      }
      if (Position.segment(record.position()) >= reported + SEGMENTS_PER_PROGRESS_LINE) {
        reported = Position.segment(record.position());
        int first = Position.segment(from);
        LOG.info(
            "Replayed {} of {} journal segments",
            reported - first,
            Position.segment(journal.end()) - first + 1);
      }
    }
    index.visitor().endReplay();
    finishCleanup(index, journal.end());
    return index;
  }

  /** Cleans up ended transactions and deleted queues, saving the index if many pages are dirty. */
  private void finishCleanup(LiveIndex index, long position) {
    do {
      if (options.durable() && index.pages().dirtyPages() > options.cachePages()) {
        index.catalogue().save(position);
        index.pages().freeze(index.stateAt(journal, position)).write();
      }
    } while (index.cleaner().step(true));
  }

  /**
   * Returns the transactions that hold messages and are neither committed nor prepared. They will
   * be rolled back, so a rebuild can save space by skipping their holds.
   */
  private Set<Long> findHoldersToRollBack() {
    Set<Long> holders = new HashSet<>();
    Set<Long> defined = new HashSet<>();
    JournalReader reader = journal.readFrom(journal.start());
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      Command command = Command.read(record);
      if (command instanceof HoldMessageCommand hold) {
        holders.add(hold.transactionId());
      } else if (command instanceof CommitCommand commit) {
        holders.remove(commit.transactionId());
      } else if (command instanceof DefineCommand define) {
        defined.add(define.id());
      } else if (command instanceof DeleteCommand delete) {
        defined.remove(delete.id());
      }
    }
    holders.removeAll(defined);
    return holders;
  }
}
