package io.spillway.protocol.openwire.message;

import io.spillway.message.EncodedMessage;
import io.spillway.message.NestedValue;
import io.spillway.message.PrefixedFields;
import io.spillway.message.Text;
import io.spillway.message.ValueCursor;
import io.spillway.protocol.openwire.codec.ModifiedUtf8;
import java.nio.ByteBuffer;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/** Writes properties, maps and streams in Classic's encoding. Used by one thread. */
final class PrimitiveWriter {
  private static final int MAX_SHORT_BYTES = 0xFFFF;

  private ByteBuffer out;

  PrimitiveWriter(int expectedBytes) {
    out = ByteBuffer.allocate(expectedBytes);
  }

  static ByteBuffer mapBody(EncodedMessage message) {
    var writer = new PrimitiveWriter(roomFor(message.bodyLength()));
    writer.contents(ValueCursor.overBody(message), true, false);
    return writer.finish();
  }

  static ByteBuffer streamBody(EncodedMessage message) {
    var writer = new PrimitiveWriter(roomFor(message.bodyLength()));
    for (ValueCursor fields = ValueCursor.overBody(message); fields.hasMore(); ) {
      writer.value(fields.value(), true);
    }
    return writer.finish();
  }

  /** Classic's lengths are a little longer than ours. */
  static int roomFor(int storedBytes) {
    return storedBytes + storedBytes / 8 + 64;
  }

  /** Leaves room for a count, and returns its place. */
  int beginCount() {
    return room(Integer.BYTES).putInt(0).position() - Integer.BYTES;
  }

  void endCount(int place, int count) {
    out.putInt(place, count);
  }

  /** Writes a property, or an entry of a {@code MapMessage}. */
  void entry(String name, @Nullable Object value) {
    name(name);
    value(value, false);
  }

  ByteBuffer finish() {
    return out.flip();
  }

  private void contents(ValueCursor values, boolean isMap, boolean inner) {
    int place = beginCount();
    int count = 0;
    for (; values.hasMore(); count++) {
      if (isMap) {
        name(values.name());
      }
      value(values.value(), inner);
    }
    endCount(place, count);
  }

  private void name(String name) {
    ByteBuffer bytes = ModifiedUtf8.encode(name);
    if (bytes.remaining() > MAX_SHORT_BYTES) {
      bytes = ModifiedUtf8.encode(name.substring(0, MAX_SHORT_BYTES / 3));
    }
    room(Short.BYTES + bytes.remaining()).putShort((short) bytes.remaining()).put(bytes);
  }

  private void value(@Nullable Object value, boolean inner) {
    if (value == null) {
      tag(MarshallingSupport.NULL, 0);
    } else if (value instanceof String text) {
      string(text, inner);
    } else if (value instanceof Integer number) {
      tag(MarshallingSupport.INTEGER_TYPE, Integer.BYTES).putInt(number);
    } else if (value instanceof Long number) {
      tag(MarshallingSupport.LONG_TYPE, Long.BYTES).putLong(number);
    } else if (value instanceof Boolean truth) {
      tag(MarshallingSupport.BOOLEAN_TYPE, 1).put((byte) (truth ? 1 : 0));
    } else if (value instanceof Double number) {
      tag(MarshallingSupport.DOUBLE_TYPE, Double.BYTES).putDouble(number);
    } else if (value instanceof Float number) {
      tag(MarshallingSupport.FLOAT_TYPE, Float.BYTES).putFloat(number);
    } else if (value instanceof Short number) {
      tag(MarshallingSupport.SHORT_TYPE, Short.BYTES).putShort(number);
    } else if (value instanceof Byte number) {
      tag(MarshallingSupport.BYTE_TYPE, Byte.BYTES).put(number);
    } else if (value instanceof Character character) {
      tag(MarshallingSupport.CHAR_TYPE, Character.BYTES).putChar(character);
    } else if (value instanceof byte[] bytes) {
      counted(MarshallingSupport.BYTE_ARRAY_TYPE, ByteBuffer.wrap(bytes));
    } else {
      var nested = (NestedValue) value;
      tag(nested.isMap() ? MarshallingSupport.MAP_TYPE : MarshallingSupport.LIST_TYPE, 0);
      contents(ValueCursor.over(nested), nested.isMap(), true);
    }
  }

  /**
   * Classic's client writes every string as modified UTF-8, but reads a property or a map's entry
   * as standard UTF-8, so that is what it gets. In a stream or a nested value it reads a long
   * string as modified. What it does with a short one depends on its release, so only ASCII is sent
   * as one there.
   */
  private void string(String text, boolean inner) {
    ByteBuffer bytes = inner ? ModifiedUtf8.encode(text) : ByteBuffer.wrap(Text.encode(text));
    int size = bytes.remaining();
    if (size > Short.MAX_VALUE || (inner && size != text.length())) {
      counted(MarshallingSupport.BIG_STRING_TYPE, bytes);
    } else {
      tag(MarshallingSupport.STRING_TYPE, Short.BYTES + size).putShort((short) size).put(bytes);
    }
  }

  private void counted(byte tag, ByteBuffer bytes) {
    tag(tag, Integer.BYTES + bytes.remaining()).putInt(bytes.remaining()).put(bytes);
  }

  private ByteBuffer tag(byte tag, int payloadBytes) {
    return room(1 + payloadBytes).put(tag);
  }

  private ByteBuffer room(int bytes) {
    out = PrefixedFields.withRoom(out, bytes);
    return out;
  }
}
