package io.spillway.broker.queue;

import io.spillway.broker.dispatch.MessageGroup;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.storage.StorageTier;
import io.spillway.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * A message in flight whose body is only in a store.
 *
 * @param deliveries how many delivery attempts it has used up
 * @param heldInIndex whether its index entry still names a transaction that holds it
 */
public record MessagePointer(
    MessageQueue queue,
    long key,
    StorageTier tier,
    long size,
    int deliveries,
    long expiration,
    @Nullable MessageGroup group,
    long deliveredAtMillis,
    boolean heldInIndex)
    implements Receipt {
  /** The heap that a pointer takes, with its key in the set of messages in flight. */
  static final int COST = 160;

  /** Frees the body of a message that is in a store, and returns a pointer that replaces it. */
  public static MessagePointer inPlaceOf(InFlightMessage message) {
    QueueEntry entry = message.entry();
    message.queue().inFlight().releaseMemory(entry.cost() - COST);
    return new MessagePointer(
        message.queue(),
        entry.key(),
        entry.tier(),
        entry.message().fullSize(),
        entry.deliveries(),
        entry.message().expiration(),
        message.group(),
        message.deliveredAtMillis(),
        false);
  }

  public static MessagePointer toHeld(
      MessageQueue queue, StorageTier tier, IndexEntry entry, long now) {
    return new MessagePointer(
        queue,
        entry.key(),
        tier,
        entry.fullSize(),
        entry.deliveries(),
        entry.expiration(),
        null,
        now,
        true);
  }

  @Override
  public long cost() {
    return COST;
  }

  @Override
  public Receipt deliveredAt(long millis) {
    return new MessagePointer(
        queue, key, tier, size, deliveries, expiration, group, millis, heldInIndex);
  }
}
