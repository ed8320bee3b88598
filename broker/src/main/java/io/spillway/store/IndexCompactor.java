package io.spillway.store;

import io.spillway.index.Index;
import io.spillway.index.IndexDamagedException;
import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import java.io.UncheckedIOException;

/**
 * Copies the index to a smaller file once most of its pages are free. The copy is made online,
 * while queues go on, unless only an offline one would free enough or fit on the disk.
 */
final class IndexCompactor {
  private final IndexedLog log;
  private final Checkpointer checkpointer;
  private final Journal journal;
  private final StoreOptions options;
  private final Disk disk;

  IndexCompactor(IndexedLog log, Journal journal, StoreOptions options, Disk disk) {
    this.log = log;
    this.checkpointer = log.checkpointer();
    this.journal = journal;
    this.options = options;
    this.disk = disk;
  }

  /**
   * Compacts the index, but not while its free pages amount to less than an eighth of the live
   * data. Reclaim leaves that much of the bound on disk use unused.
   *
   * @param urgent whether the disk is so full that sends are being refused
   */
  void compactIfSparse(boolean urgent) {
    checkpointer.exclusively(
        () -> {
          if (!log.withIndex(live -> isWorthwhile(live, urgent))) {
            return;
          }
          checkpointer.writeFrozen();
          if (log.withIndex(live -> canBeOnline(live.pages()))) {
            compactOnline();
          } else {
            checkpointer.savedAt(log.withIndex(this::compactOffline));
          }
        });
  }

  private boolean isWorthwhile(LiveIndex live, boolean urgent) {
    return live.pages().isMostlyFree(urgent ? 0 : live.usage().liveBytes() / 8)
        && copyFits(live.pages().usedBytes());
  }

  private boolean canBeOnline(Index pages) {
    return pages.gainsFromOnlineCompaction() && copyFits(pages.onlineCompactionBytes());
  }

  /** The copy must fit with space to spare, since acknowledgements need the disk too. */
  private boolean copyFits(long bytes) {
    return bytes / 4 * 5
        < log.withoutChangingIndex(() -> disk.usableBytes(options.journalDirectory()));
  }

  private void compactOnline() {
    checkpointer.checkpoint();
    try {
      checkpointer.holdingPages(() -> log.withIndexAsItIs(this::beginOnline).run());
    } catch (IndexDamagedException e) {
      log.markDamaged(e);
      log.repair();
    }
  }

  private Runnable beginOnline(LiveIndex live) {
    return log.withoutChangingIndex(live.pages()::beginOnlineCompaction);
  }

  /** Returns the position in the journal that the new file reflects. */
  private long compactOffline(LiveIndex live) {
    long position = journal.end();
    live.catalogue().save(position);
    try {
      journal.sync(position);
      live.pages().compactOffline(live.stateAt(journal, position));
    } catch (UncheckedIOException e) {
      throw log.harmless(e); // The index keeps using its old file.
    }
    return position;
  }
}
