package io.spillway.client.message;

import io.spillway.config.Printable;
import io.spillway.message.NestedValue;
import jakarta.jms.MessageFormatException;
import org.jspecify.annotations.Nullable;

/**
 * The specification's table of which type can be read as which, for properties, maps and streams. A
 * null is read as the target type's {@code valueOf(String)} would read it.
 */
final class Conversions {
  private static final String NO_VALUE = "The value is null or absent, so it cannot be read as ";

  private Conversions() {}

  static boolean toBoolean(@Nullable Object value) throws MessageFormatException {
    if (value instanceof Boolean truth) {
      return truth;
    }
    return value != null && Boolean.parseBoolean(text(value, "a boolean"));
  }

  static byte toByte(@Nullable Object value) throws MessageFormatException {
    return value instanceof Byte number ? number : Byte.parseByte(integerText(value, "a byte"));
  }

  static short toShort(@Nullable Object value) throws MessageFormatException {
    return value instanceof Short || value instanceof Byte
        ? ((Number) value).shortValue()
        : Short.parseShort(integerText(value, "a short"));
  }

  static int toInt(@Nullable Object value) throws MessageFormatException {
    return value instanceof Integer || value instanceof Short || value instanceof Byte
        ? ((Number) value).intValue()
        : Integer.parseInt(integerText(value, "an int"));
  }

  static long toLong(@Nullable Object value) throws MessageFormatException {
    return value instanceof Long
            || value instanceof Integer
            || value instanceof Short
            || value instanceof Byte
        ? ((Number) value).longValue()
        : Long.parseLong(integerText(value, "a long"));
  }

  static float toFloat(@Nullable Object value) throws MessageFormatException {
    return value instanceof Float number ? number : Float.parseFloat(text(value, "a float"));
  }

  static double toDouble(@Nullable Object value) throws MessageFormatException {
    return value instanceof Double || value instanceof Float
        ? ((Number) value).doubleValue()
        : Double.parseDouble(text(value, "a double"));
  }

  static char toChar(@Nullable Object value) throws MessageFormatException {
    if (value == null) {
      throw new NullPointerException(NO_VALUE + "a char.");
    }
    if (value instanceof Character character) {
      return character;
    }
    throw mismatch(value, "a char");
  }

  static @Nullable String toText(@Nullable Object value) throws MessageFormatException {
    if (value instanceof byte[]) {
      throw mismatch(value, "a String");
    }
    return value == null ? null : value.toString();
  }

  /** Returns the array itself, not a copy. */
  static byte @Nullable [] toBytes(@Nullable Object value) throws MessageFormatException {
    if (value == null || value instanceof byte[]) {
      return (byte[]) value;
    }
    throw mismatch(value, "a byte[]");
  }

  static boolean isPropertyValue(@Nullable Object value) {
    return value == null
        || value instanceof String
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Boolean
        || value instanceof Double
        || value instanceof Float
        || value instanceof Short
        || value instanceof Byte;
  }

  /** Checks a value for a map or a stream, and copies it if the caller could change it. */
  static @Nullable Object toBodyValue(@Nullable Object value) throws MessageFormatException {
    if (value == null
        || isPropertyValue(value)
        || value instanceof Character
        || value instanceof byte[]) {
      return unshared(value);
    }
    throw notABodyValue(value);
  }

  /**
   * Checks a map or a list, which the message then holds without a copy. As in ActiveMQ Classic,
   * what is added to it before the send is sent too.
   */
  static Object checkedMapOrList(String name, Object value) throws MessageFormatException {
    try {
      NestedValue.checkEncodable(value);
      return value;
    } catch (IllegalArgumentException e) {
      throw FormatErrors.causedBy(e, "Cannot set " + Printable.quote(name) + ". " + e.getMessage());
    }
  }

  /** Copies a byte array, and decodes a received map or list anew. */
  static @Nullable Object unshared(@Nullable Object value) {
    return value instanceof byte[] bytes ? bytes.clone() : NestedValue.decoded(value);
  }

  /** As in ActiveMQ Classic, a property that is a map or a list has no text. */
  static @Nullable String toPropertyText(@Nullable Object value) throws MessageFormatException {
    if (value != null && NestedValue.isMapOrList(value)) {
      throw mismatch(value, "a String");
    }
    return toText(value);
  }

  static MessageFormatException notABodyValue(Object value) {
    return new MessageFormatException(
        "This message cannot hold a %s. Give a boxed primitive, a String or a byte[], or use an ObjectMessage."
            .formatted(value.getClass().getTypeName()));
  }

  private static String integerText(@Nullable Object value, String wanted)
      throws MessageFormatException {
    if (value == null) {
      throw new NumberFormatException(NO_VALUE + wanted + ".");
    }
    return text(value, wanted);
  }

  private static String text(@Nullable Object value, String wanted) throws MessageFormatException {
    if (value == null) {
      throw new NullPointerException(NO_VALUE + wanted + ".");
    }
    if (value instanceof String text) {
      return text;
    }
    throw mismatch(value, wanted);
  }

  private static MessageFormatException mismatch(Object value, String wanted) {
    String type = value instanceof NestedValue ? "Map or List" : value.getClass().getSimpleName();
    return new MessageFormatException(
        "A value of type %s cannot be read as %s.".formatted(type, wanted));
  }
}
