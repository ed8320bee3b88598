package io.spillway.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Turns any Java string into bytes and back, exactly.
 *
 * <p>The bytes are UTF-8, except that a lone surrogate, which the JDK's codec would replace with
 * '?', is written like any other character of three bytes. This is known as WTF-8.
 */
public final class Text {
  private static final char REPLACEMENT = 0xFFFD;
  private static final int SURROGATE_BYTES = 3;

  private Text() {}

  public static byte[] encode(String text) {
    int size = Math.toIntExact(sizeOf(text));
    byte[] bytes = new byte[size];
    write(text, size, bytes, 0);
    return bytes;
  }

  /** Reverses {@link #encode}. Bytes that it cannot have written become U+FFFD. */
  public static String decode(byte[] bytes, int offset, int length) {
    String text = new String(bytes, offset, length, UTF_8);
    return text.indexOf(REPLACEMENT) < 0 ? text : decodeSurrogates(bytes, offset, offset + length);
  }

  private static String decodeSurrogates(byte[] bytes, int start, int end) {
    StringBuilder text = new StringBuilder(end - start);
    int run = start;
    int at = start;
    while (at < end) {
      char surrogate = surrogateAt(bytes, at, end);
      if (surrogate == 0) {
        at++;
      } else {
        text.append(new String(bytes, run, at - run, UTF_8)).append(surrogate);
        at += SURROGATE_BYTES;
        run = at;
      }
    }
    return text.append(new String(bytes, run, end - run, UTF_8)).toString();
  }

  /** Returns the surrogate that is encoded at an offset, or 0 if none is. */
  private static char surrogateAt(byte[] bytes, int at, int end) {
    boolean found =
        end - at >= SURROGATE_BYTES
            && bytes[at] == (byte) 0xED
            && (bytes[at + 1] & 0xE0) == 0xA0
            && (bytes[at + 2] & 0xC0) == 0x80;
    return found ? (char) (0xD000 | (bytes[at + 1] & 0x3F) << 6 | (bytes[at + 2] & 0x3F)) : 0;
  }

  /** Returns the number of bytes that the text takes. */
  static long sizeOf(String text) {
    int length = text.length();
    int at = 0;
    while (at < length && text.charAt(at) < 0x80) {
      at++;
    }
    long size = at;
    while (at < length) {
      int codePoint = text.codePointAt(at);
      size += widthOf(codePoint);
      at += Character.charCount(codePoint);
    }
    return size;
  }

  /** Writes text, whose {@link #sizeOf} is known, in place: the JDK's codec would copy it twice. */
  @SuppressWarnings("deprecation") // It drops each char's high byte, and ASCII has none.
  static void write(String text, int size, byte[] target, int offset) {
    if (size == text.length()) {
      text.getBytes(0, size, target, offset);
      return;
    }
    int to = offset;
    int from = 0;
    while (from < text.length()) {
      int codePoint = text.codePointAt(from);
      from += Character.charCount(codePoint);
      int width = widthOf(codePoint);
      int lengthMarker = width == 1 ? 0 : 0xFF00 >> width;
      int shift = 6 * (width - 1);
      target[to++] = (byte) (lengthMarker | codePoint >> shift);
      for (shift -= 6; shift >= 0; shift -= 6) {
        target[to++] = (byte) (0x80 | (codePoint >> shift & 0x3F));
      }
    }
  }

  private static int widthOf(int codePoint) {
    if (codePoint < 0x800) {
      return codePoint < 0x80 ? 1 : 2;
    }
    return codePoint < 0x10000 ? 3 : 4;
  }

  /** Tells whether {@link #encode} can have written these bytes, in constant memory. */
  static boolean isWellFormed(byte[] bytes, int offset, int length) {
    int end = offset + length;
    int at = offset;
    while (at < end && bytes[at] >= 0) {
      at++;
    }
    if (at == end) {
      return true;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer rest = ByteBuffer.wrap(bytes, at, end - at);
    CharBuffer discarded = CharBuffer.allocate(256);
    while (rest.hasRemaining()) {
      if (decoder.decode(rest, discarded.clear(), true).isError()) {
        char surrogate = surrogateAt(bytes, rest.position(), end);
        int next = rest.position() + SURROGATE_BYTES;
        // A pair has its own form of four bytes. With two forms, equal names could differ.
        if (surrogate == 0 || Character.isSurrogatePair(surrogate, surrogateAt(bytes, next, end))) {
          return false;
        }
        rest.position(next);
      }
    }
    return true;
  }
}
