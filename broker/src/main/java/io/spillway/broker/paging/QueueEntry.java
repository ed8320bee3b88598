package io.spillway.broker.paging;

import io.spillway.broker.storage.StorageTier;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Target;
import java.util.List;

/**
 * A message in one queue, with its body in memory.
 *
 * @param key see {@link MessageKey}
 * @param deliveries how many delivery attempts it has used up
 */
public record QueueEntry(long key, EncodedMessage message, int deliveries, StorageTier tier) {
  private static final int OVERHEAD_BYTES = 96;

  /** Returns about how much heap a queued message of this size takes. */
  public static long costOf(int messageSize) {
    return (long) messageSize + OVERHEAD_BYTES;
  }

  public long cost() {
    return costOf(message.size());
  }

  public boolean hasExpired(long nowMillis) {
    return message.expiration() != 0 && message.expiration() <= nowMillis;
  }

  /** Returns the command that writes it to the spill files. */
  public AddMessageCommand toAdd(long queueId, long notBefore, long heldBy) {
    var target = new Target(queueId, deliveries, notBefore, heldBy);
    return new AddMessageCommand(key, AddMessageCommand.NO_TRANSACTION, List.of(target), message);
  }
}
