package io.spillway.store.body;

import java.util.UUID;
import java.util.zip.Checksum;

/**
 * Where a body's bytes and checksums lie in its file. The file is a run of sections, each a page of
 * checksums and then the blocks that they cover. With the checksums apart, a body goes between the
 * caller's array and the file with no copy, and in whole pages.
 */
final class BodyLayout {
  static final int BLOCK_BYTES = 64 << 10;
  static final int PAGE_BYTES = 4096;

  /** The start of each page of checksums, which in the first holds the {@link BodyHeader}. */
  static final int HEADER_ROOM = 64;

  static final int BLOCKS_PER_SECTION = (PAGE_BYTES - HEADER_ROOM) / Integer.BYTES;
  static final long SECTION_BYTES = (long) BLOCKS_PER_SECTION * BLOCK_BYTES;

  private BodyLayout() {}

  /** Returns the offset in the file of a position in the body. */
  static long offsetOf(long position) {
    return position + (position / SECTION_BYTES + 1) * PAGE_BYTES;
  }

  /** Returns the offset of the page of checksums that covers a position. */
  static long pageOffsetOf(long position) {
    return position / SECTION_BYTES * (SECTION_BYTES + PAGE_BYTES);
  }

  /** Returns where in its page the checksum of the block at a position lies. */
  static int slotOf(long position) {
    return HEADER_ROOM + (int) (position % SECTION_BYTES / BLOCK_BYTES) * Integer.BYTES;
  }

  /** Returns how many bytes lie between a position and the end of its section. */
  static long leftInSection(long position) {
    return SECTION_BYTES - position % SECTION_BYTES;
  }

  /** Salts a block's CRC, so that the old bytes of a recycled file never pass. */
  static int salted(Checksum crc, UUID id, long position) {
    long salt = (id.getLeastSignificantBits() + position / BLOCK_BYTES) * 0x9E37_79B9_7F4A_7C15L;
    return (int) (crc.getValue() ^ (salt >>> 32));
  }
}
