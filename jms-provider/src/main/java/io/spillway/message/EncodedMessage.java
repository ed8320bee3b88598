package io.spillway.message;

/** An immutable message in its one encoding. */
public final class EncodedMessage {
  private final byte[] bytes;

  private EncodedMessage(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Takes ownership of bytes that hold one encoded message. */
  public static EncodedMessage wrap(byte[] bytes) {
    return new EncodedMessage(bytes);
  }

  /** Returns the encoding itself, which the caller must not change. */
  public byte[] bytes() {
    return bytes;
  }
}
