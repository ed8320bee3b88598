package io.spillway.wire;

import java.nio.ByteBuffer;

/** The greeting and the limits that client and server share. */
public final class Protocol {
  /** "SPLW". Each end begins with this and its version. */
  public static final int MAGIC = 0x5350_4C57;

  public static final int VERSION = 1;
  public static final int GREETING_BYTES = 8;

  /** A frame begins with the lengths of its head and its payload. */
  public static final int LENGTHS_BYTES = 8;

  public static final int MAX_LOGIN_BYTES = 1 << 10;
  public static final int MAX_HEAD_BYTES = 256 << 10;

  /** A larger payload may be sent only after {@link Op#RESERVE}. */
  public static final int SMALL_PAYLOAD_BYTES = 64 << 10;

  /** A body that lies in a file travels in pieces of up to this size, which other frames pass. */
  public static final int PIECE_BYTES = 256 << 10;

  /** A session sends no more while this many of its bytes have not been credited back. */
  public static final int SEND_WINDOW_BYTES = 512 << 10;

  /** The bytes that each send counts for in the window, in addition to its message. */
  public static final int SEND_OVERHEAD_BYTES = 128;

  /** The broker sends a consumer no more messages while this many bytes are prefetched. */
  public static final int PREFETCH_BYTES = 1 << 20;

  private Protocol() {}

  public static byte[] greeting() {
    return ByteBuffer.allocate(GREETING_BYTES).putInt(MAGIC).putInt(VERSION).array();
  }
}
