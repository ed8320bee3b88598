package io.spillway.broker.transaction;

import io.spillway.broker.destination.QueueLease;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.Units;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What one send holds from its routing until a commit or a transaction takes its messages over: a
 * lease on its queues, and heap for its copies. Used by one thread.
 */
final class SendScope implements SendRoutes.Resources, AutoCloseable {
  /** The copies of all sends together may take as much heap as the largest message could. */
  private static final long MAX_COPIED_BYTES = Runtime.getRuntime().maxMemory() / 8;

  private static final AtomicLong ALL_COPIED_BYTES = new AtomicLong();

  private final QueueLease lease = new QueueLease();
  private final SendWaiter waiter;
  private long copiedBytes;

  SendScope(SendWaiter waiter) {
    this.waiter = waiter;
  }

  @Override
  public boolean lease(List<MessageQueue> queues) {
    return lease.add(queues);
  }

  @Override
  public void reserveForCopies(long bytes) {
    if (bytes > MAX_COPIED_BYTES) {
      throw BrokerErrors.noRoom(
          "The copies of this message for its destinations would take over %s (an eighth of the heap). Send it to a topic, which stores it once."
              .formatted(Units.formatSize(MAX_COPIED_BYTES)));
    }
    if (!tryReserve(bytes)) {
      String obstacle =
          "Other sends to several destinations are using the heap that copies may take";
      waiter.until(SendWaiter.Resource.HEAP, wait -> tryReserve(bytes) ? null : obstacle);
    }
  }

  private boolean tryReserve(long bytes) {
    long before = ALL_COPIED_BYTES.getAndUpdate(used -> fits(used, bytes) ? used + bytes : used);
    copiedBytes = fits(before, bytes) ? bytes : 0;
    return fits(before, bytes);
  }

  private static boolean fits(long used, long bytes) {
    return used + bytes <= MAX_COPIED_BYTES;
  }

  @Override
  public void close() {
    lease.close();
    if (copiedBytes > 0) {
      ALL_COPIED_BYTES.addAndGet(-copiedBytes);
      copiedBytes = 0;
    }
  }
}
