package io.spillway.broker.transaction;

import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessagePointer;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.IoManager;
import io.spillway.broker.storage.MemoryBudget;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.BrokerSettings;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages that a unit of work has received and keeps in memory, in order. A message that is on
 * disk keeps its body only while memory is plentiful, which saves reading it again after a
 * rollback. Guarded by the unit of work.
 */
final class Receipts {
  /** When memory is short they move to disk early, but not in runs smaller than these. */
  private static final int MIN_RUN_BYTES = 32 << 10;

  private static final int MIN_RUN_MESSAGES = 32;

  private static final int OVERRUN_BYTES = 256 << 10;

  /** The disk that a hold takes: its record and index rows, and the record of its end. */
  private static final int HOLD_BYTES = 160;

  private final MemoryBudget memory;
  private final BrokerSettings settings;
  private final SessionBudgets.Budget budget;
  private Deque<Receipt> held = new ArrayDeque<>(1);
  private long bytes;

  Receipts(MemoryBudget memory, BrokerSettings settings, SessionBudgets.Budget budget) {
    this.memory = memory;
    this.settings = settings;
    this.budget = budget;
  }

  Collection<Receipt> all() {
    return held;
  }

  void add(Receipt receipt) {
    Receipt kept = receipt;
    if (receipt instanceof InFlightMessage whole && !keepsBody(whole)) {
      kept = MessagePointer.inPlaceOf(whole);
    }
    held.add(kept);
    count(kept.cost());
  }

  private boolean keepsBody(InFlightMessage whole) {
    if (whole.tier() == StorageTier.MEMORY) {
      return true; // No store has it.
    }
    return bytes + whole.cost() <= settings.largeTransactionSize() / 2
        && budget.fitsInHalf(whole.cost())
        && !memory.isExceeded();
  }

  /** Tells whether these should move to disk before more are added. */
  boolean isFull() {
    return held.size() >= settings.largeTransactionMessages()
        || bytes >= settings.largeTransactionSize()
        || (held.size() >= MIN_RUN_MESSAGES && budget.isExceeded());
  }

  /** Tells whether they are so few that more may be added after all, if the disk has no room. */
  boolean canOverrun() {
    return bytes < OVERRUN_BYTES && !budget.isExceeded();
  }

  /** Tells whether others need the memory that these take. */
  boolean blocksOthers() {
    return bytes >= MIN_RUN_BYTES && (budget.isExceeded() || memory.isExceeded());
  }

  /** Returns about how much disk it takes to hold them there. */
  long diskBytes() {
    long sum = 0;
    for (Receipt receipt : held) {
      sum += HOLD_BYTES + (receipt.tier() == StorageTier.MEMORY ? receipt.size() : 0);
    }
    return sum;
  }

  /** Returns the floors of the declared I/O managers whose spill files would hold any of them. */
  List<DiskFloor> spillFloors() {
    return held.stream()
        .filter(receipt -> receipt.tier() != StorageTier.JOURNAL)
        .map(receipt -> receipt.queue().manager())
        .filter(manager -> !manager.isDefault())
        .distinct()
        .map(IoManager::floor)
        .toList();
  }

  /** Forgets those that pass a test, and returns them. */
  List<Receipt> removeIf(Predicate<Receipt> test) {
    List<Receipt> removed = held.stream().filter(test).toList();
    count(-removed.stream().mapToLong(Receipt::cost).sum());
    held.removeIf(test);
    return removed;
  }

  @Nullable Receipt remove(long queueId, long key) {
    Receipt receipt = held.peekLast();
    if (receipt != null && is(receipt, queueId, key)) {
      held.removeLast();
    } else {
      receipt = removeEarlier(queueId, key);
    }
    count(receipt == null ? 0 : -receipt.cost());
    return receipt;
  }

  private @Nullable Receipt removeEarlier(long queueId, long key) {
    for (Iterator<Receipt> each = held.iterator(); each.hasNext(); ) {
      Receipt receipt = each.next();
      if (is(receipt, queueId, key)) {
        each.remove();
        return receipt;
      }
    }
    return null;
  }

  private static boolean is(Receipt receipt, long queueId, long key) {
    return receipt.key() == key && receipt.queue().id() == queueId;
  }

  /** Starts afresh. The collection that {@link #all} returned is left as it was. */
  void clear() {
    held = new ArrayDeque<>(Math.min(held.size(), MIN_RUN_MESSAGES));
    count(-bytes);
  }

  private void count(long amount) {
    if (amount != 0) {
      bytes += amount;
      budget.add(amount);
    }
  }
}
