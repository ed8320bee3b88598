package io.spillway.protocol.amqp.message;

import java.nio.ByteBuffer;

/** Checks that bytes are UTF-8 as they go by, in pieces of any size. Used by one thread. */
final class Utf8 {
  private static final byte SURROGATE_LEAD = (byte) 0xed;
  private static final byte[] REPLACEMENT = {(byte) 0xef, (byte) 0xbf, (byte) 0xbd};

  private boolean broken;
  private int missing;

  // The range of the next byte of a character, which rules out overlong forms and surrogates.
  private int least;
  private int most;

  void update(byte[] bytes, int offset, int length) {
    for (int at = offset; at < offset + length && !broken; at++) {
      int next = bytes[at] & 0xff;
      if (missing > 0) {
        broken = next < least || next > most;
        missing--;
        least = 0x80;
        most = 0xbf;
      } else if (next >= 0x80) {
        begin(next);
      }
    }
  }

  private void begin(int lead) {
    broken = lead < 0xc2 || lead > 0xf4;
    missing = Integer.numberOfLeadingZeros(~(lead << 24)) - 1;
    least =
        switch (lead) {
          case 0xe0 -> 0xa0;
          case 0xf0 -> 0x90;
          default -> 0x80;
        };
    most =
        switch (lead) {
          case 0xed -> 0x9f;
          case 0xf4 -> 0x8f;
          default -> 0xbf;
        };
  }

  boolean isValid() {
    return !broken && missing == 0;
  }

  /**
   * Returns stored text as UTF-8. A lone surrogate, which only Java's strings can have, becomes
   * U+FFFD in a copy. The result stops short of a character that may be one and is cut off.
   */
  static ByteBuffer ofStored(ByteBuffer text) {
    ByteBuffer result = text.slice();
    boolean copied = false;
    for (int at = 0; at < result.limit(); at++) {
      if (result.get(at) != SURROGATE_LEAD) {
        continue;
      }
      if (at + REPLACEMENT.length > result.limit()) {
        return at == 0 ? result : result.limit(at);
      }
      if ((result.get(at + 1) & 0xe0) == 0xa0) {
        result = copied ? result : ByteBuffer.allocate(result.limit()).put(result).flip();
        copied = true;
        result.put(at, REPLACEMENT);
      }
    }
    return result;
  }
}
