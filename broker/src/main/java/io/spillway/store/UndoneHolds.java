package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.journal.JournalReader;
import io.spillway.journal.JournalRecord;
import io.spillway.store.command.Command;
import io.spillway.store.command.CommitCommand;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import io.spillway.store.command.HoldMessageCommand;
import java.util.HashSet;
import java.util.Set;

/** Finds the holds that a start need not replay, since they end in a rollback either way. */
final class UndoneHolds {
  private UndoneHolds() {}

  /** Returns the transactions that hold messages and are neither committed nor prepared. */
  static Set<Long> transactionsIn(Journal journal) {
    Set<Long> holders = new HashSet<>();
    Set<Long> defined = new HashSet<>();
    JournalReader reader = journal.readFrom(journal.start());
    for (JournalRecord record = reader.next(); record != null; record = reader.next()) {
      Command command = Command.read(record.payload());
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
