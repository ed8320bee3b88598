package io.spillway.message;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The variable-length fields of wire frames and stored definitions: an int length, or -1 for null,
 * and then the bytes. The writers return the buffer to go on with, which may be a larger copy. The
 * readers throw {@link BufferUnderflowException} for a length that the buffer cannot hold.
 */
public final class PrefixedFields {
  private static final int NULL = -1;

  private PrefixedFields() {}

  public static ByteBuffer withRoom(ByteBuffer out, int bytes) {
    return out.remaining() >= bytes
        ? out
        : ByteBuffer.allocate(2 * out.capacity() + bytes).put(out.flip());
  }

  public static ByteBuffer putBytes(ByteBuffer out, byte[] bytes) {
    return withRoom(out, Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
  }

  public static ByteBuffer putText(ByteBuffer out, @Nullable String text) {
    return text == null
        ? withRoom(out, Integer.BYTES).putInt(NULL)
        : putBytes(out, Text.encode(text));
  }

  public static byte[] readBytes(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  public static String readText(ByteBuffer in) {
    byte[] bytes = readBytes(in);
    return Text.decode(bytes, 0, bytes.length);
  }

  public static @Nullable String readTextOrNull(ByteBuffer in) {
    return in.mark().getInt() == NULL ? null : readText(in.reset());
  }
}
