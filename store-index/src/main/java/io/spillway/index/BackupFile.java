package io.spillway.index;

import io.spillway.platform.NewerFormatException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The first half of a double write: the blocks of one cut, one after another under one checksum.
 * Used by one thread at a time.
 *
 * <p>A torn backup is discarded, for the page file has not been touched yet. A whole one is copied
 * to the page file, which does no harm if its blocks are there already.
 */
final class BackupFile {
  /** "SPILLBAK". */
  private static final long MAGIC = 0x5350494C4C42414BL;

  private static final int HEADER_FIELD_BYTES = 20;
  private static final int HEADER_BYTES = 512;
  private static final int ENTRY_BYTES = Long.BYTES + Page.BYTES;
  private static final int BATCH_ENTRIES = 63;

  /** Room that is kept between cuts, so that they neither pay for it again nor find it taken. */
  private static final long RETAINED_BYTES = 16 << 20;

  private record Header(int blocks, int checksum) {}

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
    file.drain(header.putInt(headerChecksum(header)), 0);
    file.sync();
    file.syncName();
  }

  /** Spares the next start a needless repair. It takes no sync, because a repair does no harm. */
  void retire() {
    file.write(0, new byte[HEADER_BYTES], 0, HEADER_BYTES);
    if (file.size() > RETAINED_BYTES) {
      file.truncate(RETAINED_BYTES);
    }
  }

  /** Finishes the cut that a crash interrupted, if it got as far as a whole backup. */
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
    file.syncName();
    for (int i = 0; i < header.blocks(); i++) {
      byte[] entry = entry(i);
      pages.write(ByteBuffer.wrap(entry).getLong(), entry, Long.BYTES, Page.BYTES);
    }
    pages.sync();
    retire();
  }

  /** Deletes the file, empty, so that it holds nothing if a power cut brings it back. */
  void discard() {
    if (file.exists()) {
      file.truncate(0);
      file.sync();
      file.delete();
    }
  }

  void checkVersion() {
    readHeader();
  }

  private @Nullable Header readHeader() {
    ByteBuffer in = ByteBuffer.wrap(file.read(0, HEADER_BYTES));
    if (in.getLong() != MAGIC || in.getInt(HEADER_FIELD_BYTES) != headerChecksum(in)) {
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

  private static int headerChecksum(ByteBuffer header) {
    var checksum = new CRC32C();
    checksum.update(header.slice(0, HEADER_FIELD_BYTES));
    return (int) checksum.getValue();
  }
}
