package io.spillway.broker.queue;

import io.spillway.broker.dispatch.MessageGroup;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.storage.StorageTier;
import io.spillway.link.Delivery;
import org.jspecify.annotations.Nullable;

/** A delivered message, not yet acknowledged or given back, with its body in memory. */
public record InFlightMessage(
    MessageQueue queue,
    QueueEntry entry,
    int deliveryCount,
    @Nullable MessageGroup group,
    long deliveredAtMillis)
    implements Receipt {
  @Override
  public long key() {
    return entry.key();
  }

  @Override
  public StorageTier tier() {
    return entry.tier();
  }

  @Override
  public long size() {
    return entry.message().fullSize();
  }

  @Override
  public long cost() {
    return entry.cost();
  }

  @Override
  public Receipt deliveredAt(long millis) {
    return new InFlightMessage(queue, entry, deliveryCount, group, millis);
  }

  public Delivery delivery() {
    return new Delivery(queue.id(), entry.key(), entry.message(), deliveryCount);
  }
}
