package io.spillway.broker.queue;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;

/**
 * Stands for one value of a queue's {@code lastValueKey}. A collision would lose a message, so it
 * has 126 bits of a hash that no sender can steer.
 */
public record LastValueHash(long high, long low) {
  /** Hashes a value's text, so that 5 and "5" are the same, as they are in Artemis. */
  static LastValueHash of(Object value) {
    String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : value.toString();
    ByteBuffer chars = ByteBuffer.allocate(Character.BYTES * text.length());
    chars.asCharBuffer().put(text);
    try {
      ByteBuffer hash = ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(chars.array()));
      return new LastValueHash(hash.getLong() >>> 1, hash.getLong() >>> 1);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This JVM has no SHA-256.", e);
    }
  }
}
