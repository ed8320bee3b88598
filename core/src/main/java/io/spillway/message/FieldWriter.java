package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the fields of variable length into an array that was sized with the {@code sizeOf…}
 * methods. Used by one thread.
 */
final class FieldWriter {
  private final ByteBuffer out;

  FieldWriter(ByteBuffer out) {
    this.out = out;
  }

  static long sizeOfAddress(@Nullable Address address) {
    return address == null ? 1 : 1 + withLength(Text.sizeOf(address.name()));
  }

  void address(@Nullable Address address) {
    if (address == null) {
      out.put(Layout.NO_ADDRESS);
      return;
    }
    out.put((byte) (Layout.ADDRESS_KINDS.indexOf(address.kind()) + 1));
    string(address.name());
  }

  static long sizeOfEntries(Map<String, ?> entries) {
    long size = 0;
    for (Map.Entry<String, ?> entry : entries.entrySet()) {
      size += withLength(Text.sizeOf(entry.getKey())) + sizeOfValue(entry.getValue());
    }
    return size;
  }

  void entries(Map<String, ?> entries) {
    for (Map.Entry<String, ?> entry : entries.entrySet()) {
      string(entry.getKey());
      value(entry.getValue());
    }
  }

  static long sizeOfValues(List<?> values) {
    long size = 0;
    for (Object value : values) {
      size += sizeOfValue(value);
    }
    return size;
  }

  void values(List<?> values) {
    for (Object value : values) {
      value(value);
    }
  }

  static long sizeOfValue(@Nullable Object value) {
    if (value == null || value instanceof Boolean) {
      return 1;
    } else if (value instanceof String text) {
      return 1 + withLength(Text.sizeOf(text));
    } else if (value instanceof Integer || value instanceof Float) {
      return 1 + Integer.BYTES;
    } else if (value instanceof Long || value instanceof Double) {
      return 1 + Long.BYTES;
    } else if (value instanceof Short || value instanceof Character) {
      return 1 + Short.BYTES;
    } else if (value instanceof Byte) {
      return 1 + Byte.BYTES;
    } else if (value instanceof byte[] bytes) {
      return 1 + withLength(bytes.length);
    } else if (value instanceof NestedValue nested) {
      return nested.encodedSize();
    } else if (NestedValue.isMapOrList(value)) {
      return sizeOfNested(value, 1, new NestingLimits(FieldWriter::refusal));
    }
    throw refusal("a message cannot hold a " + value.getClass().getTypeName());
  }

  private static long sizeOfNested(Object mapOrList, int depth, NestingLimits limits) {
    limits.checkDepth(depth);
    long size = 1 + Integer.BYTES;
    if (mapOrList instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (!(entry.getKey() instanceof String name)) {
          throw refusal("a key in a map is not a String");
        }
        size += withLength(Text.sizeOf(name)) + sizeOfInner(entry.getValue(), depth, limits);
      }
    } else {
      for (Object value : (List<?>) mapOrList) {
        size += sizeOfInner(value, depth, limits);
      }
    }
    return size;
  }

  private static long sizeOfInner(@Nullable Object value, int depth, NestingLimits limits) {
    limits.countValue();
    return value != null && NestedValue.isMapOrList(value)
        ? sizeOfNested(value, depth + 1, limits)
        : sizeOfValue(value);
  }

  private static IllegalArgumentException refusal(String reason) {
    return new IllegalArgumentException("A value cannot be encoded: " + reason + ".");
  }

  void value(@Nullable Object value) {
    if (value == null) {
      out.put(Layout.NULL);
    } else if (value instanceof String text) {
      out.put(Layout.STRING);
      string(text);
    } else if (value instanceof Integer number) {
      out.put(Layout.INT).putInt(number);
    } else if (value instanceof Long number) {
      out.put(Layout.LONG).putLong(number);
    } else if (value instanceof Boolean truth) {
      out.put(truth ? Layout.TRUE : Layout.FALSE);
    } else if (value instanceof Double number) {
      out.put(Layout.DOUBLE).putDouble(number);
    } else if (value instanceof Float number) {
      out.put(Layout.FLOAT).putFloat(number);
    } else if (value instanceof Short number) {
      out.put(Layout.SHORT).putShort(number);
    } else if (value instanceof Byte number) {
      out.put(Layout.BYTE).put(number);
    } else if (value instanceof Character character) {
      out.put(Layout.CHAR).putChar(character);
    } else if (value instanceof byte[] bytes) {
      bytes(ByteBuffer.wrap(bytes));
    } else if (value instanceof NestedValue nested) {
      nested.writeTo(out);
    } else {
      nested(value);
    }
  }

  void bytes(ByteBuffer bytes) {
    out.put(Layout.BYTES);
    length(bytes.remaining());
    out.put(bytes);
  }

  /** Its size has a fixed width and is filled in last, so that no level is measured again. */
  @SuppressWarnings("unchecked") // Measuring the map has checked its keys.
  private void nested(Object mapOrList) {
    out.put(mapOrList instanceof Map ? Layout.MAP : Layout.LIST).putInt(0);
    int start = out.position();
    if (mapOrList instanceof Map<?, ?> map) {
      entries((Map<String, ?>) map);
    } else {
      values((List<?>) mapOrList);
    }
    out.putInt(start - Integer.BYTES, out.position() - start);
  }

  void string(String text) {
    int size = (int) Text.sizeOf(text);
    length(size);
    Text.write(text, size, out.array(), out.arrayOffset() + out.position());
    out.position(out.position() + size);
  }

  static long withLength(long size) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(size | 1);
    return (bits + 6) / 7 + size;
  }

  /** Writes seven bits a byte, lowest first; a set top bit says that more follow. */
  private void length(int length) {
    int rest = length;
    while (rest >= 0x80) {
      out.put((byte) (rest | 0x80));
      rest >>>= 7;
    }
    out.put((byte) rest);
  }
}
