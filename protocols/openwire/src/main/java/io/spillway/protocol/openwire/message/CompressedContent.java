package io.spillway.protocol.openwire.message;

import io.spillway.link.BrokerException;
import io.spillway.protocol.openwire.codec.ByteReader;
import io.spillway.wire.ProtocolViolationException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.activemq.util.ByteSequence;

/**
 * A content in zlib's format. It is inflated once into a small buffer to learn its size, so that no
 * size that a client claims is ever allocated.
 */
final class CompressedContent {
  private static final int SCRATCH_BYTES = 4096;

  private final ByteSequence deflated;
  private final int size;

  /**
   * Measures a content.
   *
   * @throws BrokerException if it inflates to more than the limit
   * @throws ProtocolViolationException if it is damaged
   */
  CompressedContent(ByteSequence content, boolean isBytesMessage, long limit) {
    var in = new ByteReader(content);
    // A BytesMessage states its size, since the client compresses the rest of its buffer with it.
    long stated = isBytesMessage ? Integer.toUnsignedLong(in.readInt()) : Long.MAX_VALUE;
    deflated = in.readSlice(in.remaining());
    long found = inflate(new byte[SCRATCH_BYTES], Math.min(stated, limit + 1));
    if (found > limit) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "The message's compressed body inflates to more than the broker's maxMessageSize of %s bytes."
              .formatted(limit));
    }
    if (isBytesMessage && found < stated) {
      throw new ProtocolViolationException("its compressed body is shorter than it says");
    }
    size = Math.toIntExact(found);
  }

  int size() {
    return size;
  }

  ByteSequence inflated() {
    byte[] bytes = new byte[size];
    inflate(bytes, size);
    return new ByteSequence(bytes);
  }

  /** Inflates up to so many bytes, wrapping around in the target, and returns their number. */
  private long inflate(byte[] target, long most) {
    var inflater = new Inflater();
    try {
      inflater.setInput(deflated.getData(), deflated.getOffset(), deflated.getLength());
      long total = 0;
      while (total < most && !inflater.finished()) {
        int at = (int) (total % target.length);
        int count = inflater.inflate(target, at, (int) Math.min(target.length - at, most - total));
        if (count == 0 && !inflater.finished()) {
          throw new ProtocolViolationException("its compressed body is cut short");
        }
        total += count;
      }
      return total;
    } catch (DataFormatException e) {
      throw new ProtocolViolationException("its compressed body is damaged");
    } finally {
      inflater.end();
    }
  }
}
