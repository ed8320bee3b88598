package io.spillway.journal;

import java.nio.ByteBuffer;

/**
 * Records that go to one segment in one write.
 *
 * @param start the position of the batch header, for which the buffer leaves room
 */
record Batch(long start, ByteBuffer bytes) {
  long end() {
    return start + bytes.position();
  }
}
