package io.spillway.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The point in the journal that a saved index reflects. It is kept in the index's metadata page.
 *
 * @param position every command before it is in the saved index, and the journal is synced up to it
 * @param lastNumber the greatest sequence or id used by then
 */
record Checkpoint(long storeId, long position, long lastNumber) {
  private static final int BYTES = 3 * Long.BYTES;

  byte[] toBytes() {
    return ByteBuffer.allocate(BYTES)
        .putLong(storeId)
        .putLong(position)
        .putLong(lastNumber)
        .array();
  }

  static @Nullable Checkpoint of(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return bytes.length == BYTES ? new Checkpoint(in.getLong(), in.getLong(), in.getLong()) : null;
  }
}
