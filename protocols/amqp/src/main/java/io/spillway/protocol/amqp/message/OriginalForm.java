package io.spillway.protocol.amqp.message;

import io.spillway.message.Envelope;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A message's AMQP encoding, apart from its header and from the content that is stored as its body.
 * It is stored as the message's {@link Envelope}, in the layout that {@code
 * docs/internals/message-format.md} gives.
 *
 * @param head the message annotations, the properties and the application properties
 * @param runs the sections that hold the stored body, in order; none if the tail has the body
 * @param tail what follows those
 */
record OriginalForm(ByteBuffer head, List<Run> runs, ByteBuffer tail) {
  /** Says that the envelope is AMQP's, and in this layout. */
  private static final byte FORMAT = 1;

  private static final int RUN_BYTES = Integer.BYTES + 2 * Long.BYTES;

  /** Some sections in a row that begin with the same bytes, and so have as much content. */
  record Run(ByteBuffer prefix, long contentBytes, long count) {
    Run withOneMore() {
      return new Run(prefix, contentBytes, count + 1);
    }
  }

  ByteBuffer encode() {
    int size = 1 + 2 * Integer.BYTES + head.remaining() + tail.remaining();
    for (Run run : runs) {
      size += RUN_BYTES + run.prefix().remaining();
    }
    ByteBuffer out = ByteBuffer.allocate(size).put(FORMAT);
    put(out, head);
    put(out, tail);
    for (Run run : runs) {
      put(out, run.prefix()).putLong(run.contentBytes()).putLong(run.count());
    }
    return out.flip();
  }

  private static ByteBuffer put(ByteBuffer out, ByteBuffer part) {
    return out.putInt(part.remaining()).put(part.duplicate());
  }

  /** Returns null for an envelope that this did not write for a body of that length. */
  static @Nullable OriginalForm decode(Envelope envelope, long bodyBytes) {
    ByteBuffer in = envelope.bytes().duplicate();
    try {
      if (in.get() != FORMAT) {
        return null;
      }
      ByteBuffer head = part(in);
      ByteBuffer tail = part(in);
      List<Run> runs = new ArrayList<>(1);
      long content = 0;
      while (in.hasRemaining()) {
        var run = new Run(part(in), in.getLong(), in.getLong());
        if (run.contentBytes() < 0 || run.count() < 1 || run.count() > Math.max(1, bodyBytes)) {
          return null;
        }
        content = Math.addExact(content, Math.multiplyExact(run.contentBytes(), run.count()));
        runs.add(run);
      }
      return runs.isEmpty() || content == bodyBytes ? new OriginalForm(head, runs, tail) : null;
    } catch (BufferUnderflowException | IndexOutOfBoundsException | ArithmeticException e) {
      return null;
    }
  }

  private static ByteBuffer part(ByteBuffer in) {
    int length = in.getInt();
    ByteBuffer part = in.slice(in.position(), length);
    in.position(in.position() + length);
    return part;
  }

  OriginalForm withHead(ByteBuffer other) {
    return new OriginalForm(other, runs, tail);
  }

  /** Returns the size of the whole encoding, with the content. */
  long size() {
    long size = (long) head.remaining() + tail.remaining();
    for (Run run : runs) {
      size += (run.prefix().remaining() + run.contentBytes()) * run.count();
    }
    return size;
  }
}
