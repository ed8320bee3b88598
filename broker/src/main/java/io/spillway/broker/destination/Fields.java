package io.spillway.broker.destination;

import io.spillway.message.Text;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The parts of a stored definition: each a length, which is -1 for none, and that many bytes. */
final class Fields {
  private static final int NONE = -1;

  private ByteBuffer out;

  Fields(byte kind, int flags) {
    out = ByteBuffer.allocate(2).put(kind).put((byte) flags);
  }

  Fields add(@Nullable String text) {
    return text == null ? add(NONE, new byte[0]) : add(Text.encode(text));
  }

  Fields add(byte[] bytes) {
    return add(bytes.length, bytes);
  }

  private Fields add(int length, byte[] bytes) {
    out =
        ByteBuffer.allocate(out.position() + Integer.BYTES + bytes.length)
            .put(out.flip())
            .putInt(length)
            .put(bytes);
    return this;
  }

  ByteBuffer finish() {
    return out.flip();
  }

  /** A last part that is left out counts as none. */
  static @Nullable String textOrNull(ByteBuffer in) {
    return !in.hasRemaining() || in.mark().getInt() == NONE ? null : text(in.reset());
  }

  static String text(ByteBuffer in) {
    byte[] bytes = bytes(in);
    return Text.decode(bytes, 0, bytes.length);
  }

  static byte[] bytes(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new IllegalArgumentException("A definition is cut short");
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
