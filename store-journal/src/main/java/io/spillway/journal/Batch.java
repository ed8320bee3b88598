package io.spillway.journal;

import java.nio.ByteBuffer;

/**
 * Records that go to one segment in one write.
 *
 * @param start the position of its first byte
 * @param hasHeader whether the buffer leaves room there for a batch header
 */
record Batch(long start, ByteBuffer bytes, boolean hasHeader) {
  long end() {
    return start + bytes.position();
  }
}
