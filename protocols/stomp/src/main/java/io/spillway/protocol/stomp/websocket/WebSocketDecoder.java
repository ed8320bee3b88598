package io.spillway.protocol.stomp.websocket;

import io.netty.buffer.ByteBuf;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Unwraps a client's WebSocket frames into one stream of bytes, so that STOMP's frames may be split
 * or joined in any way. Netty's decoder would hold each frame whole before any budget or limit had
 * a say, and this one holds none. Used by one thread.
 */
public final class WebSocketDecoder {
  private static final int MASKED = 0x80;
  private static final int RESERVED_BITS = 0x70;
  private static final int MAX_HEADER_BYTES = 2 + Long.BYTES + Integer.BYTES;

  /** Where the frames' contents go. */
  public interface Sink {
    /** Takes bytes until they run out, and returns true, or until it has to wait. */
    boolean onData(ByteBuf bytes);

    void onPing(byte[] payload);

    /** Learns of the last frame. */
    void onClose();
  }

  private final Sink sink;
  private final ByteBuffer header = ByteBuffer.allocate(MAX_HEADER_BYTES);

  /** Null between frames. */
  private @Nullable Opcode opcode;

  /** Turned so that its highest byte belongs to the next byte of the payload. */
  private int mask;

  private long payloadLeft;

  /** How many bytes at the front of the input are unmasked, and yet to be taken by the sink. */
  private int unmaskedBytes;

  private boolean sinkWaits;
  private ByteBuffer control = ByteBuffer.allocate(0);
  private boolean closed;

  public WebSocketDecoder(Sink sink) {
    this.sink = sink;
  }

  /**
   * Takes bytes until they run out, and returns true, or until the sink has to wait. It must then
   * be given the same buffer again, which it has changed.
   */
  public boolean decode(ByteBuf bytes) {
    while (!closed && (bytes.isReadable() || sinkWaits)) {
      if (opcode == null) {
        header.put(bytes.readByte());
        readHeader();
      } else if (opcode.isControl()) {
        int count = unmask(bytes);
        bytes.readBytes(control.array(), control.position(), count);
        control.position(control.position() + count);
      } else if (!passOn(bytes)) {
        return false;
      }
      if (opcode != null && payloadLeft == 0) {
        endFrame(opcode);
      }
    }
    return true;
  }

  private void readHeader() {
    int shortLength = header.get(1) & ~MASKED & 0xFF;
    int lengthBytes =
        shortLength == Opcode.LONG_LENGTH
            ? Long.BYTES
            : (shortLength == Opcode.SHORT_LENGTH ? Short.BYTES : 0);
    if (header.position() == 2
        && ((header.get(1) & MASKED) == 0 || (header.get(0) & RESERVED_BITS) != 0)) {
      throw new ProtocolViolationException(
          "it sent a WebSocket frame with no mask, or for an extension");
    } else if (header.position() < 2 + lengthBytes + Integer.BYTES) {
      return;
    }
    Opcode next = Opcode.of(header.get(0) & 0x0F);
    payloadLeft =
        switch (lengthBytes) {
          case Long.BYTES -> header.getLong(2);
          case Short.BYTES -> header.getChar(2);
          default -> shortLength;
        };
    mask = header.getInt(2 + lengthBytes);
    boolean isWhole = (header.get(0) & Opcode.FINAL) != 0;
    if (payloadLeft < 0 || (next.isControl() && (lengthBytes > 0 || !isWhole))) {
      throw new ProtocolViolationException("it sent a WebSocket frame of an impossible length");
    }
    control = next.isControl() ? ByteBuffer.allocate(shortLength) : control;
    header.clear();
    opcode = next;
  }

  /** Unmasks in place what has arrived of the payload, and returns how many bytes that is. */
  private int unmask(ByteBuf bytes) {
    int count = (int) Math.min(payloadLeft, bytes.readableBytes());
    int at = bytes.readerIndex();
    int end = at + count;
    for (; at + Integer.BYTES <= end; at += Integer.BYTES) {
      bytes.setInt(at, bytes.getInt(at) ^ mask);
    }
    for (; at < end; at++) {
      mask = Integer.rotateLeft(mask, Byte.SIZE);
      bytes.setByte(at, bytes.getByte(at) ^ mask);
    }
    payloadLeft -= count;
    return count;
  }

  private boolean passOn(ByteBuf bytes) {
    unmaskedBytes = sinkWaits ? unmaskedBytes : unmask(bytes);
    ByteBuf data = bytes.slice(bytes.readerIndex(), unmaskedBytes);
    sinkWaits = !sink.onData(data);
    bytes.skipBytes(data.readerIndex());
    unmaskedBytes = data.readableBytes();
    return !sinkWaits;
  }

  private void endFrame(Opcode ended) {
    opcode = null;
    if (ended == Opcode.PING) {
      sink.onPing(control.array());
    } else if (ended == Opcode.CLOSE) {
      closed = true;
      sink.onClose();
    }
  }
}
