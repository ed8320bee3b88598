package io.spillway.protocol.amqp.message;

import io.spillway.message.NestedValue;
import io.spillway.message.ValueWriter;
import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.wire.ProtocolViolationException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.jspecify.annotations.Nullable;

/** Translates one message's checked AMQP values to those that JMS has. Used by one thread. */
final class JmsValues {
  private int count;

  /** Returns a property's value. It may be a char or a byte array. */
  @Nullable Object read(ByteBuffer value) {
    int start = value.arrayOffset() + value.position();
    var in = new ValueReader(value.array(), start, start + value.remaining());
    int code = in.code();
    if (!ValueReader.isCompound(code)) {
      return simplified(in.scalar(code));
    }
    var out = new ValueWriter(2 * value.remaining());
    copy(in, code, out);
    return out.toNested();
  }

  /** Copies a value, whose code has been read. */
  void copy(ValueReader in, int code, ValueWriter out) {
    if (++count > NestedValue.MAX_VALUES) {
      throw new ProtocolViolationException(
          "it sent more than " + NestedValue.MAX_VALUES + " values in maps and lists");
    }
    if (ValueReader.isCompound(code)) {
      int start = out.beginNested(ValueReader.isMap(code));
      copyElements(in, code, out);
      out.endNested(start);
    } else {
      out.value(simplified(in.scalar(code)));
    }
  }

  /** Copies what is in a map, a list or an array, and tells whether that has any of them in it. */
  boolean copyElements(ValueReader in, int code, ValueWriter out) {
    if (ValueReader.isArray(code) && in.skipIfEmpty(code)) {
      return false;
    }
    int elements = in.enter(code) / (ValueReader.isMap(code) ? 2 : 1);
    int shared = ValueReader.isArray(code) ? in.code() : ValueReader.DESCRIBED;
    boolean nested = false;
    for (int i = 0; i < elements; i++) {
      if (ValueReader.isMap(code)) {
        Object key = in.scalar();
        out.name(key instanceof byte[] raw ? HexFormat.of().formatHex(raw) : String.valueOf(key));
      }
      int element = shared != ValueReader.DESCRIBED ? shared : in.code();
      nested |= ValueReader.isCompound(element);
      copy(in, element, out);
    }
    return nested;
  }

  private static @Nullable Object simplified(@Nullable Object value) {
    if (value instanceof UnsignedLong number && number.longValue() >= 0) {
      return number.longValue();
    }
    return value instanceof UnsignedLong || value instanceof UUID ? value.toString() : value;
  }
}
