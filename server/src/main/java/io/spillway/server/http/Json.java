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

/** The one use of Jackson here, so that the thread which starts the server never loads it. */
final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private Json() {}

  /** Loads Jackson, which takes long enough that the first request should not have to. */
  static void warmUp() {
    MAPPER.valueToTree(new Traffic(0, 0, 0, 0));
  }

  static void write(Object value, OutputStream out) throws IOException {
    MAPPER.writeValue(out, value);
  }

  /** Reads an object whose values are strings and whole numbers, and returns each as text. */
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
      if (!field.getValue().isTextual() && !field.getValue().isIntegralNumber()) {
        String name = Printable.quote(field.getKey());
        throw HttpError.badRequest("Parameter " + name + " must be a string or a whole number.");
      }
      fields.put(field.getKey(), field.getValue().asText());
    }
    return fields;
  }
}
