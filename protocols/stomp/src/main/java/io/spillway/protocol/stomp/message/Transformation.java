package io.spillway.protocol.stomp.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.ValueCursor;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What ActiveMQ Classic's header {@code transformation} asks for. Its forms for maps are served.
 * Those for objects are not, since the broker never deserializes a body.
 */
public enum Transformation {
  NONE,
  MAP_XML,
  MAP_JSON,
  /** One of the forms that would make an {@code ObjectMessage}. */
  OBJECT;

  public static final String HEADER = "transformation";

  /** The elements of a body take many times its size. */
  private static final int MAX_BYTES = 256 << 10;

  private static final String ERROR = "transformation-error";

  /** As in Classic, a name that is not known asks for nothing. */
  public static Transformation named(@Nullable String name) {
    return switch (requireNonNullElse(name, "")) {
      case "jms-map-xml", "jms-xml" -> MAP_XML;
      case "jms-map-json", "jms-json" -> MAP_JSON;
      case "jms-object-xml", "jms-object-json" -> OBJECT;
      default -> NONE;
    };
  }

  /**
   * Returns the map that a body stands for; null if it is to be taken as it is.
   *
   * @throws IllegalArgumentException if it is malformed or too large, or would be an object
   */
  @Nullable Body read(ByteBuffer body) {
    if (this == NONE) {
      return null;
    } else if (this == OBJECT) {
      throw new IllegalArgumentException(
          "Spillway makes no ObjectMessage from a client's text. Send it as text, or as jms-map-json.");
    } else if (body.remaining() > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A body that is to be transformed may have up to " + MAX_BYTES + " bytes.");
    }
    return Body.map(
        XStreamValues.toMap(this == MAP_XML ? Element.fromXml(body) : Element.fromJson(body)));
  }

  /** Returns a map's body in this form, and adds the header that says so; null if it has none. */
  @Nullable ByteBuffer write(EncodedMessage map, Map<String, String> headers) {
    if (this != MAP_XML && this != MAP_JSON) {
      return null;
    } else if (map.bodyLength() > MAX_BYTES) {
      headers.put(ERROR, "The map is over " + MAX_BYTES + " bytes, and so is plain JSON.");
      return null;
    }
    Element root = XStreamValues.of(ValueCursor.overBody(map), true);
    headers.put(HEADER, this == MAP_XML ? "jms-map-xml" : "jms-map-json");
    return ByteBuffer.wrap((this == MAP_XML ? root.toXml() : root.toJson()).getBytes(UTF_8));
  }

  void noteObject(Map<String, String> headers) {
    if (this != NONE) {
      headers.put(ERROR, "Spillway does not deserialize an object, so these are its bytes.");
    }
  }
}
