package io.spillway.protocol.stomp.message;

import io.spillway.config.Printable;
import io.spillway.message.NestedValue;
import io.spillway.message.ValueCursor;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The elements by which XStream, and so ActiveMQ Classic, writes the values of a map. */
final class XStreamValues {
  private XStreamValues() {}

  static Element of(ValueCursor values, boolean isMap) {
    List<Element> children = new ArrayList<>();
    while (values.hasMore()) {
      children.add(
          isMap
              ? new Element("entry", "", List.of(of(values.name()), of(values.value())))
              : of(values.value()));
    }
    return new Element(isMap ? "map" : "list", "", children);
  }

  private static Element of(@Nullable Object value) {
    if (value == null) {
      return new Element("null", "", List.of());
    } else if (value instanceof NestedValue nested) {
      return of(ValueCursor.over(nested), nested.isMap());
    } else if (value instanceof byte[] bytes) {
      return new Element("byte-array", Base64.getEncoder().encodeToString(bytes), List.of());
    }
    String name =
        switch (value.getClass().getSimpleName()) {
          case "Integer" -> "int";
          case "Character" -> "char";
          default -> value.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        };
    return new Element(name, value.toString(), List.of());
  }

  /** Throws {@link IllegalArgumentException} unless the element is a map of JMS's types. */
  static Map<String, @Nullable Object> toMap(Element map) {
    if (!map.name().equals("map") && !map.name().equals("linked-hash-map")) {
      throw new IllegalArgumentException(
          "A transformed body must be a map, not " + Printable.quote(map.name()) + ".");
    }
    Map<String, @Nullable Object> entries = new LinkedHashMap<>();
    for (Element entry : map.children()) {
      List<Element> pair = entry.children();
      // JSON's members have no order, so a key may follow a value of another type.
      int key = pair.size() == 2 && !pair.get(0).name().equals("string") ? 1 : 0;
      if (pair.size() != 2 || !pair.get(key).name().equals("string")) {
        throw new IllegalArgumentException("Each entry of a map must have a string and a value.");
      }
      entries.put(pair.get(key).text(), valueOf(pair.get(1 - key)));
    }
    return entries;
  }

  private static @Nullable Object valueOf(Element element) {
    return switch (element.name()) {
      case "null" -> null;
      case "map", "linked-hash-map" -> toMap(element);
      case "list" -> element.children().stream().map(XStreamValues::valueOf).toList();
      case "string" -> element.text();
      case "char" -> element.text().isEmpty() ? '\0' : element.text().charAt(0);
      default -> parse(element.name(), element.text().strip());
    };
  }

  private static Object parse(String type, String text) {
    try {
      return switch (type) {
        case "boolean" -> Boolean.valueOf(text);
        case "byte" -> Byte.valueOf(text);
        case "short" -> Short.valueOf(text);
        case "int" -> Integer.valueOf(text);
        case "long" -> Long.valueOf(text);
        case "float" -> Float.valueOf(text);
        case "double" -> Double.valueOf(text);
        case "byte-array" -> Base64.getMimeDecoder().decode(text);
        default ->
            throw new IllegalArgumentException("A map cannot hold " + Printable.quote(type) + ".");
      };
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(Printable.quote(text) + " is no " + type + ".", e);
    }
  }
}
