package io.spillway.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The point in the journal that a saved index reflects. It is kept in the index's metadata page.
 *
 * @param position every command before it is in the saved index, and the journal is synced up to it
 * @param lastNumber the greatest sequence or id used by then
 * @param lastAppend the number of the last replicated append by then. It is not stored if it is 0.
 */
record Checkpoint(long storeId, long position, long lastNumber, long lastAppend) {
  private static final int BYTES = 3 * Long.BYTES;

  byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(lastAppend == 0 ? BYTES : BYTES + Long.BYTES);
    out.putLong(storeId).putLong(position).putLong(lastNumber);
    return (lastAppend == 0 ? out : out.putLong(lastAppend)).array();
  }

  static @Nullable Checkpoint of(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return bytes.length == BYTES || bytes.length == BYTES + Long.BYTES
        ? new Checkpoint(
            in.getLong(), in.getLong(), in.getLong(), in.hasRemaining() ? in.getLong() : 0)
        : null;
  }
}
