package io.spillway.journal;

import java.nio.ByteBuffer;

/** The contents of one record, which serializes itself straight into the journal's buffer. */
public interface Payload {
  /** The longest payload, in bytes. */
  int MAX_SIZE = (1 << 30) - 1;

  /** Returns how many bytes {@link #writeTo} writes: at least one. */
  int size();

  void writeTo(ByteBuffer out);
}
