package io.spillway.protocol.openwire.codec;

import io.spillway.wire.ProtocolViolationException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The ids and destinations that a client has sent once, and then names by their index. Owned by the
 * connection's event loop.
 */
final class MarshalCache {
  /** The most bytes that the entries together took in their frames. */
  static final int MAX_BYTES = 256 * 1024;

  /** The index of an entry that the client had no room to keep. */
  private static final int NOT_KEPT = 0xFFFF;

  private static final int UNSET = -1;

  private final @Nullable Object[] entries;
  private final int[] sizes;
  private int totalBytes;

  MarshalCache(int size) {
    entries = new Object[size];
    sizes = new int[size];
    Arrays.fill(sizes, UNSET);
  }

  boolean isEnabled() {
    return entries.length > 0;
  }

  void put(int index, @Nullable Object entry, int bytes) {
    if (index == NOT_KEPT) {
      return;
    }
    if (index >= entries.length) {
      throw new ProtocolViolationException(
          "it set entry " + index + " of a marshal cache of " + entries.length);
    }
    totalBytes += bytes - Math.max(0, sizes[index]);
    if (totalBytes > MAX_BYTES) {
      throw new ProtocolViolationException(
          "the names in its marshal cache take over %s bytes. Add wireFormat.cacheEnabled=false to its URL"
              .formatted(MAX_BYTES));
    }
    entries[index] = entry;
    sizes[index] = bytes;
  }

  @Nullable Object get(int index) {
    if (index >= entries.length || sizes[index] == UNSET) {
      throw new ProtocolViolationException(
          "it used entry " + index + " of its marshal cache, which it had not set");
    }
    return entries[index];
  }
}
