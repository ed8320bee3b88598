package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.MemoryBudget;
import io.spillway.config.Units;

/**
 * The heap that one unit of work needs however much of it has moved to disk: a tally for each queue
 * that it involves. Guarded by that unit.
 */
final class TallyBudget {
  private static final long TALLY_BYTES = 400;

  /** A unit may always have this many, so that large transactions cannot stop small ones. */
  private static final int OWN_TALLIES = 10;

  private final MemoryBudget memory;
  private final long memoryLimit;
  private final SessionBudgets.Budget budget;
  private int tallies;

  TallyBudget(MemoryBudget memory, long memoryLimit, SessionBudgets.Budget budget) {
    this.memory = memory;
    this.memoryLimit = memoryLimit;
    this.budget = budget;
  }

  /** Throws unless there is room for so many more. */
  void checkRoom(int more) {
    if (tallies + more > OWN_TALLIES && !budget.fits(more * TALLY_BYTES)) {
      throw BrokerErrors.noRoom(
          "Open transactions involve more queues and subscriptions than memoryLimit=%s allows. Commit sooner, or raise the limit."
              .formatted(Units.formatSize(memoryLimit)));
    }
  }

  void set(int count) {
    long growth = (count - tallies) * TALLY_BYTES;
    tallies = count;
    if (growth != 0) {
      budget.add(growth);
      memory.charge(growth);
    }
  }
}
