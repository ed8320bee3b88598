package io.spillway.replication;

import io.spillway.message.BodyPointer;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Turns the values that nodes store and exchange into bytes and back. */
final class Codec {
  private Codec() {}

  @FunctionalInterface
  interface Encoder {
    Encoder NOTHING = out -> {};

    void writeTo(DataOutput out) throws IOException;
  }

  @FunctionalInterface
  interface Decoder<T> {
    T readFrom(DataInput in) throws IOException;
  }

  static byte[] encode(Encoder value) {
    var bytes = new ByteArrayOutputStream();
    try {
      value.writeTo(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new IllegalArgumentException("A value cannot be encoded: " + e.getMessage(), e);
    }
    return bytes.toByteArray();
  }

  /** Ignores any bytes that are left, which a later release may have added. */
  static <T> T decode(byte[] bytes, Decoder<T> decoder) {
    try {
      return decoder.readFrom(new DataInputStream(new ByteArrayInputStream(bytes)));
    } catch (IOException e) {
      throw new IllegalArgumentException("A value from another node or a file is malformed.", e);
    }
  }

  static void writeId(DataOutput out, UUID id) throws IOException {
    out.writeLong(id.getMostSignificantBits());
    out.writeLong(id.getLeastSignificantBits());
  }

  static UUID readId(DataInput in) throws IOException {
    return new UUID(in.readLong(), in.readLong());
  }

  static void writeBody(DataOutput out, BodyPointer body) throws IOException {
    writeId(out, body.id());
    out.writeLong(body.length());
  }

  static BodyPointer readBody(DataInput in) throws IOException {
    return new BodyPointer(readId(in), in.readLong());
  }

  static <T> List<T> readList(DataInput in, Decoder<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(item.readFrom(in));
    }
    return List.copyOf(items);
  }
}
