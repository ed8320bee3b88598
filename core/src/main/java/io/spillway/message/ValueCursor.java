package io.spillway.message;

import org.jspecify.annotations.Nullable;

/**
 * Decodes a body, a map or a list one value at a time, for a listener that translates them into
 * another protocol. In a map, each value follows its name. Used by one thread.
 */
public final class ValueCursor {
  private final FieldReader fields;

  private ValueCursor(FieldReader fields) {
    this.fields = fields;
  }

  public static ValueCursor overProperties(EncodedMessage message) {
    return new ValueCursor(message.propertyFields());
  }

  /** The body must be a map or a stream, and not a pointer. */
  public static ValueCursor overBody(EncodedMessage message) {
    return new ValueCursor(message.bodyFields());
  }

  public static ValueCursor over(NestedValue mapOrList) {
    return new ValueCursor(mapOrList.fields());
  }

  public boolean hasMore() {
    return fields.hasMore();
  }

  public String name() {
    return fields.string();
  }

  /** Returns a boxed primitive, a string, a byte array, a {@link NestedValue} or null. */
  public @Nullable Object value() {
    return fields.value();
  }
}
