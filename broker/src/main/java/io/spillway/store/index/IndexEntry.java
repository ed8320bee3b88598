package io.spillway.store.index;

import io.spillway.journal.Position;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Target;
import org.jspecify.annotations.Nullable;

/**
 * What the index knows of one message in one queue: its journal location and its delivery state.
 *
 * @param size of the encoded message
 * @param targetCount how many queues its record was written for
 * @param notBefore as in {@link Target}
 * @param heldBy as in {@link Target}
 * @param body null unless the message's body lies in a file
 */
public record IndexEntry(
    long key,
    long location,
    int size,
    int targetCount,
    int deliveries,
    long expiration,
    long notBefore,
    long heldBy,
    @Nullable BodyPointer body) {
  static final int VALUE_WORDS = 4;
  private static final int MAX_DELIVERIES = 0xFFFF;

  /**
   * Set in the location's word if {@link BodyReferences} has the pointer, for which a row has no
   * room.
   */
  private static final long HAS_BODY_FILE = Long.MIN_VALUE;

  static IndexEntry of(AddMessageCommand command, Target target, long location) {
    EncodedMessage message = command.message();
    return new IndexEntry(
        command.key(),
        location,
        command.messageSize(),
        command.targets().size(),
        target.deliveries(),
        message.expiration(),
        target.notBefore(),
        target.heldBy(),
        command.bodyPointer());
  }

  /** Reads an entry whose key is at an index of a row, with its value words after it. */
  static IndexEntry read(long[] row, int at, BodyReferences bodies) {
    long location = row[at + 1] & ~HAS_BODY_FILE;
    long packed = row[at + 2];
    return new IndexEntry(
        row[at],
        location,
        (int) (packed >>> 34),
        (int) (packed >>> 16) & AddMessageCommand.MAX_TARGETS,
        (int) packed & MAX_DELIVERIES,
        row[at + 3],
        Target.unpackNotBefore(row[at + 4]),
        Target.unpackHeldBy(row[at + 4]),
        location == row[at + 1] ? null : bodies.at(location));
  }

  long[] write(long[] row, int at) {
    row[at] = key;
    row[at + 1] = body == null ? location : location | HAS_BODY_FILE;
    row[at + 2] =
        (long) size << 34 | (long) targetCount << 16 | Math.min(deliveries, MAX_DELIVERIES);
    row[at + 3] = expiration;
    row[at + 4] = Target.pack(notBefore, heldBy);
    return row;
  }

  /** As {@link EncodedMessage#fullSize}. */
  public long fullSize() {
    return body == null ? size : size - BodyPointer.BYTES + body.length();
  }

  /** Returns the position just past its record. */
  public long recordEnd() {
    return Position.after(location, AddMessageCommand.sizeOf(targetCount, size));
  }

  /** Returns this queue's share of the record's bytes, for counting a segment's live data. */
  long shareOfRecordBytes() {
    return (recordEnd() - location + targetCount - 1) / targetCount;
  }

  public boolean isHeld() {
    return heldBy != 0;
  }

  /** Tells whether no transaction holds the message and its delay, if any, is over. */
  public boolean isDue(long nowMillis) {
    return !isHeld() && notBefore <= nowMillis;
  }

  IndexEntry withState(int newDeliveries, long newNotBefore, long newHeldBy) {
    return new IndexEntry(
        key, location, size, targetCount, newDeliveries, expiration, newNotBefore, newHeldBy, body);
  }

  IndexEntry withKey(long newKey) {
    return new IndexEntry(
        newKey, location, size, targetCount, deliveries, expiration, notBefore, heldBy, body);
  }
}
