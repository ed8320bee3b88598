package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A map or a list inside a message, still encoded. Decoding one can take many times its size, so
 * the broker only passes it on, and a client decodes it when the application asks. Immutable.
 */
public final class NestedValue {
  /** The most levels of maps and lists. A list of numbers has one. */
  public static final int MAX_DEPTH = 100;

  /** The most values in one outermost map or list, counted over all its levels. */
  public static final int MAX_VALUES = 1_000_000;

  private final byte tag;
  private final byte[] bytes;
  private final int offset;
  private final int size;

  NestedValue(byte tag, byte[] bytes, int offset, int size) {
    this.tag = tag;
    this.bytes = bytes;
    this.offset = offset;
    this.size = size;
  }

  /** Tells whether an application's value would be encoded as one of these. */
  public static boolean isMapOrList(@Nullable Object value) {
    return value instanceof Map || value instanceof List;
  }

  /**
   * Checks that an application's map or list can be encoded.
   *
   * @throws IllegalArgumentException if it passes a limit, or has a key or value of a wrong type
   */
  public static void checkEncodable(Object mapOrList) {
    FieldWriter.sizeOfValue(mapOrList);
  }

  /** Returns a new {@code Map} or {@code List} for a nested value, and any other value as it is. */
  public static @Nullable Object decoded(@Nullable Object value) {
    if (!(value instanceof NestedValue nested)) {
      return value;
    }
    if (nested.tag == Layout.MAP) {
      Map<String, @Nullable Object> entries = nested.fields().entries();
      entries.replaceAll((name, inner) -> decoded(inner));
      return entries;
    }
    List<@Nullable Object> values = nested.fields().values();
    values.replaceAll(NestedValue::decoded);
    return values;
  }

  /**
   * Shows the value as Java's collections do, with bytes in hex. It stops soon after {@code
   * maxChars}, so a longer result is incomplete.
   */
  public String describe(int maxChars) {
    StringBuilder text = new StringBuilder();
    describe(text, maxChars);
    return text.toString();
  }

  private void describe(StringBuilder text, int maxChars) {
    text.append(tag == Layout.MAP ? '{' : '[');
    String separator = "";
    for (FieldReader fields = fields(); fields.hasMore() && text.length() <= maxChars; ) {
      text.append(separator);
      separator = ", ";
      if (tag == Layout.MAP) {
        append(text, fields.string(), maxChars).append('=');
      }
      Object value = fields.value();
      if (value instanceof NestedValue inner) {
        inner.describe(text, maxChars);
      } else if (value instanceof byte[] raw) {
        HexFormat.of().formatHex(text, raw, 0, Math.min(raw.length, maxChars));
      } else {
        append(text, String.valueOf(value), maxChars);
      }
    }
    text.append(tag == Layout.MAP ? '}' : ']');
  }

  private static StringBuilder append(StringBuilder text, String part, int maxChars) {
    return text.append(part, 0, Math.min(part.length(), maxChars));
  }

  /** The bytes that it takes with its tag and its size. */
  long encodedSize() {
    return 1L + Integer.BYTES + size;
  }

  void writeTo(ByteBuffer out) {
    out.put(tag).putInt(size).put(bytes, offset, size);
  }

  public boolean isMap() {
    return tag == Layout.MAP;
  }

  FieldReader fields() {
    return new FieldReader(bytes, offset, offset + size);
  }

  private ByteBuffer content() {
    return ByteBuffer.wrap(bytes, offset, size);
  }

  /** Two are equal if they are encoded alike, so the order of a map's entries counts. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NestedValue that && tag == that.tag && content().equals(that.content());
  }

  @Override
  public int hashCode() {
    return 31 * content().hashCode() + tag;
  }

  @Override
  public String toString() {
    return describe(Integer.MAX_VALUE);
  }
}
