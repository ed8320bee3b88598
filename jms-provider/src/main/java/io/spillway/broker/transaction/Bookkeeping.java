package io.spillway.broker.transaction;

import io.spillway.config.Units;
import io.spillway.link.BrokerException;

/**
 * The heap that one unit of work needs however much of it has moved to disk: a tally for each
 * queue, and the duplicate ids that it has claimed. Guarded by that unit.
 */
final class Bookkeeping {
  private static final int QUEUE_BYTES = 400;
  private static final int ID_BYTES = 200;

  /** A unit may always have this much, so that large transactions cannot stop small ones. */
  private static final int OWN_BYTES = 4 << 10;

  private final Postbox postbox;
  private long queues;
  private long ids;

  Bookkeeping(Postbox postbox) {
    this.postbox = postbox;
  }

  /** Throws unless there is room for tallies of so many more queues, and one more id. */
  void checkRoom(int moreQueues) {
    long more = (long) moreQueues * QUEUE_BYTES;
    if (bytes() + more > OWN_BYTES && !postbox.budgets.bookkeeping.fits(more)) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "Open transactions involve more queues, subscriptions and duplicate ids than memoryLimit="
              + Units.formatSize(postbox.settings.memoryLimit())
              + " allows. Commit sooner, or raise the limit.");
    }
  }

  void setQueues(int count) {
    set(count, ids);
  }

  void addId() {
    set(queues, Math.min(ids + 1, postbox.settings.duplicateIdWindow()));
  }

  void clear() {
    set(0, 0);
  }

  private void set(long newQueues, long newIds) {
    long before = bytes();
    queues = newQueues;
    ids = newIds;
    long growth = bytes() - before;
    if (growth != 0) {
      postbox.budgets.bookkeeping.add(growth);
      postbox.storage.memory().charge(growth);
    }
  }

  private long bytes() {
    return queues * QUEUE_BYTES + ids * ID_BYTES;
  }
}
