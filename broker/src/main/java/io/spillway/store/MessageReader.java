package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.journal.JournalSlice;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.LiveRecords;
import io.spillway.store.index.QueueIndex;
import io.spillway.store.index.TransactionIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Reads what the index points to from the journal, merging neighbours into large reads. */
record MessageReader(IndexedLog log, Journal journal) {
  private static final int MAX_SPAN_BYTES = 256 << 10;

  /** Reading through a gap this small is cheaper than another system call. */
  private static final int MAX_GAP_BYTES = 16 << 10;

  private static final int HUGE_BYTES = 4 << 20;

  /**
   * Reading a record takes twice its size in heap, which no memory budget counts. So a JVM reads
   * only one huge record at a time. Such a record has very large properties, or is from before
   * bodies had files of their own. This lock comes before the index's.
   */
  private static final Object HUGE_READS = new Object();

  /** Runs an action that may read a huge record. */
  static boolean withHugeReadLock(BooleanSupplier action) {
    synchronized (HUGE_READS) {
      return action.getAsBoolean();
    }
  }

  /** Returns the message of each entry, which must stay in its queue meanwhile. */
  List<EncodedMessage> read(long queueId, List<IndexEntry> entries) {
    List<EncodedMessage> messages = new ArrayList<>(entries.size());
    while (messages.size() < entries.size()) {
      List<IndexEntry> run = runFrom(entries, messages.size());
      if (run.get(0).size() < HUGE_BYTES) {
        readRun(queueId, run, messages);
      } else {
        synchronized (HUGE_READS) {
          readRun(queueId, run, messages);
        }
      }
    }
    return messages;
  }

  private void readRun(long queueId, List<IndexEntry> run, List<EncodedMessage> into) {
    IndexEntry first = run.get(0);
    if (first.size() > MAX_SPAN_BYTES) { // Such a run has no other entry.
      JournalRecord record = journal.readRecord(first.location(), first.recordEnd());
      into.add(record != null ? messageIn(Command.read(record)) : readMoved(queueId, first));
      return;
    }
    JournalSlice span = journal.read(first.location(), run.get(run.size() - 1).recordEnd());
    for (IndexEntry entry : run) {
      into.add(
          span != null
              ? messageIn(Command.read(span.record(entry.location())))
              : readMoved(queueId, entry));
    }
  }

  void forEachAdded(long transactionId, long queueId, ObjLongConsumer<EncodedMessage> action) {
    for (Added next = addedFrom(transactionId, queueId, 0);
        next != null;
        next = addedFrom(transactionId, queueId, next.key() + 1)) {
      action.accept(next.message(), next.key());
    }
  }

  private record Added(long key, EncodedMessage message) {}

  /** Reads under the index's lock, since reclaim could otherwise move the record unnoticed. */
  private @Nullable Added addedFrom(long transactionId, long queueId, long key) {
    synchronized (HUGE_READS) { // The record may be huge, and this lock comes before the index's.
      return log.withIndex(
          index -> {
            List<TransactionIndex.Row> rows =
                index.catalogue().transactionRows(transactionId, queueId, false, key, 1);
            if (rows.isEmpty() || rows.get(0).queueId() != queueId || rows.get(0).held()) {
              return null;
            }
            IndexEntry entry = rows.get(0).entry();
            return new Added(
                entry.key(), log.withoutChangingIndex(() -> read(queueId, List.of(entry))).get(0));
          });
    }
  }

  private static List<IndexEntry> runFrom(List<IndexEntry> entries, int first) {
    long start = entries.get(first).location();
    long end = entries.get(first).recordEnd();
    int next = first + 1;
    for (; next < entries.size(); next++) {
      IndexEntry entry = entries.get(next);
      if (entry.location() < end
          || entry.location() - end > MAX_GAP_BYTES
          || entry.recordEnd() - start > MAX_SPAN_BYTES) {
        break;
      }
      end = entry.recordEnd();
    }
    return entries.subList(first, next);
  }

  private static EncodedMessage messageIn(Command command) {
    return (command instanceof CopyMessageCommand copy
            ? copy.original()
            : (AddMessageCommand) command)
        .wholeMessage();
  }

  Optional<IndexEntry> find(long queueId, long key) {
    return log.withQueue(queueId, queue -> Optional.ofNullable(queue.find(key)), Optional.empty());
  }

  /** Reads a message that reclaim has copied forward since its entry was looked up. */
  private EncodedMessage readMoved(long queueId, IndexEntry stale) {
    IndexEntry entry = find(queueId, stale.key()).orElse(null);
    if (entry == null || entry.location() == stale.location()) {
      throw new IllegalStateException(
          "The journal has been closed, or no longer holds message " + stale.key());
    }
    return read(queueId, List.of(entry)).get(0);
  }

  List<StoredQueue> queues() {
    return log.withIndex(index -> index.catalogue().queues().stream().map(this::describe).toList());
  }

  private StoredQueue describe(QueueIndex queue) {
    long location = queue.definitionLocation();
    var define =
        (DefineCommand) log.withoutChangingIndex(() -> commandAt(location, queue.definitionEnd()));
    return new StoredQueue(
        queue.id(), define.definition(), queue.count(), queue.bytes(), queue.horizon());
  }

  private Command commandAt(long location, long end) {
    return Command.read(requireNonNull(journal.read(location, end)).record(location));
  }

  long oldestLivePosition() {
    JournalReader records = journal.readFrom(journal.start());
    for (JournalRecord record = records.next(); record != null; record = records.next()) {
      Command command = Command.read(record);
      long position = record.position();
      if (!log.withIndex(index -> LiveRecords.copyCommands(index.catalogue(), command, position))
          .isEmpty()) {
        return position;
      }
    }
    return journal.end();
  }
}
