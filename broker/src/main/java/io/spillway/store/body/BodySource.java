package io.spillway.store.body;

import io.spillway.message.BodyPointer;
import java.util.function.Consumer;

/** Reads bodies from their files, wherever those lie, and checks every block. */
@FunctionalInterface
public interface BodySource {
  /** A whole number of blocks, and small enough for any heap. */
  int PIECE_BYTES = 192 << 10;

  /** Returns part of a body, or throws {@link BodyDamagedException}. */
  byte[] read(BodyPointer body, long position, int length);

  /** Reads a whole body, one piece after another. */
  default void forEachPiece(BodyPointer body, Consumer<byte[]> action) {
    long position = 0;
    do { // Even an empty body has a file to check.
      byte[] piece = read(body, position, (int) Math.min(PIECE_BYTES, body.length() - position));
      action.accept(piece);
      position += piece.length;
    } while (position < body.length());
  }
}
