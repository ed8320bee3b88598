package io.spillway.journal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A payload of given bytes. */
record Bytes(byte[] value) implements Payload {
  static Bytes of(String text) {
    return new Bytes(text.getBytes(StandardCharsets.UTF_8));
  }

  static byte[] copyOf(ByteBuffer payload) {
    byte[] copy = new byte[payload.remaining()];
    payload.get(copy);
    return copy;
  }

  @Override
  public int size() {
    return value.length;
  }

  @Override
  public void writeTo(ByteBuffer out) {
    out.put(value);
  }
}
