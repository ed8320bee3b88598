package io.spillway.protocol.openwire.message;

import io.spillway.message.Body;
import io.spillway.message.BodyType;
import io.spillway.message.NestedValue;
import io.spillway.message.ValueWriter;
import io.spillway.protocol.foreign.WrappedProperties;
import io.spillway.protocol.openwire.codec.ByteReader;
import io.spillway.wire.ProtocolViolationException;
import java.util.Map;
import org.apache.activemq.util.ByteSequence;
import org.apache.activemq.util.MarshallingSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads Classic's encoding of properties, maps and streams into Spillway's. It throws {@link
 * ProtocolViolationException} for malformed bytes. Used by one thread.
 */
final class PrimitiveReader {
  /** Properties become a map on the way, which takes about 100 bytes for each. */
  static final int MAX_PROPERTIES = WrappedProperties.MAX_PROPERTIES;

  /** Our encoding is no longer than Classic's, except by a byte for a long string. */
  private static final int SLACK_DIVISOR = 8192;

  private final ByteReader in;
  private int nestedValues;

  PrimitiveReader(ByteSequence bytes) {
    in = new ByteReader(bytes);
  }

  void readProperties(Map<String, @Nullable Object> properties) {
    int count = in.readInt();
    if (count > MAX_PROPERTIES) {
      throw new ProtocolViolationException(
          "it has " + count + " properties, and the limit is " + MAX_PROPERTIES);
    }
    for (int read = 0; read < count; read++) {
      String name = in.readString();
      byte tag = in.readByte();
      if (isNested(tag)) {
        var nested = new ValueWriter(0);
        copyValue(tag, nested, 0);
        properties.put(name, nested.toNested());
      } else {
        properties.put(name, in.readScalar(tag));
      }
    }
  }

  Body readMap() {
    ValueWriter out = writerForTheRest();
    copyContents(true, out, 0);
    return out.toBody(BodyType.MAP);
  }

  Body readStream() {
    ValueWriter out = writerForTheRest();
    while (in.remaining() > 0) {
      out.value(in.readScalar(in.readByte()));
    }
    return out.toBody(BodyType.STREAM);
  }

  private ValueWriter writerForTheRest() {
    return new ValueWriter(in.remaining() + in.remaining() / SLACK_DIVISOR);
  }

  private static boolean isNested(byte tag) {
    return tag == MarshallingSupport.MAP_TYPE || tag == MarshallingSupport.LIST_TYPE;
  }

  private void copyContents(boolean isMap, ValueWriter out, int depth) {
    for (int left = in.readInt(); left > 0; left--) {
      if (isMap) {
        out.name(in.readString());
      }
      copyValue(in.readByte(), out, depth);
    }
  }

  /** The depth is the number of maps and lists around the value. */
  private void copyValue(byte tag, ValueWriter out, int depth) {
    nestedValues = depth == 0 ? 0 : nestedValues + 1;
    if (nestedValues > NestedValue.MAX_VALUES) {
      throw new ProtocolViolationException(
          "a map or list holds more than " + NestedValue.MAX_VALUES + " values");
    }
    if (!isNested(tag)) {
      out.value(in.readScalar(tag));
      return;
    }
    if (depth == NestedValue.MAX_DEPTH) {
      throw new ProtocolViolationException(
          "maps and lists are nested more than " + NestedValue.MAX_DEPTH + " levels deep");
    }
    boolean isMap = tag == MarshallingSupport.MAP_TYPE;
    int start = out.beginNested(isMap);
    copyContents(isMap, out, depth + 1);
    out.endNested(start);
  }
}
