package io.spillway.store;

import io.spillway.journal.JournalSlice;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.index.IndexEntry;
import io.spillway.store.index.QueueIndex;
import io.spillway.store.index.TransactionIndex;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads messages from the journal, merging neighbours into large sequential reads. */
final class MessageReader {
  private static final int MAX_SPAN_BYTES = 256 << 10;

  /** Reading through a gap this small is cheaper than another system call. */
  private static final int MAX_GAP_BYTES = 16 << 10;

  private static final int HUGE_BYTES = 4 << 20;

  /**
   * Reading a record takes twice its size in heap, which no budget counts, so huge ones are read
   * one at a time in a JVM. This lock comes before the index's.
   */
  static final Object HUGE_READS = new Object();

  private final IndexedLog log;

  MessageReader(IndexedLog log) {
    this.log = log;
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
    JournalSlice span =
        log.journal().read(run.get(0).location(), run.get(run.size() - 1).recordEnd());
    for (IndexEntry entry : run) {
      into.add(span != null ? messageAt(span, entry) : readMoved(queueId, entry));
    }
  }

  void forEachAdded(long transactionId, long queueId, Consumer<EncodedMessage> action) {
    for (Added next = addedFrom(transactionId, queueId, 0);
        next != null;
        next = addedFrom(transactionId, queueId, next.key() + 1)) {
      action.accept(next.message());
    }
  }

  private record Added(long key, EncodedMessage message) {}

  /** It reads under the lock, since no queue could say where reclaim had moved the record. */
  private @Nullable Added addedFrom(long transactionId, long queueId, long key) {
    synchronized (HUGE_READS) { // The record may be huge, and this lock comes before the index's.
      return log.withIndex(
          index -> {
            TransactionIndex transaction = index.catalogue().findTransaction(transactionId);
            List<TransactionIndex.Row> rows =
                transaction == null ? List.of() : transaction.rows(queueId, false, key, 1);
            if (rows.isEmpty() || rows.get(0).queueId() != queueId || rows.get(0).held()) {
              return null;
            }
            IndexEntry entry = rows.get(0).entry();
            return new Added(
                entry.key(), log.besideIndex(() -> read(queueId, List.of(entry))).get(0));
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

  private static EncodedMessage messageAt(JournalSlice span, IndexEntry entry) {
    Command command = Command.read(span.record(entry.location()));
    return (command instanceof CopyMessageCommand copy
            ? copy.restated()
            : (AddMessageCommand) command)
        .message();
  }

  /** Reads a message that reclaim has copied forward since its entry was looked up. */
  private EncodedMessage readMoved(long queueId, IndexEntry stale) {
    IndexEntry entry =
        log.withIndex(
            index -> {
              QueueIndex queue = index.catalogue().queue(queueId);
              return queue == null ? null : queue.find(stale.key());
            });
    if (entry == null || entry.location() == stale.location()) {
      throw new IllegalStateException(
          "The journal has been closed, or no longer holds message " + stale.key());
    }
    return read(queueId, List.of(entry)).get(0);
  }
}
