package io.spillway.protocol.foreign;

import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.PropertyName;
import io.spillway.message.ValueCursor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The properties of one message whose type JMS does not allow. A char is stored as a string, and a
 * byte array as a list that holds it. A protocol that has those types gets them back.
 */
public final class WrappedProperties {
  /** The property that lists their names. */
  public static final String NAMES = "JMS_Spillway_WrappedProperties";

  /** The most properties that a listener takes in one message. */
  public static final int MAX_PROPERTIES = 10_000;

  private static final PropertyName ENCODED_NAMES = PropertyName.of(NAMES);

  private final Set<String> names;

  public WrappedProperties(EncodedMessage stored) {
    this.names = namesIn(stored);
  }

  /**
   * Changes a client's properties to those that can be stored.
   *
   * @throws IllegalArgumentException if one that the broker acts on is not a simple value
   */
  public static void wrap(Map<String, @Nullable Object> properties) {
    List<String> wrapped = new ArrayList<>(0);
    for (Map.Entry<String, @Nullable Object> property : properties.entrySet()) {
      Object value = property.getValue();
      if (value instanceof Character || value instanceof byte[]) {
        property.setValue(value instanceof Character ? value.toString() : List.of(value));
        wrapped.add(property.getKey());
      }
    }
    if (!wrapped.isEmpty()) {
      properties.put(NAMES, wrapped);
    }
    requireSimple(properties, PropertyName.GROUP_ID);
    requireSimple(properties, PropertyName.DUPLICATE_ID);
  }

  private static void requireSimple(Map<String, @Nullable Object> properties, PropertyName name) {
    Object value = properties.get(name.name());
    if (value instanceof NestedValue || value instanceof List) {
      throw new IllegalArgumentException(
          "Property '" + name + "' cannot be a map, a list or a byte array.");
    }
  }

  private static Set<String> namesIn(EncodedMessage stored) {
    if (!(stored.property(ENCODED_NAMES) instanceof NestedValue list) || list.isMap()) {
      return Set.of();
    }
    Set<String> names = new HashSet<>();
    ValueCursor values = ValueCursor.over(list);
    while (values.hasMore() && names.size() < MAX_PROPERTIES) {
      if (values.value() instanceof String name) {
        names.add(name);
      }
    }
    return names;
  }

  /** Returns a property as it was sent. One that has been changed since then stays as it is. */
  public @Nullable Object unwrap(String name, @Nullable Object value) {
    if (!names.contains(name)) {
      return value;
    }
    if (value instanceof String text && text.length() == 1) {
      return text.charAt(0);
    }
    if (value instanceof NestedValue list && !list.isMap()) {
      ValueCursor values = ValueCursor.over(list);
      if (values.hasMore() && values.value() instanceof byte[] bytes && !values.hasMore()) {
        return bytes;
      }
    }
    return value;
  }
}
