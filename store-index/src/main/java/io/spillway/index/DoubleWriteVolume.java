package io.spillway.index;

import static io.spillway.index.RecordTable.SLICE_BYTES;

import java.io.File;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.mapdb.DBException;
import org.mapdb.DataIO;
import org.mapdb.DataInput2;
import org.mapdb.volume.Volume;

/**
 * The file as MapDB sees it. What MapDB writes is held back, in 4096-byte blocks, until {@link
 * #makeDurable} sends it first to the backup file and then to its place.
 *
 * <p>Blocks of MapDB's header and record table are cached here; pages are cached as nodes, above.
 *
 * <p>This object's monitor guards its fields. With a backup file only a snapshot changes blocks, so
 * the snapshot can write them out without the monitor while other threads read.
 */
final class DoubleWriteVolume extends Volume {
  /** A megabyte of record table, which covers half a gigabyte of pages. */
  private static final int MAX_TABLE_BLOCKS = 256;

  /** The most blocks in one write, and the most that are held back without a backup file. */
  private static final int BATCH_BLOCKS = 64;

  private final LazyFile file;
  private final @Nullable BackupFile backup;
  private final NavigableMap<Long, byte[]> changed = new TreeMap<>();
  private final Map<Long, byte[]> table = new LinkedHashMap<>(32, 0.75f, true);
  private long writtenBytes;
  private long allocatedBytes;

  /** MapDB sums its header four bytes at a time; this saves it eight thousand look-ups. */
  private long latestPosition = -1;

  private byte[] latestBlock = new byte[0];

  /** Whether the backup holds the changed blocks. Owned by the thread that writes the snapshot. */
  private boolean backedUp;

  DoubleWriteVolume(LazyFile file, @Nullable BackupFile backup, long fileBytes) {
    this.file = file;
    this.backup = backup;
    this.writtenBytes = fileBytes;
    this.allocatedBytes = DataIO.roundUp(fileBytes, SLICE_BYTES);
  }

  /** Puts every changed block on stable storage. After a failure it may be called again. */
  void makeDurable() {
    if (backup == null) {
      writeBack();
      file.sync();
      file.syncDirectoryEntry();
      return;
    }
    // A retry must not rewrite the backup, which may be needed to repair the first attempt.
    if (!backedUp) {
      // A backup without a page file is taken for the remains of a deleted index.
      file.syncDirectoryEntry();
      // The backup must be on disk before any block is overwritten in place.
      backup.write(changed);
      backedUp = true;
    }
    writeInPlace();
    file.sync();
    backedUp = false;
    backup.invalidate();
    forgetChanges();
  }

  /** Bounds the blocks held in memory by a scratch index, which has no backup file. */
  synchronized void makeRoom() {
    if (backup == null && changed.size() >= BATCH_BLOCKS) {
      writeBack();
    }
  }

  private synchronized void writeBack() {
    writeInPlace();
    forgetChanges();
  }

  private synchronized void forgetChanges() {
    writtenBytes = length();
    changed.clear();
  }

  /** Writes the changed blocks, neighbours together. */
  private void writeInPlace() {
    ByteBuffer run = ByteBuffer.allocate(Math.min(changed.size(), BATCH_BLOCKS) * Page.BYTES);
    long runStart = 0;
    for (Map.Entry<Long, byte[]> block : changed.entrySet()) {
      if (block.getKey() != runStart + run.position() || !run.hasRemaining()) {
        file.drain(run, runStart);
        runStart = block.getKey();
      }
      run.put(block.getValue());
    }
    file.drain(run, runStart);
  }

  /** Returns the length of the file as it is on disk. */
  synchronized long writtenBytes() {
    return writtenBytes;
  }

  /** Returns the length that the file will have once the changed blocks are in it. */
  @Override
  public synchronized long length() {
    return Math.max(writtenBytes, changed.isEmpty() ? 0 : changed.lastKey() + Page.BYTES);
  }

  private byte[] block(long position) {
    byte[] block = changed.get(position);
    if (block != null) {
      return block;
    }
    return position < writtenBytes ? file.read(position, Page.BYTES) : new byte[Page.BYTES];
  }

  private byte[] tableBlock(long offset) {
    long position = offset - within(offset);
    if (position != latestPosition) {
      byte[] block = table.get(position);
      if (block == null) {
        if (position < 0 || position >= allocatedBytes) {
          throw unexpected(offset);
        }
        block = block(position);
        table.put(position, block);
        if (table.size() > MAX_TABLE_BLOCKS) {
          table.remove(table.keySet().iterator().next());
        }
      }
      latestPosition = position;
      latestBlock = block;
    }
    return latestBlock;
  }

  private byte[] tableBlockToChange(long offset) {
    byte[] block = tableBlock(offset);
    changed.put(latestPosition, block);
    return block;
  }

  private static int within(long offset) {
    return (int) (offset & (Page.BYTES - 1));
  }

  private void checkRecord(long offset, int size) {
    if (size != Page.BYTES
        || within(offset) != 0
        || offset < SLICE_BYTES
        || offset >= allocatedBytes) {
      throw unexpected(offset);
    }
  }

  /** Only a damaged header or record table makes MapDB ask for anything else. */
  private static DBException unexpected(long offset) {
    return new DBException.DataCorruption("no page or table entry is at offset " + offset);
  }

  @Override
  public synchronized DataInput2 getDataInput(long offset, int size) {
    checkRecord(offset, size);
    return new DataInput2.ByteArray(block(offset));
  }

  @Override
  public synchronized void putData(long offset, byte[] from, int start, int size) {
    checkRecord(offset, size);
    byte[] block = new byte[Page.BYTES];
    System.arraycopy(from, start, block, 0, size);
    changed.put(offset, block);
  }

  @Override
  public synchronized long getLong(long offset) {
    return DataIO.getLong(tableBlock(offset), within(offset));
  }

  @Override
  public synchronized void putLong(long offset, long value) {
    DataIO.putLong(tableBlockToChange(offset), within(offset), value);
  }

  @Override
  public synchronized int getInt(long offset) {
    return DataIO.getInt(tableBlock(offset), within(offset));
  }

  @Override
  public synchronized void putInt(long offset, int value) {
    DataIO.putInt(tableBlockToChange(offset), within(offset), value);
  }

  /** Writes nothing: the file grows by the blocks that are used, and its holes read as zeros. */
  @Override
  public synchronized void ensureAvailable(long offset) {
    allocatedBytes = Math.max(allocatedBytes, offset);
  }

  /** Does nothing: only a snapshot decides when blocks reach the disk. */
  @Override
  public void sync() {}

  /** Does nothing: the file belongs to {@link IndexFiles}, and closing must not flush. */
  @Override
  public void close() {}

  // MapDB needs the next six only for records that are deleted, resized or larger than 64 KB.

  @Override
  public byte getByte(long offset) {
    throw unexpected(offset);
  }

  @Override
  public void putByte(long offset, byte value) {
    throw unexpected(offset);
  }

  @Override
  public void getData(long offset, byte[] into, int start, int size) {
    throw unexpected(offset);
  }

  @Override
  public void putData(long offset, ByteBuffer from) {
    throw unexpected(offset);
  }

  @Override
  public void clear(long startOffset, long endOffset) {
    throw unexpected(startOffset);
  }

  @Override
  public void truncate(long size) {
    throw unexpected(size);
  }

  @Override
  public int sliceSize() {
    return SLICE_BYTES;
  }

  @Override
  public boolean isSliced() {
    return true;
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public @Nullable File getFile() {
    return null;
  }

  @Override
  public boolean getFileLocked() {
    return false;
  }
}
