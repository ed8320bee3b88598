package io.spillway.broker.queue;

import io.spillway.message.PrefixedFields;
import java.nio.ByteBuffer;

/**
 * How far a last-value queue has been checked. A message that arrived before the mark has had the
 * one before it removed, or has left a tombstone for it. A restart therefore has to read only the
 * later messages before it can deliver.
 *
 * @param property the {@code lastValueKey} under which that holds
 * @param sequence the first sequence that the mark does not cover
 * @param dueMillis a delayed message that is due from this time on is not covered either
 */
public record LastValueMark(long queueId, String property, long sequence, long dueMillis) {
  /** Its kind among the definitions that a store keeps. */
  public static final byte KIND = 8;

  /** Returns the whole definition, with its kind and flags. */
  public ByteBuffer encode() {
    ByteBuffer out = ByteBuffer.allocate(2).put(KIND).put((byte) 0);
    for (long number : new long[] {queueId, sequence, dueMillis}) {
      out = PrefixedFields.putBytes(out, ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    }
    return PrefixedFields.putText(out, property).flip();
  }

  /** Reads the fields that follow a definition's kind and flags. */
  public static LastValueMark readFields(ByteBuffer in) {
    long queueId = readNumber(in);
    long sequence = readNumber(in);
    long dueMillis = readNumber(in);
    return new LastValueMark(queueId, PrefixedFields.readText(in), sequence, dueMillis);
  }

  private static long readNumber(ByteBuffer in) {
    return ByteBuffer.wrap(PrefixedFields.readBytes(in)).getLong();
  }
}
