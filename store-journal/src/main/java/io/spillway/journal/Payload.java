package io.spillway.journal;

import java.nio.ByteBuffer;
import java.util.List;

/** The contents of one record, which serializes itself straight into the journal's buffer. */
public interface Payload {
  /** The longest payload, in bytes. */
  int MAX_SIZE = (1 << 30) - 1;

  /** Returns how many bytes {@link #writeTo} writes: at least one. */
  int size();

  void writeTo(ByteBuffer out);

  /**
   * Returns the payload's last bytes, if they are long enough to be written from where they are.
   * They must never change. A second copy of a large payload may not fit in a small heap.
   */
  default List<ByteBuffer> tail() {
    return List.of();
  }

  /** Writes what comes before the {@link #tail}. */
  default void writeHeadTo(ByteBuffer out) {
    writeTo(out);
  }
}
