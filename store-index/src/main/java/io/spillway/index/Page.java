package io.spillway.index;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** What all pages share: a size, a number, which is their MapDB record id, and a checksum. */
final class Page {
  static final int BYTES = 4096;
  static final int CHECKSUM_BYTES = Integer.BYTES;

  /** The number that stands for no page. */
  static final int NONE = 0;

  static final int METADATA = 1;

  private Page() {}

  /** Puts the checksum in a page's first bytes. */
  static void seal(int page, byte[] bytes) {
    ByteBuffer.wrap(bytes).putInt(checksum(page, bytes));
  }

  static boolean isIntact(int page, byte[] bytes) {
    return ByteBuffer.wrap(bytes).getInt() == checksum(page, bytes);
  }

  /** The page's number is the salt, so that a good page in the wrong place does not pass. */
  private static int checksum(int page, byte[] bytes) {
    var crc = new CRC32C();
    crc.update(ByteBuffer.allocate(Integer.BYTES).putInt(page).array());
    crc.update(bytes, CHECKSUM_BYTES, BYTES - CHECKSUM_BYTES);
    return (int) crc.getValue();
  }
}
