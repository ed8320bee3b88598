package io.spillway.message;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a body, a map or a list one value at a time, for a listener that translates them from
 * another protocol. As collections they would take many times their size. The caller keeps to the
 * limits of {@link NestedValue}. Used by one thread.
 */
public final class ValueWriter {
  private ByteBuffer out;

  public ValueWriter(int expectedBytes) {
    out = ByteBuffer.allocate(expectedBytes);
  }

  /** Begins an entry of a map. */
  public void name(String name) {
    withRoom(FieldWriter.withLength(Text.sizeOf(name))).string(name);
  }

  /** Writes a boxed primitive, a string, a byte array or null. */
  public void value(@Nullable Object value) {
    withRoom(FieldWriter.sizeOfValue(value)).value(value);
  }

  /** Begins a map or a list, and returns what {@link #endNested} needs. */
  public int beginNested(boolean isMap) {
    out = PrefixedFields.withRoom(out, 1 + Integer.BYTES);
    return out.put(isMap ? Layout.MAP : Layout.LIST).putInt(0).position();
  }

  public void endNested(int start) {
    out.putInt(start - Integer.BYTES, out.position() - start);
  }

  /** Returns the entries or the values that were written, as a map's or a stream's body. */
  public Body toBody(BodyType type) {
    return new Body(type, out.array(), 0, out.position());
  }

  /** Returns the one map or list that was written. */
  public NestedValue toNested() {
    int start = 1 + Integer.BYTES;
    return new NestedValue(out.get(0), out.array(), start, out.position() - start);
  }

  private FieldWriter withRoom(long bytes) {
    out = PrefixedFields.withRoom(out, Math.toIntExact(bytes));
    return new FieldWriter(out);
  }
}
