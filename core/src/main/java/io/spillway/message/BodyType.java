package io.spillway.message;

import java.util.List;

/** What a message's body holds. Its position here is stored, so new constants go at the end. */
public enum BodyType {
  NONE,
  TEXT,
  BYTES,
  MAP,
  STREAM,
  /** A serialized Java object, which is only bytes to the broker. */
  OBJECT;

  private static final List<BodyType> BY_CODE = List.of(values());

  @SuppressWarnings("EnumOrdinal") // Tests read stored messages of every type.
  byte code() {
    return (byte) ordinal();
  }

  static BodyType of(byte code) {
    if (code < 0 || code >= BY_CODE.size()) {
      throw new MalformedMessageException("its body type, " + code + ", is unknown");
    }
    return BY_CODE.get(code);
  }
}
