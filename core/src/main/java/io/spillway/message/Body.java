package io.spillway.message;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body on its way into a message. It only refers to its content, which must not change until the
 * message is built, so that the content is copied once.
 *
 * @param content a String, a Map, a List, a byte[] that is already in its encoded form, a {@link
 *     BodyPointer}, or null
 */
public record Body(BodyType type, @Nullable Object content, int offset, long size) {
  /** The body of a plain message. */
  public static final Body NONE = absent(BodyType.NONE);

  public static Body text(@Nullable String text) {
    return text == null
        ? absent(BodyType.TEXT)
        : new Body(BodyType.TEXT, text, 0, Text.sizeOf(text));
  }

  public static Body bytes(byte[] bytes) {
    return bytes(bytes, 0, bytes.length);
  }

  public static Body bytes(byte[] bytes, int offset, int length) {
    return new Body(BodyType.BYTES, bytes, offset, length);
  }

  /** A map whose values are boxed primitives, strings, byte arrays, maps, lists or null. */
  public static Body map(Map<String, ?> entries) {
    return new Body(BodyType.MAP, entries, 0, FieldWriter.sizeOfEntries(entries));
  }

  /** A sequence of boxed primitives, strings, byte arrays and nulls. */
  public static Body stream(List<?> values) {
    return new Body(BodyType.STREAM, values, 0, FieldWriter.sizeOfValues(values));
  }

  public static Body object(byte @Nullable [] serialized) {
    return serialized == null
        ? absent(BodyType.OBJECT)
        : new Body(BodyType.OBJECT, serialized, 0, serialized.length);
  }

  /** A body of any type but {@link BodyType#NONE} that lies in a file, in its encoded form. */
  public static Body pointer(BodyType type, BodyPointer pointer) {
    return new Body(type, pointer, 0, BodyPointer.BYTES);
  }

  /** The body of another message, which is passed on without being decoded. */
  public static Body of(EncodedMessage message) {
    BodyPointer pointer = message.bodyPointer();
    if (pointer != null) {
      return pointer(message.bodyType(), pointer);
    }
    return message.hasNullBody()
        ? absent(message.bodyType())
        : new Body(message.bodyType(), message.bytes(), message.bodyOffset(), message.bodyLength());
  }

  private static Body absent(BodyType type) {
    return new Body(type, null, 0, 0);
  }

  @SuppressWarnings("unchecked") // Only map() stores a Map, and its keys are strings.
  void writeTo(ByteBuffer out) {
    if (content instanceof byte[] bytes) {
      out.put(bytes, offset, (int) size);
    } else if (content instanceof String text) {
      Text.write(text, (int) size, out.array(), out.arrayOffset() + out.position());
    } else if (content instanceof Map<?, ?> entries) {
      new FieldWriter(out).entries((Map<String, ?>) entries);
    } else if (content instanceof List<?> values) {
      new FieldWriter(out).values(values);
    } else if (content instanceof BodyPointer pointer) {
      pointer.writeTo(out);
    }
  }
}
