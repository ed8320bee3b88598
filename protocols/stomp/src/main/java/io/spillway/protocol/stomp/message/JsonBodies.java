package io.spillway.protocol.stomp.message;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.spillway.message.BodyType;
import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.ValueCursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes a map's body as a JSON object, and a stream's as an array. Bytes become Base64. */
final class JsonBodies {
  private static final JsonFactory JSON = new JsonFactory();

  private JsonBodies() {}

  static ByteBuffer of(EncodedMessage message) {
    var bytes = new ByteArrayOutputStream(message.bodyLength());
    try (JsonGenerator out = JSON.createGenerator(bytes)) {
      writeAll(ValueCursor.overBody(message), message.bodyType() == BodyType.MAP, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  private static void writeAll(ValueCursor values, boolean isMap, JsonGenerator out)
      throws IOException {
    if (isMap) {
      out.writeStartObject();
      while (values.hasMore()) {
        out.writeFieldName(values.name());
        write(values.value(), out);
      }
      out.writeEndObject();
    } else {
      out.writeStartArray();
      while (values.hasMore()) {
        write(values.value(), out);
      }
      out.writeEndArray();
    }
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof NestedValue nested) {
      writeAll(ValueCursor.over(nested), nested.isMap(), out);
    } else {
      out.writeObject(value instanceof Character ? value.toString() : value);
    }
  }
}
