package io.spillway.message;

import java.util.List;

/** What a message's body holds. */
public enum BodyType {
  NONE(0),
  TEXT(1),
  BYTES(2),
  MAP(3),
  STREAM(4),
  /** A serialized Java object, which is only bytes to the broker. */
  OBJECT(5);

  private static final List<BodyType> BY_CODE = List.of(values());

  private final byte code;

  BodyType(int code) {
    this.code = (byte) code;
  }

  byte code() {
    return code;
  }

  static BodyType of(byte code) {
    if (code < 0 || code >= BY_CODE.size()) {
      throw new MalformedMessageException("its body type, " + code + ", is unknown");
    }
    return BY_CODE.get(code);
  }
}
