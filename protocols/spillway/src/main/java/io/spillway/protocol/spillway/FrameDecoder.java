package io.spillway.protocol.spillway;

import io.netty.buffer.ByteBuf;
import io.spillway.wire.Frame;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;

/**
 * Turns a client's bytes into frames, each read straight into its own arrays. Nothing is allocated
 * for a frame until its lengths have been checked and admitted. Owned by the connection's event
 * loop.
 */
final class FrameDecoder {
  private static final byte[] NONE = {};

  /** Whoever the frames are for. Either method may throw {@link ProtocolViolationException}. */
  interface Sink {
    /** Tells whether there is room for a frame. If not, it is asked again by the next decode. */
    boolean admit(int headBytes, int payloadBytes);

    void accept(Frame frame);
  }

  private enum Part {
    GREETING,
    LENGTHS,
    HEAD,
    PAYLOAD
  }

  private final Sink sink;
  private final byte[] numbers = new byte[Protocol.LENGTHS_BYTES];
  private Part part = Part.GREETING;
  private byte[] head = NONE;
  private byte[] payload = NONE;
  private int filled;

  FrameDecoder(Sink sink) {
    this.sink = sink;
  }

  /** Takes bytes until they run out, and returns true, or a frame has to wait for room. */
  boolean decode(ByteBuf bytes) {
    while (true) {
      byte[] target = part == Part.HEAD ? head : part == Part.PAYLOAD ? payload : numbers;
      int count = Math.min(target.length - filled, bytes.readableBytes());
      bytes.readBytes(target, filled, count);
      filled += count;
      if (filled < target.length) {
        return true;
      }
      if (!advance()) {
        return false;
      }
      filled = 0;
    }
  }

  /** Tells whether a frame has been admitted and has yet to arrive whole. */
  boolean isInFrame() {
    return part == Part.HEAD || part == Part.PAYLOAD;
  }

  private boolean advance() {
    switch (part) {
      case GREETING -> {
        checkGreeting(ByteBuffer.wrap(numbers));
        part = Part.LENGTHS;
      }
      case LENGTHS -> {
        ByteBuffer lengths = ByteBuffer.wrap(numbers);
        int headBytes = lengths.getInt();
        int payloadBytes = lengths.getInt();
        if (!sink.admit(headBytes, payloadBytes)) {
          return false;
        }
        head = new byte[headBytes];
        payload = payloadBytes == 0 ? NONE : new byte[payloadBytes];
        part = Part.HEAD;
      }
      case HEAD -> part = Part.PAYLOAD;
      case PAYLOAD -> {
        var frame = new Frame(head, payload);
        head = NONE;
        payload = NONE;
        part = Part.LENGTHS;
        sink.accept(frame);
      }
    }
    return true;
  }

  /** The listener has seen the magic, and chose this protocol by it. */
  private static void checkGreeting(ByteBuffer greeting) {
    int version = greeting.getInt(Integer.BYTES);
    if (version != Protocol.VERSION) {
      throw new ProtocolViolationException(
          "it speaks protocol version " + version + ", and this broker " + Protocol.VERSION);
    }
  }
}
