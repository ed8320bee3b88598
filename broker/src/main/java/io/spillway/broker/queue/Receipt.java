package io.spillway.broker.queue;

import io.spillway.broker.dispatch.MessageGroup;
import io.spillway.broker.storage.StorageTier;
import org.jspecify.annotations.Nullable;

/** A message in flight, with its body in memory or as a pointer to where a store has it. */
public interface Receipt {
  MessageQueue queue();

  long key();

  StorageTier tier();

  /** Returns the size of the message with its body, which is what its queue counts. */
  long size();

  /** Returns how much of the memory budget it takes. */
  long cost();

  long deliveredAtMillis();

  /** Returns what takes its place, with another time of delivery. */
  Receipt deliveredAt(long millis);

  /** Returns the hold that keeps later messages from overtaking this one; null if they may. */
  @Nullable MessageGroup group();
}
