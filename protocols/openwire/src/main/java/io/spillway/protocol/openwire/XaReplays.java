package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BranchId;
import io.spillway.link.Completion;
import io.spillway.link.SendSequence;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Recognises XA work that a failover client replays. It does so from the branch's beginning,
 * whatever has become of the branch: that may be ended, prepared, committed, or lost in a restart.
 * In none of those cases may the work be done again. So the broker records each stretch of work
 * that has arrived whole, under the number of the command that began it, which a replay keeps.
 * Owned by the client's executor.
 */
final class XaReplays {
  /** Branches that another connection completes are never heard of again here. */
  private static final int MAX_UNCOMPLETED = 1024;

  /** More than a connection has threads that may all be waiting for an answer which gets lost. */
  private static final int MAX_COMPLETED = 128;

  private final Login login;
  private final Map<BranchId, Branch> uncompleted = new LinkedHashMap<>();
  private final Deque<SendSequence> completed = new ArrayDeque<>(0);
  private int recordCount;

  private static final class Branch {
    final Map<Integer, SendSequence> records = new HashMap<>(2);
    boolean repeated;
  }

  XaReplays(Login login) {
    this.login = login;
  }

  /** Returns the record of the work that a command begins; null if the client never replays. */
  @Nullable SendSequence open(BranchId xid, int commandId) {
    if (!login.usesFailover()) {
      return null;
    }
    if (uncompleted.size() >= MAX_UNCOMPLETED && !uncompleted.containsKey(xid)) {
      noteCompleted(uncompleted.keySet().iterator().next());
    }
    Branch branch = uncompleted.computeIfAbsent(xid, absent -> new Branch());
    return branch.records.computeIfAbsent(
        commandId, id -> openRecord("XA " + xid + " " + id + " " + login.id()));
  }

  private SendSequence openRecord(String name) {
    SendSequence record =
        login.state().open(SendSequence.HEAP_BYTES, () -> login.link().openSequence(name));
    recordCount++;
    return record;
  }

  /** Tells whether the work of a record has arrived before, and notes that of its branch. */
  boolean isRepeat(BranchId xid, @Nullable SendSequence record) {
    boolean repeat = record != null && record.wasReached(1);
    if (repeat) {
      requireNonNull(uncompleted.get(xid)).repeated = true;
    }
    return repeat;
  }

  boolean wasRepeated(BranchId xid) {
    Branch branch = uncompleted.get(xid);
    return branch != null && branch.repeated;
  }

  static Completion noteArrived(@Nullable SendSequence record) {
    return record == null ? Completion.DONE : record.record(1);
  }

  /** Notes a branch's end. Its records stay a while, since the client may not hear of that. */
  void noteCompleted(BranchId xid) {
    Branch branch = uncompleted.remove(xid);
    if (branch != null) {
      completed.addAll(branch.records.values());
    }
    while (completed.size() > MAX_COMPLETED) {
      recordCount--;
      login.state().release(SendSequence.HEAP_BYTES);
      completed.remove().close();
    }
  }

  void releaseAccounts() {
    login.state().release((long) recordCount * SendSequence.HEAP_BYTES);
    recordCount = 0;
  }
}
