package io.spillway.broker.dispatch;

import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.ScratchTree;
import io.spillway.broker.storage.Storage;
import io.spillway.store.index.MessageKey;
import io.spillway.store.index.Timer;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The messages of one queue that are waiting out a redelivery delay. Each holds up what follows it
 * in its group, and all that follows it for an exclusive consumer. They may be any number, so they
 * are kept in scratch trees, which are filled from the queue's timers when a consumer first needs
 * them. A queue with no groups and no exclusive consumer never does.
 */
final class DelayedRedeliveries {
  private static final int TIMERS_PER_STEP = 1024;
  private static final int BYTES_PER_STEP = 1 << 20;

  private final BiConsumer<Long, SkippedKeys> onGroupResumed;

  /** Maps a message's key to its group. */
  private final ScratchTree byKey;

  /** Maps a group and a message's key to the {@link SkippedKeys} that the message has held up. */
  private final ScratchTree byGroup;

  private Timer scanFrom = Timer.FIRST;

  DelayedRedeliveries(Storage storage, BiConsumer<Long, SkippedKeys> onGroupResumed) {
    this.onGroupResumed = onGroupResumed;
    this.byKey = new ScratchTree(storage, 1, 1);
    this.byGroup = new ScratchTree(storage, 2, 3);
  }

  boolean isLost() {
    return byKey.isLost() || byGroup.isLost();
  }

  /** Tells whether the scan has ended. Until then, {@link #holdsUp} may miss a delayed message. */
  boolean isComplete() {
    return scanFrom.equals(Timers.NONE) && !isLost();
  }

  /** Looks through some more of the timers that have yet to be released. */
  void scan(Backlog backlog, Timer nextDue) {
    Timer from = Timers.ORDER.compare(scanFrom, nextDue) > 0 ? scanFrom : nextDue;
    List<Timer> timers = backlog.timers(Timer.Kind.DUE, from, TIMERS_PER_STEP + 1);
    long bytes = 0;
    int done = 0;
    for (; done < Math.min(timers.size(), TIMERS_PER_STEP) && bytes < BYTES_PER_STEP; done++) {
      StoredEntry entry = backlog.find(timers.get(done).key());
      if (entry != null && entry.indexed().deliveries() > 0 && backlog.isUnclaimed(entry)) {
        add(backlog.load(entry));
        bytes += entry.indexed().size();
      }
    }
    scanFrom = done < timers.size() ? timers.get(done) : Timers.NONE;
  }

  void add(QueueEntry entry) {
    if (!byKey.get(entry.key(), 0)) {
      long group = MessageGroups.idOf(entry.message());
      byKey.put(entry.key(), group);
      if (group != MessageGroup.NO_ID) {
        put(group, entry.key(), SkippedKeys.NONE);
      }
    }
  }

  /** Forgets a message that has come due or has gone, and frees what it was holding up. */
  void remove(long key) {
    long[] keyRow = {key, 0};
    boolean grouped = byKey.remove(keyRow) && keyRow[1] != MessageGroup.NO_ID;
    long[] row = {keyRow[1], key, 0, 0, 0};
    if (grouped && byGroup.remove(row)) {
      onGroupResumed.accept(keyRow[1], skippedIn(row));
    }
  }

  /** Tells whether a message must wait for an earlier one of its group, and notes it if so. */
  boolean holdsUp(long group, long key) {
    long[] row = {group, 0, 0, 0, 0};
    if (byGroup.rows() == 0 || !byGroup.ceiling(row) || row[0] != group || row[1] >= key) {
      return false;
    }
    put(group, row[1], skippedIn(row).plus(SkippedKeys.of(key)));
    return true;
  }

  /** Returns the key of the first of them, or {@link MessageKey#NONE}. */
  long firstKey() {
    long[] row = {0, 0};
    return byKey.rows() > 0 && byKey.ceiling(row) ? row[0] : MessageKey.NONE;
  }

  private void put(long group, long key, SkippedKeys skipped) {
    byGroup.put(group, key, skipped.buckets(), skipped.firstSequence(), skipped.lastSequence());
  }

  private static SkippedKeys skippedIn(long[] row) {
    return new SkippedKeys((int) row[2], row[3], row[4]);
  }

  void drop() {
    byKey.drop();
    byGroup.drop();
  }
}
