package io.spillway.protocol.openwire.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.spillway.message.Text;
import io.spillway.wire.ProtocolViolationException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Converts between OpenWire's text and the stored {@link Text}, without making a string. OpenWire
 * gives U+0000 two bytes, and each half of a surrogate pair three. Other text is the same in both,
 * which shows in its size being the same, and is not copied.
 */
public final class ModifiedUtf8 {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private ModifiedUtf8() {}

  /** Decodes a client's text. */
  static String decode(byte[] bytes, int offset, int length) {
    if (skipAscii(bytes, offset, offset + length) == offset + length) {
      return new String(bytes, offset, length, ISO_8859_1);
    }
    ByteBuffer stored = toStored(bytes, offset, length);
    return Text.decode(
        stored.array(), stored.arrayOffset() + stored.position(), stored.remaining());
  }

  public static ByteBuffer encode(String text) {
    byte[] stored = Text.encode(text);
    return fromStored(stored, 0, stored.length);
  }

  /**
   * Converts a client's text. Standard UTF-8 is taken too, since a client passes on the properties
   * of a message that it has received as it got them.
   *
   * @throws ProtocolViolationException if the bytes are not text
   */
  public static ByteBuffer toStored(byte[] bytes, int offset, int length) {
    int size = convertToStored(bytes, offset, offset + length, null);
    if (size == length) {
      return ByteBuffer.wrap(bytes, offset, length);
    }
    byte[] stored = new byte[size];
    convertToStored(bytes, offset, offset + length, stored);
    return ByteBuffer.wrap(stored);
  }

  /** Converts well-formed stored text. */
  public static ByteBuffer fromStored(byte[] bytes, int offset, int length) {
    int size = Math.toIntExact(sizeOnWire(bytes, offset, length));
    if (size == length) {
      return ByteBuffer.wrap(bytes, offset, length);
    }
    byte[] wire = new byte[size];
    int to = 0;
    int at = offset;
    while (at < offset + length) {
      if (bytes[at] == 0) {
        to = put(0, 2, wire, to);
        at++;
      } else if (startsFourBytes(bytes[at])) {
        int codePoint = codePointAt(bytes, at, 4, offset + length);
        to = put(Character.highSurrogate(codePoint), 3, wire, to);
        to = put(Character.lowSurrogate(codePoint), 3, wire, to);
        at += 4;
      } else {
        wire[to++] = bytes[at++];
      }
    }
    return ByteBuffer.wrap(wire);
  }

  /** Returns the size that stored text, or any piece of it, takes in a frame. */
  public static long sizeOnWire(byte[] bytes, int offset, int length) {
    int end = offset + length;
    long size = length;
    for (int at = skipAscii(bytes, offset, end); at < end; at++) {
      size += bytes[at] == 0 ? 1 : startsFourBytes(bytes[at]) ? 2 : 0;
    }
    return size;
  }

  /** Returns the size of the result. With no target it only measures and checks. */
  private static int convertToStored(byte[] bytes, int start, int end, byte @Nullable [] target) {
    int at = target == null ? skipAscii(bytes, start, end) : start;
    int size = at - start;
    while (at < end) {
      int width = widthOfSequence(bytes[at]);
      int codePoint = codePointAt(bytes, at, width, end);
      at += width;
      if (width == 3 && Character.isHighSurrogate((char) codePoint) && isLowHalf(bytes, at, end)) {
        codePoint = Character.toCodePoint((char) codePoint, (char) codePointAt(bytes, at, 3, end));
        at += 3;
      }
      int storedWidth = codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
      size = target == null ? size + storedWidth : put(codePoint, storedWidth, target, size);
    }
    return size;
  }

  private static boolean isLowHalf(byte[] bytes, int at, int end) {
    return end - at >= 3 && bytes[at] == (byte) 0xED && (bytes[at + 1] & 0xF0) == 0xB0;
  }

  private static boolean startsFourBytes(byte first) {
    return (first & 0xF8) == 0xF0;
  }

  private static int widthOfSequence(byte first) {
    int leadingOnes = Integer.numberOfLeadingZeros(~(first << 24));
    if (leadingOnes == 1 || leadingOnes > 4) {
      throw notText();
    }
    return Math.max(1, leadingOnes);
  }

  private static int codePointAt(byte[] bytes, int at, int width, int end) {
    if (width == 1) {
      return bytes[at];
    }
    if (width > end - at) {
      throw notText();
    }
    int codePoint = bytes[at] & (0x7F >> width);
    for (int next = at + 1; next < at + width; next++) {
      if ((bytes[next] & 0xC0) != 0x80) {
        throw notText();
      }
      codePoint = codePoint << 6 | (bytes[next] & 0x3F);
    }
    if (width == 4 && !Character.isSupplementaryCodePoint(codePoint)) {
      throw notText();
    }
    return codePoint;
  }

  private static int put(int codePoint, int width, byte[] target, int offset) {
    int to = offset;
    int shift = 6 * (width - 1);
    target[to++] = (byte) ((width == 1 ? 0 : 0xFF00 >> width) | codePoint >> shift);
    for (shift -= 6; shift >= 0; shift -= 6) {
      target[to++] = (byte) (0x80 | (codePoint >> shift & 0x3F));
    }
    return to;
  }

  /** Returns the offset of the first byte that is not from 1 to 127, reading eight at a time. */
  private static int skipAscii(byte[] bytes, int start, int end) {
    int at = start;
    while (end - at >= Long.BYTES) {
      long word = (long) WORDS.get(bytes, at);
      if (((word | (word - LOW_BITS)) & HIGH_BITS) != 0) {
        break;
      }
      at += Long.BYTES;
    }
    while (at < end && bytes[at] > 0) {
      at++;
    }
    return at;
  }

  private static ProtocolViolationException notText() {
    return new ProtocolViolationException("it sent a string that is not modified UTF-8");
  }
}
