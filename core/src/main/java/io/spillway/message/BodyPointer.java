package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * Stands in a message for a body that lies in a file of its own. It names no directory, so it stays
 * true when the file is restored or replicated elsewhere.
 *
 * @param id random, so that only somebody who was given the pointer can use it
 * @param length of the body in its encoded form
 */
public record BodyPointer(UUID id, long length) {
  /** How many bytes a pointer takes. */
  public static final int BYTES = 3 * Long.BYTES;

  /** The longest body that any broker can be set to take. */
  public static final long MAX_LENGTH = 1L << 40;

  public static BodyPointer read(ByteBuffer in) {
    return new BodyPointer(new UUID(in.getLong(), in.getLong()), in.getLong());
  }

  public void writeTo(ByteBuffer out) {
    out.putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits()).putLong(length);
  }
}
