package io.spillway.store.index;

import io.spillway.journal.Position;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Target;

/**
 * What the index knows of one message in one queue: where it lies, and its read state.
 *
 * @param size of the encoded message
 * @param sharers how many queues its record was written for
 * @param gate as in {@link Target}
 */
public record IndexEntry(
    long key, long location, int size, int sharers, int deliveries, long expiration, long gate) {
  static final int VALUE_WORDS = 4;
  private static final int MAX_DELIVERIES = 0xFFFF;

  static IndexEntry of(AddMessageCommand command, Target target, long location) {
    EncodedMessage message = command.message();
    return new IndexEntry(
        command.key(),
        location,
        message.size(),
        command.targets().size(),
        target.deliveries(),
        message.expiration(),
        target.gate());
  }

  /** Reads an entry whose key is at an index of a row, with its value words after it. */
  static IndexEntry read(long[] row, int at) {
    long packed = row[at + 2];
    return new IndexEntry(
        row[at],
        row[at + 1],
        (int) (packed >>> 34),
        (int) (packed >>> 16) & AddMessageCommand.MAX_TARGETS,
        (int) packed & MAX_DELIVERIES,
        row[at + 3],
        row[at + 4]);
  }

  long[] write(long[] row, int at) {
    row[at] = key;
    row[at + 1] = location;
    row[at + 2] = (long) size << 34 | (long) sharers << 16 | Math.min(deliveries, MAX_DELIVERIES);
    row[at + 3] = expiration;
    row[at + 4] = gate;
    return row;
  }

  /** Returns the position just past its record. */
  public long recordEnd() {
    return Position.after(location, AddMessageCommand.sizeOf(sharers, size));
  }

  /** Returns its share of the record's bytes. */
  long weight() {
    return (recordEnd() - location + sharers - 1) / sharers;
  }

  public boolean isHeld() {
    return gate < 0;
  }

  /** Tells whether no transaction holds it and its delay, if any, is over. */
  public boolean isDue(long nowMillis) {
    return gate >= 0 && gate <= nowMillis;
  }

  IndexEntry withState(int newDeliveries, long newGate) {
    return new IndexEntry(key, location, size, sharers, newDeliveries, expiration, newGate);
  }

  IndexEntry withKey(long newKey) {
    return new IndexEntry(newKey, location, size, sharers, deliveries, expiration, gate);
  }
}
