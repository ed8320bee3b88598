package io.spillway.client.message;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * A body that is read while it is being sent, and is never in the heap as a whole.
 *
 * @param onSent is run once the broker has the message
 */
public record BodyStream(InputStream input, Runnable onSent) {
  /** Gives a body piece by piece. */
  interface Pieces {
    /** Returns the bytes that follow so many others, or an empty buffer at the end. */
    ByteBuffer after(long position) throws JMSException;
  }

  static BodyStream of(InputStream input) {
    return new BodyStream(input, () -> {});
  }

  /** Passes on a received body, which counts as read only when its copy has been sent. */
  static BodyStream of(StoredBody body) {
    return new BodyStream(
        inputOf(
            position -> position < body.length() ? body.read(position) : ByteBuffer.allocate(0)),
        body::markRead);
  }

  static InputStream inputOf(Pieces pieces) {
    return new PieceInput(pieces);
  }

  private static final class PieceInput extends InputStream {
    private final Pieces pieces;
    private ByteBuffer piece = ByteBuffer.allocate(0);
    private long position;

    PieceInput(Pieces pieces) {
      this.pieces = pieces;
    }

    @Override
    public int read() throws IOException {
      return hasMore() ? Byte.toUnsignedInt(piece.get()) : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      if (length > 0 && !hasMore()) {
        return -1;
      }
      int count = Math.min(length, piece.remaining());
      piece.get(target, offset, count);
      return count;
    }

    private boolean hasMore() throws IOException {
      if (!piece.hasRemaining()) {
        try {
          piece = pieces.after(position);
        } catch (JMSException e) {
          throw new IOException(e.getMessage(), e);
        }
        position += piece.remaining();
      }
      return piece.hasRemaining();
    }
  }
}
