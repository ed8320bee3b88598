package io.spillway.broker.queue;

import io.spillway.store.index.IndexEntry;
import org.jspecify.annotations.Nullable;

/**
 * A message in flight whose body is only in a store. {@link Pointers} settles it.
 *
 * @param deliveries how many delivery attempts it has used up
 * @param owner as in {@link InFlightMessage}
 * @param heldInIndex whether its index entry still names a transaction that holds it
 */
public record MessagePointer(
    MessageQueue queue,
    long key,
    StorageTier tier,
    int size,
    int deliveries,
    long expiration,
    @Nullable MessageGroup owner,
    long takenAtMillis,
    boolean heldInIndex)
    implements Receipt {
  /** The heap that one takes, with its key in its queue's set of messages in flight. */
  static final int COST = 160;

  /** Lets go of the body of a message that a store has. The pointer takes that message's place. */
  public static MessagePointer inPlaceOf(InFlightMessage taken) {
    QueueEntry entry = taken.entry();
    taken.queue().storage.memory().release(entry.cost() - COST);
    return new MessagePointer(
        taken.queue(),
        entry.key(),
        entry.tier(),
        entry.message().size(),
        entry.deliveries(),
        entry.message().expiration(),
        taken.owner(),
        taken.takenAtMillis(),
        false);
  }

  static MessagePointer toHeld(MessageQueue queue, StorageTier tier, IndexEntry entry, long now) {
    return new MessagePointer(
        queue,
        entry.key(),
        tier,
        entry.size(),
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
}
