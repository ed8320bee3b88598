package io.spillway.message;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What a message had in its sender's protocol that JMS has no place for. Only a listener of that
 * protocol reads it. It is stored as the first property, which applications and operators are not
 * shown, so a message that an application sends on does not have it.
 *
 * @param bytes backed by an array, which must not change
 * @param amended whether the broker has since changed the message's headers or properties
 */
public record Envelope(ByteBuffer bytes, boolean amended) {
  private static final PropertyName NAME = PropertyName.of("JMS_Spillway_Envelope");

  /** Moves a reader that is at a message's first property past the envelope, if there is one. */
  static void skip(FieldReader properties) {
    if (properties.skipIfNamed(NAME)) {
      properties.skipValue();
    }
  }

  /** Returns null too if a sender has given a property of its own that name. */
  static @Nullable Envelope read(FieldReader properties) {
    if (!properties.skipIfNamed(NAME)
        || !(properties.value() instanceof NestedValue list)
        || list.isMap()) {
      return null;
    }
    FieldReader values = list.fields();
    return values.hasMore()
            && values.value() instanceof Boolean amended
            && values.hasMore()
            && values.peekTag() == Layout.BYTES
        ? new Envelope(values.viewOfBytes(), amended)
        : null;
  }

  long encodedSize() {
    return FieldWriter.withLength(NAME.encoded().length) + 1 + Integer.BYTES + listSize();
  }

  private long listSize() {
    return 2 + FieldWriter.withLength(bytes.remaining());
  }

  void writeTo(ByteBuffer out) {
    var fields = new FieldWriter(out);
    fields.string(NAME.name());
    out.put(Layout.LIST).putInt((int) listSize());
    fields.value(amended);
    fields.bytes(bytes.duplicate());
  }
}
