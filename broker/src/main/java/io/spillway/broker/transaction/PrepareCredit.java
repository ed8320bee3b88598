package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.link.BrokerException;

/**
 * Lets XA consumers go on when the disk is well below its floor. A branch that commits frees
 * messages, as an acknowledgement does, and gets back what it borrowed. Only those that roll back
 * or stay undecided use the credit up. Safe for several threads.
 */
final class PrepareCredit {
  private static final int PARTS_OF_FLOOR = 32;

  private final DiskFloor floor;
  private final long limit;
  private long borrowed; // Guarded by this.

  PrepareCredit(DiskFloor floor, long floorBytes) {
    this.floor = floor;
    this.limit = floorBytes / PARTS_OF_FLOOR;
  }

  /** Tells whether a prepare may write so many bytes. */
  boolean admit(long bytes) {
    boolean hasRoom = floor.admitOptionalWrite(bytes);
    synchronized (this) {
      if (hasRoom) {
        borrowed = 0;
      } else if (borrowed < limit) {
        borrowed += bytes;
      } else {
        return false;
      }
      return true;
    }
  }

  BrokerException refusal() {
    return BrokerErrors.noRoom(
        floor.describeWellBelow()
            + ", and has no room to prepare more XA branches. Commit those that are prepared, or free some room.");
  }

  /** Learns that a branch which was admitted has committed. */
  synchronized void repay(long bytes) {
    borrowed = Math.max(0, borrowed - bytes);
  }
}
