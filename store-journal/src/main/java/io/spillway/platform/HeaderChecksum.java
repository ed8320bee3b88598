package io.spillway.platform;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The CRC32C that follows the fields of a file's header. */
public final class HeaderChecksum {

  private HeaderChecksum() {}

  /** Returns the checksum of the first bytes of a buffer, whatever its position. */
  public static int of(ByteBuffer header, int length) {
    var crc = new CRC32C();
    crc.update(header.slice(0, length));
    return (int) crc.getValue();
  }
}
