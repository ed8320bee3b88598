package io.spillway.remote;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * The bytes that have been read from one socket and not yet used. A frame can be looked at before
 * it is taken, and a read that times out loses nothing. Used by one thread at a time.
 */
final class InboundBuffer {
  private static final int CAPACITY = 32 << 10;

  private final InputStream socket;
  private final ByteBuffer bytes = ByteBuffer.allocate(CAPACITY).limit(0);

  InboundBuffer(InputStream socket) {
    this.socket = socket;
  }

  /** Waits for a few bytes, and returns a buffer at whose position they start. */
  ByteBuffer await(int count) throws IOException {
    if (bytes.remaining() < count) {
      bytes.compact().flip();
      do {
        int end = bytes.limit();
        bytes.limit(end + readSome(bytes.array(), end, CAPACITY - end));
      } while (bytes.remaining() < count);
    }
    return bytes;
  }

  /** Fills part of an array. Most of a long run goes straight there. */
  void readFully(byte[] into, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int left = length - done;
      if (left >= CAPACITY && !bytes.hasRemaining()) {
        done += readSome(into, offset + done, left);
      } else {
        int count = Math.min(left, await(1).remaining());
        bytes.get(into, offset + done, count);
        done += count;
      }
    }
  }

  private int readSome(byte[] into, int offset, int most) throws IOException {
    int count = socket.read(into, offset, most);
    if (count < 0) {
      throw new EOFException();
    }
    return count;
  }
}
