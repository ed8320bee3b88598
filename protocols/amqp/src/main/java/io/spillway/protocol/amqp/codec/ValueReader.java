package io.spillway.protocol.amqp.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.wire.ProtocolViolationException;
import java.util.Arrays;
import java.util.UUID;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over AMQP values in an array. Unlike protonj2's decoder, it can check or pass over a
 * value without making objects of it. It throws {@link ProtocolViolationException} rather than
 * leave its range, so it is safe on any bytes. Used by one thread.
 */
public final class ValueReader {
  public static final int DESCRIBED = 0x00;
  public static final int NULL = 0x40;

  private static final int EMPTY_LIST = 0x45;
  private static final int FIRST_SIZED = 0xa0;
  private static final int FIRST_COMPOUND = 0xc0;
  private static final int FIRST_ARRAY = 0xe0;

  /** For each high half of a format code, a bit for each low half that the standard defines. */
  private static final int[] DEFINED = {
    0, 0, 0, 0, 0x3f, 0x7f, 0x03, 0x1f, 0x1f, 0x110, 0x0b, 0x0b, 0x03, 0x03, 0x01, 0x01
  };

  private final byte[] bytes;
  private int position;
  private int end;

  public ValueReader(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  public static boolean isList(int code) {
    return code == EMPTY_LIST || code == 0xc0 || code == 0xd0;
  }

  public static boolean isMap(int code) {
    return code == 0xc1 || code == 0xd1;
  }

  public static boolean isArray(int code) {
    return code >= FIRST_ARRAY;
  }

  public static boolean isCompound(int code) {
    return code >= FIRST_COMPOUND || code == EMPTY_LIST;
  }

  public static boolean isBinary(int code) {
    return code == 0xa0 || code == 0xb0;
  }

  public static boolean isString(int code) {
    return code == 0xa1 || code == 0xb1;
  }

  /** Returns how many bytes after a format code hold the value's size. */
  public static int sizeWidthOf(int code) {
    if (code < FIRST_SIZED) {
      return 0;
    }
    return (code & 0x10) == 0 ? 1 : Integer.BYTES;
  }

  public int position() {
    return position;
  }

  public boolean hasMore() {
    return position < end;
  }

  /** Returns the next byte without moving past it. */
  public int peek() {
    int next = (int) unsigned(1);
    position--;
    return next;
  }

  /** Moves over a value, and checks all of it. It may have so many levels of nesting. */
  public void check(int levels) {
    checkContent(checkedCode(levels), levels);
  }

  private int checkedCode(int levels) {
    int code = (int) unsigned(1);
    for (int left = levels; code == DESCRIBED; code = (int) unsigned(1)) {
      left = below(left);
      check(left);
    }
    if ((DEFINED[code >> 4] >> (code & 0xf) & 1) == 0) {
      throw new ProtocolViolationException("it sent the unknown type code 0x%02x".formatted(code));
    }
    return code;
  }

  private static int below(int levels) {
    if (levels == 0) {
      throw new ProtocolViolationException("it sent values that are nested too deeply");
    }
    return levels - 1;
  }

  private void checkContent(int code, int levels) {
    int size = size(code);
    int outerEnd = end;
    end = position + size;
    if (code >= FIRST_COMPOUND) {
      long count = unsigned(sizeWidthOf(code));
      // An array of nulls takes no bytes, so its count alone could ask for any amount of heap.
      if (count > size || (isMap(code) && count % 2 != 0)) {
        throw new ProtocolViolationException("it sent a wrong count of " + count + " values");
      }
      int inner = below(levels);
      int shared = isArray(code) && hasMore() ? checkedCode(inner) : DESCRIBED;
      for (long i = 0; i < count; i++) {
        checkContent(shared != DESCRIBED ? shared : checkedCode(inner), inner);
      }
      if (hasMore()) {
        throw new ProtocolViolationException("it sent a list or a map with stray bytes");
      }
    }
    position = end;
    end = outerEnd;
  }

  // The methods below are for values that have been checked.

  /** Reads a format code, after any descriptors. */
  public int code() {
    int code = (int) unsigned(1);
    for (; code == DESCRIBED; code = (int) unsigned(1)) {
      skip(code());
    }
    return code;
  }

  /** Reads the descriptor of a described value: an {@link UnsignedLong}, a string, or anything. */
  public @Nullable Object descriptor() {
    if (unsigned(1) != DESCRIBED) {
      throw new ProtocolViolationException("it sent a plain value where a section belongs");
    }
    int code = (int) unsigned(1);
    return code == DESCRIBED ? null : scalar(code);
  }

  public void skip(int code) {
    take(size(code));
  }

  /** Moves into a list, a map or an array, and returns its count. A null has none. */
  public int enter(int code) {
    return code == NULL || size(code) == 0 ? 0 : (int) unsigned(sizeWidthOf(code));
  }

  /** Moves over an array that has no elements, and so may lack their code. Tells whether it did. */
  public boolean skipIfEmpty(int code) {
    int start = position;
    boolean empty = enter(code) == 0;
    position = start;
    if (empty) {
      skip(code);
    }
    return empty;
  }

  /** Reads the size that follows the code of a string or a binary, whose bytes need not be here. */
  public long declaredSize(int code) {
    return unsigned(sizeWidthOf(code));
  }

  public @Nullable Object scalar() {
    return scalar(code());
  }

  /**
   * Reads a value as the Java type that can hold it. A timestamp is a {@code Long}, a symbol a
   * {@code String}, and a decimal its bytes. A list, a map or an array is skipped, and gives null.
   */
  public @Nullable Object scalar(int code) {
    return switch (code) {
      case 0x41, 0x42 -> code == 0x41;
      case 0x56 -> unsigned(1) != 0;
      case 0x50 -> (short) unsigned(1);
      case 0x60 -> (int) unsigned(2);
      case 0x43, 0x52, 0x70 -> unsigned(size(code));
      case 0x44, 0x53, 0x80 -> UnsignedLong.valueOf(unsigned(size(code)));
      case 0x51 -> (byte) unsigned(1);
      case 0x61 -> (short) unsigned(2);
      case 0x54 -> (int) (byte) unsigned(1);
      case 0x71 -> (int) unsigned(4);
      case 0x55 -> (long) (byte) unsigned(1);
      case 0x81, 0x83 -> unsigned(8);
      case 0x72 -> Float.intBitsToFloat((int) unsigned(4));
      case 0x82 -> Double.longBitsToDouble(unsigned(8));
      case 0x73 -> character((int) unsigned(4));
      case 0x98 -> new UUID(unsigned(8), unsigned(8));
      case 0x74, 0x84, 0x94, 0xa0, 0xb0 -> Arrays.copyOfRange(bytes, take(size(code)), position);
      case 0xa1, 0xb1, 0xa3, 0xb3 -> text(size(code));
      default -> {
        skip(code);
        yield null;
      }
    };
  }

  private String text(int size) {
    return new String(bytes, take(size), size, UTF_8);
  }

  private static Object character(int codePoint) {
    if (!Character.isValidCodePoint(codePoint)) {
      throw new ProtocolViolationException("it sent a char that Unicode does not have");
    }
    return Character.isBmpCodePoint(codePoint) ? (char) codePoint : Character.toString(codePoint);
  }

  /** Reads a value's size if it has one, and returns how many bytes of content follow. */
  private int size(int code) {
    long size = code >= FIRST_SIZED ? declaredSize(code) : (1 << Math.max(0, (code >> 4) - 4)) >> 1;
    require(size);
    return (int) size;
  }

  private long unsigned(int width) {
    long value = 0;
    for (int at = take(width); at < position; at++) {
      value = value << 8 | (bytes[at] & 0xff);
    }
    return value;
  }

  /** Moves over some bytes, and returns the offset of the first. */
  private int take(int size) {
    require(size);
    position += size;
    return position - size;
  }

  private void require(long size) {
    if (size > end - position) {
      throw new ProtocolViolationException("it sent a value that is longer than its space");
    }
  }
}
