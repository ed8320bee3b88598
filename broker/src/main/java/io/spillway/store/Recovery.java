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
import io.spillway.store.command.HoldMessageCommand;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings an index up to date with its journal, which alone is the truth.
 *
 * <pre>
 * the index                                   what is done
 * has a checkpoint within the journal         replay from the checkpoint
 * has a file but no cut, and the log is whole replay from the start: the first cut was late
 * is missing, and the log is whole and young  replay from the start: no cut was ever due
 * is missing, damaged or another store's      rebuild: delete it, and replay from the start
 * is ahead, in the journal's last segment     rebuild: the tail was cut by hand
 * is ahead by a segment or more               corruption: a segment is missing
 * is in the way, on a full disk               rebuild, without the holds that would be undone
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
  private Set<Long> undoneHolders = Set.of();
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
        ENTRY_BYTES * index.catalogue().usage().entries()
            + PAGE_BYTES * (index.catalogue().queues().size() + FIXED_PAGES);
    long usable = usableBytes();
    return options.durable()
        && usable < options.segmentSize()
        && Math.max(index.pages().fileBytes(), index.pages().usedBytes()) - needed > usable;
  }

  private long usableBytes() {
    return disk.usableBytes(options.journalDirectory());
  }

  /** The index is the one thing on a full volume that can be made smaller at no loss. */
  private LiveIndex rebuildSmaller() {
    undoneHolders = UndoneHolds.transactionsIn(journal);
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
      return resumeBeforeFirstCut(pages);
    }
    if (checkpoint.storeId() != journal.storeId()) {
      return null;
    }
    if (Position.segment(checkpoint.position()) > Position.segment(journal.end())) {
      throw journal.missing(checkpoint.position());
    }
    boolean within =
        checkpoint.position() >= journal.start() && checkpoint.position() <= journal.end();
    return within
        ? replay(LiveIndex.on(pages, checkpoint.lastNumber()), checkpoint.position())
        : null;
  }

  /** However far the log gets ahead of the first cut, the page file shows that none was lost. */
  private @Nullable LiveIndex resumeBeforeFirstCut(Index pages) {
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
    // Later commands may name messages that the cut had not yet moved into their queues.
    settle(index, from);
    JournalReader reader = journal.readFrom(from);
    int reported = Position.segment(from);
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      Command command = Command.read(record.payload());
      if (command instanceof HoldMessageCommand hold
          && undoneHolders.contains(hold.transactionId())) {
        index.visitor().open(hold.transactionId()); // Its rollback must still reach the journal.
      } else {
        index.visitor().apply(command, record.position());
      }
      replayed++;
      if (reader.betweenAppends()) {
        index.visitor().endAppend(reader.position());
        settle(index, reader.position());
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
    settle(index, journal.end());
    return index;
  }

  /** Finishes what is decided, and takes a cut whenever too many pages are dirty. */
  private void settle(LiveIndex index, long position) {
    do {
      if (options.durable() && index.pages().dirtyPages() > options.cachePages()) {
        index.catalogue().save(position);
        index.pages().freeze(index.stateAt(journal, position)).write();
      }
    } while (index.cleaner().step(true));
  }
}
