package io.spillway.store.body;

import static io.spillway.store.body.BodyLayout.BLOCK_BYTES;

import io.spillway.message.BodyPointer;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import java.util.zip.CRC32C;

/**
 * An open body file, of which every block is checked as it is read. Any method may throw {@link
 * BodyDamagedException}. Used by one thread.
 */
public final class BodyReader implements AutoCloseable {
  private final DiskFile file;
  private final Path path;
  private final BodyPointer body;
  private final CRC32C crc = new CRC32C();

  private BodyReader(DiskFile file, Path path, BodyPointer body) {
    this.file = file;
    this.path = path;
    this.body = body;
  }

  /** Opens a file, and checks that it is that of a given body. */
  public static BodyReader open(Disk disk, Path path, BodyPointer body) {
    DiskFile file;
    try {
      file = disk.openToRead(path);
    } catch (UncheckedIOException e) {
      throw disk.exists(path) ? e : new BodyDamagedException(path);
    }
    try {
      if (!BodyHeader.readFrom(file, path).body().equals(body)) {
        throw new BodyDamagedException(path, 0, "its header is that of another body");
      }
      return new BodyReader(file, path, body);
    } catch (RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** Fills part of an array with the body's bytes from a position on. */
  public void read(long position, byte[] into, int offset, int length) {
    Objects.checkFromIndexSize(position, length, body.length());
    long end = position + length;
    long endOfWholeBlocks = end == body.length() ? end : end - end % BLOCK_BYTES;
    for (long at = position; at < end; ) {
      int to = offset + (int) (at - position);
      at +=
          at % BLOCK_BYTES == 0 && at < endOfWholeBlocks
              ? readBlocks(at, into, to, endOfWholeBlocks - at)
              : readPartOfBlock(at, into, to, (int) (end - at));
    }
  }

  /** Reads whole blocks up to the end of their section, and returns how many bytes that was. */
  private int readBlocks(long position, byte[] into, int offset, long wanted) {
    int length = (int) Math.min(wanted, BodyLayout.leftInSection(position));
    var checksums = ByteBuffer.allocate(((length - 1) / BLOCK_BYTES + 1) * Integer.BYTES);
    long checksumsAt = BodyLayout.pageOffsetOf(position) + BodyLayout.slotOf(position);
    readFully(checksumsAt, checksums.array(), 0, checksums.capacity());
    readFully(BodyLayout.offsetOf(position), into, offset, length);
    for (int done = 0; done < length; done += BLOCK_BYTES) {
      crc.reset();
      crc.update(into, offset + done, Math.min(BLOCK_BYTES, length - done));
      if (BodyLayout.salted(crc, body.id(), position + done) != checksums.getInt()) {
        long blockAt = BodyLayout.offsetOf(position + done);
        throw new BodyDamagedException(path, blockAt, "the block there fails its checksum");
      }
    }
    return length;
  }

  private int readPartOfBlock(long position, byte[] into, int offset, int wanted) {
    int skipped = (int) (position % BLOCK_BYTES);
    long start = position - skipped;
    byte[] block = new byte[(int) Math.min(BLOCK_BYTES, body.length() - start)];
    int length = Math.min(wanted, readBlocks(start, block, 0, block.length) - skipped);
    System.arraycopy(block, skipped, into, offset, length);
    return length;
  }

  private void readFully(long fileOffset, byte[] into, int offset, int length) {
    if (file.read(fileOffset, into, offset, length) < length) {
      throw new BodyDamagedException(path, file.size(), "it ends there, before its body does");
    }
  }

  @Override
  public void close() {
    file.close();
  }
}
