package io.spillway.broker.admin;

import io.spillway.admin.Finding;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.IoManagerInfo.State;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.IoManager;
import io.spillway.store.MessageStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes I/O managers to an operator. It waits for a volume at most its stallTimeout. */
final class ManagerViews {
  private ManagerViews() {}

  static IoManagerInfo describe(IoManager manager, List<MessageQueue> allQueues) {
    DiskFloor floor = manager.floor();
    long free = floor.freeBytes(); // First, since asking is what may reveal a stall.
    Optional<String> fault = manager.fault();
    State state = State.WORKING;
    String problem = "";
    if (manager.isStalled()) {
      state = State.STALLED;
      problem = floor.describe() + ", so whatever needs its files waits. Check the volume.";
    } else if (floor.isBlockingSends()) {
      state = State.AT_FLOOR;
      problem =
          floor.describe()
              + ", so sends that need it wait and then fail. Free some space, or consume or purge messages.";
    } else if (fault.isPresent()) {
      state = State.FAILING;
      problem = fault.get();
    }
    return new IoManagerInfo(
        manager.name(),
        manager.directory().toString(),
        state,
        problem,
        (int) allQueues.stream().filter(queue -> queue.manager().equals(manager)).count(),
        free,
        floor.floorBytes(),
        manager.spillStore().map(MessageStore::entryCount).orElse(0L));
  }

  /** Returns what is in the way of a manager's queues; null if nothing is. */
  static @Nullable Finding troubleOf(IoManager manager) {
    IoManagerInfo info = describe(manager, List.of());
    Finding.Cause cause =
        info.state() == State.AT_FLOOR ? Finding.Cause.DISK_AT_FLOOR : Finding.Cause.STORE_FAILED;
    return info.state() == State.WORKING ? null : new Finding(cause, true, info.problem());
  }
}
