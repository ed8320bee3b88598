package io.spillway.protocol.openwire.codec;

import io.spillway.wire.ProtocolViolationException;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * The plain fields of one frame, in either encoding. The tight one gathers all flags at the start
 * of the frame, and uses more of them to shorten numbers. Used by one thread.
 */
final class FrameFields {
  private static final int ONE_BYTE_COUNT = 0xC0;
  private static final int TWO_BYTE_COUNT = 0x80;

  private final ByteReader in;
  private final @Nullable ByteSequence flags;
  private int flagsRead;

  /** Starts after the frame's size and type. */
  FrameFields(ByteReader in, boolean tight) {
    this.in = in;
    this.flags = tight ? in.readSlice(readFlagBytes(in)) : null;
  }

  private static int readFlagBytes(ByteReader in) {
    int first = Byte.toUnsignedInt(in.readByte());
    return switch (first) {
      case ONE_BYTE_COUNT -> Byte.toUnsignedInt(in.readByte());
      case TWO_BYTE_COUNT -> in.readUnsignedShort();
      default -> first;
    };
  }

  boolean isTight() {
    return flags != null;
  }

  boolean readFlag() {
    if (flags == null) {
      return in.readByte() != 0;
    }
    int at = flagsRead++;
    if (at / Byte.SIZE >= flags.getLength()) {
      throw new ProtocolViolationException("it sent a frame with too few flags");
    }
    return (flags.getData()[flags.getOffset() + at / Byte.SIZE] >> (at % Byte.SIZE) & 1) != 0;
  }

  byte readByte() {
    return in.readByte();
  }

  int readUnsignedShort() {
    return in.readUnsignedShort();
  }

  int readInt() {
    return in.readInt();
  }

  long readLong() {
    if (!isTight()) {
      return in.readLong();
    }
    if (readFlag()) {
      return readFlag() ? in.readLong() : Integer.toUnsignedLong(in.readInt());
    }
    return readFlag() ? in.readUnsignedShort() : 0;
  }

  @Nullable String readString() {
    if (!readFlag()) {
      return null;
    }
    if (isTight()) {
      readFlag(); // Whether it is all ASCII, which reads the same either way.
    }
    return in.readString();
  }

  /** Returns a view into the frame. */
  @Nullable ByteSequence readSlice() {
    return readFlag() ? in.readSlice(in.readInt()) : null;
  }

  byte @Nullable [] readBytes() {
    return readFlag() ? in.readBytes(in.readInt()) : null;
  }
}
