package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over one section of a message. It throws {@link MalformedMessageException} rather than
 * leave the section, so it is safe on any bytes. Used by one thread.
 */
final class FieldReader {
  private final byte[] bytes;
  private final int end;
  private int position;

  FieldReader(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.position = start;
    this.end = end;
  }

  boolean hasMore() {
    return position < end;
  }

  byte peekTag() {
    require(1);
    return bytes[position];
  }

  @Nullable Address address() {
    byte kind = nextByte();
    if (kind < 0 || kind > Layout.ADDRESS_KINDS.size()) {
      throw new MalformedMessageException("address kind " + kind + " is unknown");
    }
    return kind == Layout.NO_ADDRESS
        ? null
        : new Address(Layout.ADDRESS_KINDS.get(kind - 1), string());
  }

  void skipAddress() {
    if (nextByte() != Layout.NO_ADDRESS) {
      take(length());
    }
  }

  @Nullable Object value() {
    byte tag = nextByte();
    int size = payloadSize(tag);
    int at = take(size);
    return switch (tag) {
      case Layout.FALSE -> false;
      case Layout.TRUE -> true;
      case Layout.BYTE -> bytes[at];
      case Layout.SHORT -> ByteBuffer.wrap(bytes).getShort(at);
      case Layout.CHAR -> ByteBuffer.wrap(bytes).getChar(at);
      case Layout.INT -> ByteBuffer.wrap(bytes).getInt(at);
      case Layout.LONG -> ByteBuffer.wrap(bytes).getLong(at);
      case Layout.FLOAT -> ByteBuffer.wrap(bytes).getFloat(at);
      case Layout.DOUBLE -> ByteBuffer.wrap(bytes).getDouble(at);
      case Layout.STRING -> Text.decode(bytes, at, size);
      case Layout.BYTES -> Arrays.copyOfRange(bytes, at, at + size);
      case Layout.MAP, Layout.LIST -> new NestedValue(tag, bytes, at, size);
      default -> null;
    };
  }

  /** Reads a byte array without copying it. */
  ByteBuffer viewOfBytes() {
    int size = payloadSize(nextByte());
    return ByteBuffer.wrap(bytes, take(size), size);
  }

  void skipValue() {
    take(payloadSize(nextByte()));
  }

  /** Reads the rest of the section as values. */
  List<@Nullable Object> values() {
    List<@Nullable Object> values = new ArrayList<>();
    while (hasMore()) {
      values.add(value());
    }
    return values;
  }

  /** Reads the rest of the section as named values. As in {@link #seek}, a name's first counts. */
  Map<String, @Nullable Object> entries() {
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    while (hasMore()) {
      String name = string();
      Object value = value();
      if (!entries.containsKey(name)) {
        entries.put(name, value);
      }
    }
    return entries;
  }

  /** Reads the rest of the section as named values, one at a time. */
  void forEachEntry(BiConsumer<String, @Nullable Object> action) {
    while (hasMore()) {
      action.accept(string(), value());
    }
  }

  /** Returns the bytes of the rest of the section's named values, without some names' values. */
  ByteBuffer entriesExcept(Set<String> names) {
    ByteBuffer kept = ByteBuffer.allocate(end - position);
    while (hasMore()) {
      int start = position;
      boolean wanted = !names.contains(string());
      skipValue();
      if (wanted) {
        kept.put(bytes, start, position - start);
      }
    }
    return kept.flip();
  }

  /** Moves over named values to the value that has this name, and tells whether there is one. */
  boolean seek(PropertyName name) {
    while (hasMore()) {
      if (readsAs(name)) {
        return true;
      }
      skipValue();
    }
    return false;
  }

  /** Moves over the next name only if it is this one, and tells whether it was. */
  boolean skipIfNamed(PropertyName name) {
    int start = position;
    boolean found = hasMore() && readsAs(name);
    position = found ? position : start;
    return found;
  }

  private boolean readsAs(PropertyName name) {
    byte[] wanted = name.encoded();
    int size = length();
    int at = take(size);
    return size == wanted.length && Arrays.equals(bytes, at, at + size, wanted, 0, size);
  }

  /** Skips a string of at most so many bytes, and checks that it is well formed. */
  void checkString(int maxSize) {
    int size = length();
    if (size > maxSize) {
      throw new MalformedMessageException("a name of " + size + " bytes is too long");
    }
    int at = take(size);
    if (!Text.isWellFormed(bytes, at, size)) {
      throw new MalformedMessageException("the string at offset " + at + " is not text");
    }
  }

  /** Skips a value, and checks that it is well formed. */
  void checkValue() {
    byte tag = nextByte();
    if (tag == Layout.STRING) {
      checkString(Layout.MAX_SIZE);
    } else if (isNested(tag)) {
      checkNested(tag, 1, new NestingLimits(MalformedMessageException::new));
    } else {
      take(payloadSize(tag));
    }
  }

  private void checkNested(byte tag, int depth, NestingLimits limits) {
    limits.checkDepth(depth);
    int size = nestedSize();
    int at = take(size);
    FieldReader inner = new FieldReader(bytes, at, at + size);
    while (inner.hasMore()) {
      limits.countValue();
      if (tag == Layout.MAP) {
        inner.checkString(Layout.MAX_SIZE);
      }
      if (isNested(inner.peekTag())) {
        inner.checkNested(inner.nextByte(), depth + 1, limits);
      } else {
        inner.checkValue();
      }
    }
  }

  static boolean isNested(byte tag) {
    return tag == Layout.MAP || tag == Layout.LIST;
  }

  private int nestedSize() {
    int size = ByteBuffer.wrap(bytes).getInt(take(Integer.BYTES));
    if (size < 0) {
      throw new MalformedMessageException("the size before offset " + position + " is negative");
    }
    return size;
  }

  byte nextByte() {
    return bytes[take(1)];
  }

  private int payloadSize(byte tag) {
    return switch (tag) {
      case Layout.NULL, Layout.FALSE, Layout.TRUE -> 0;
      case Layout.BYTE -> Byte.BYTES;
      case Layout.SHORT, Layout.CHAR -> Short.BYTES;
      case Layout.INT, Layout.FLOAT -> Integer.BYTES;
      case Layout.LONG, Layout.DOUBLE -> Long.BYTES;
      case Layout.STRING, Layout.BYTES -> length();
      case Layout.MAP, Layout.LIST -> nestedSize();
      default -> throw new MalformedMessageException("value type " + tag + " is unknown");
    };
  }

  String string() {
    int size = length();
    return Text.decode(bytes, take(size), size);
  }

  private int length() {
    long length = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte next = nextByte();
      length |= (next & 0x7FL) << shift;
      if (next >= 0 && length <= Layout.MAX_SIZE) {
        return (int) length;
      }
    }
    throw new MalformedMessageException("the length before offset " + position + " is too large");
  }

  /** Moves over some bytes, and returns the offset of the first. */
  private int take(int size) {
    require(size);
    int start = position;
    position += size;
    return start;
  }

  private void require(int size) {
    if (size > end - position) {
      throw new MalformedMessageException(
          "a field of " + size + " bytes at offset " + position + " runs past its section");
    }
  }
}
