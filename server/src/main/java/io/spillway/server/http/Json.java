package io.spillway.server.http;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.spillway.admin.Traffic;
import io.spillway.config.Printable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The one use of Jackson here, so that the thread which starts the server never loads it. */
final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** The parameters that are objects themselves. */
  private static final Set<String> OBJECTS = Set.of("properties", "propertyTypes");

  /** Any other must not be true or false: as a selector, that would take every message. */
  private static final Set<String> FLAGS = Set.of("persistent");

  private Json() {}

  /** Loads Jackson, which takes long enough that the first request should not have to. */
  static void warmUp() {
    MAPPER.valueToTree(new Traffic(0, 0, 0, 0));
  }

  static void write(Object value, OutputStream out) throws IOException {
    MAPPER.writeValue(out, value);
  }

  /**
   * Reads an object whose values are strings and whole numbers, and returns each as text. The
   * fields of one of the {@link #OBJECTS} are named OUTER.INNER.
   */
  static Map<String, String> readFields(byte[] body) {
    JsonNode root;
    try {
      root = MAPPER.readTree(body);
    } catch (IOException e) {
      String why = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e + "";
      throw HttpError.badRequest("The body is not JSON: " + Printable.quote(why) + ".");
    }
    if (!root.isObject()) {
      throw HttpError.badRequest("The body must be a JSON object.");
    }
    Map<String, String> fields = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> field : root.properties()) {
      String name = field.getKey();
      if (OBJECTS.contains(name) && field.getValue().isObject()) {
        for (Map.Entry<String, JsonNode> inner : field.getValue().properties()) {
          put(fields, name + "." + inner.getKey(), inner.getValue());
        }
      } else {
        put(fields, name, field.getValue());
      }
    }
    return fields;
  }

  private static void put(Map<String, String> fields, String name, JsonNode value) {
    boolean isFlag = value.isBoolean() && FLAGS.contains(name);
    if (!value.isTextual() && !value.isIntegralNumber() && !isFlag) {
      throw HttpError.badRequest(
          "Parameter " + Printable.quote(name) + " must be a string or a whole number.");
    }
    fields.put(name, value.asText());
  }

  /** Returns the parameter that a name from {@link #readFields} belongs to. */
  static String outerNameOf(String name) {
    String outer = name.split("\\.", 2)[0];
    return OBJECTS.contains(outer) ? outer : name;
  }
}
