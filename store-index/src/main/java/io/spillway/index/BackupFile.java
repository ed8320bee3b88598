package io.spillway.index;

import io.spillway.platform.HeaderChecksum;
import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The first half of a double write: the blocks of one snapshot, in sequence under one checksum.
 * Used by one thread at a time.
 *
 * <p>After a crash, a torn backup is discarded, since the page file has not been touched yet. An
 * intact backup is copied to the page file, which does no harm if its blocks are there already.
 */
final class BackupFile {
  /** "SPILLBAK". */
  private static final long MAGIC = 0x5350494C4C42414BL;

  private static final int HEADER_FIELD_BYTES = 20;
  private static final int HEADER_BYTES = 512;
  private static final int ENTRY_BYTES = Long.BYTES + Page.BYTES;
  private static final int BATCH_ENTRIES = 63;

  /** Space that is kept between snapshots, so that a full disk cannot take it. */
  private static final long RETAINED_BYTES = 16 << 20;

  record Header(int blocks, int checksum) {}

  private final LazyFile file;

  BackupFile(LazyFile file) {
    this.file = file;
  }

  /** Durably stores blocks, given by their positions in the page file. */
  void write(Map<Long, byte[]> blocks) {
    var checksum = new CRC32C();
    ByteBuffer batch = ByteBuffer.allocate(Math.min(blocks.size(), BATCH_ENTRIES) * ENTRY_BYTES);
    long end = HEADER_BYTES;
    for (Map.Entry<Long, byte[]> block : blocks.entrySet()) {
      if (!batch.hasRemaining()) {
        end += file.drain(batch, end);
      }
      batch.putLong(block.getKey()).put(block.getValue());
      checksum.update(batch.array(), batch.position() - ENTRY_BYTES, ENTRY_BYTES);
    }
    file.drain(batch, end);

    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
    header.putLong(MAGIC).putInt(Metadata.FORMAT_VERSION);
    header.putInt(blocks.size()).putInt((int) checksum.getValue());
    file.drain(header.putInt(HeaderChecksum.of(header, HEADER_FIELD_BYTES)), 0);
    file.sync();
    file.syncDirectoryEntry();
  }

  /** Marks the backup as used. No sync is needed, since a needless repair does no harm. */
  void invalidate() {
    file.write(0, new byte[HEADER_BYTES], 0, HEADER_BYTES);
    if (file.size() > RETAINED_BYTES) {
      file.truncate(RETAINED_BYTES);
    }
  }

  /** Finishes the snapshot that a crash interrupted, if it got as far as a whole backup. */
  void repair(LazyFile pages) {
    Header header = readHeader();
    if (header == null) {
      return;
    }
    if (!isWhole(header)) {
      discard();
      return;
    }
    // After a mere kill, the backup may have got no further than the operating system's cache.
    // After a failed sync it may even count as clean there, so it is written again.
    file.write(0, file.read(0, HEADER_BYTES), 0, HEADER_BYTES);
    for (int i = 0; i < header.blocks(); i++) {
      file.write(position(i), entry(i), 0, ENTRY_BYTES);
    }
    file.sync();
    file.syncDirectoryEntry();
    for (int i = 0; i < header.blocks(); i++) {
      byte[] entry = entry(i);
      pages.write(ByteBuffer.wrap(entry).getLong(), entry, Long.BYTES, Page.BYTES);
    }
    pages.sync();
    invalidate();
  }

  /** Empties the file and then deletes it, in case a power cut undoes the deletion. */
  void discard() {
    if (file.exists()) {
      file.truncate(0);
      file.sync();
      file.delete();
    }
  }

  /** Returns null if there is no valid header, and throws if a newer release wrote it. */
  @Nullable Header readHeader() {
    ByteBuffer in = ByteBuffer.wrap(file.read(0, HEADER_BYTES));
    if (in.getLong() != MAGIC
        || in.getInt(HEADER_FIELD_BYTES) != HeaderChecksum.of(in, HEADER_FIELD_BYTES)) {
      return null;
    }
    int version = in.getInt();
    if (version > Metadata.FORMAT_VERSION) {
      throw new NewerFormatException(file.path(), version, Metadata.FORMAT_VERSION);
    }
    return new Header(in.getInt(), in.getInt());
  }

  private boolean isWhole(Header header) {
    if (file.size() < position(header.blocks())) {
      return false;
    }
    var checksum = new CRC32C();
    for (int i = 0; i < header.blocks(); i++) {
      checksum.update(entry(i));
    }
    return (int) checksum.getValue() == header.checksum();
  }

  private byte[] entry(int number) {
    return file.read(position(number), ENTRY_BYTES);
  }

  private static long position(int entry) {
    return HEADER_BYTES + (long) entry * ENTRY_BYTES;
  }
}
