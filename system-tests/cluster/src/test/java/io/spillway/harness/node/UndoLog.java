package io.spillway.harness.node;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** One file's changes since its last sync, as {@code shim.c} recorded them, oldest first. */
record UndoLog(List<Change> changes) {
  private static final int SECTOR_BYTES = 512;
  private static final long TRUNCATION = -1;

  /** A write, or a truncation to the offset, with the bytes that it replaced. */
  record Change(long offset, long length, long oldSize, byte[] oldBytes) {}

  static UndoLog read(Path file) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
    List<Change> changes = new ArrayList<>();
    if (bytes.hasRemaining()) {
      bytes.limit((int) bytes.getLong(Long.BYTES)).position((int) bytes.getLong(0));
    }
    while (bytes.hasRemaining()) {
      var change =
          new Change(
              bytes.getLong(), bytes.getLong(), bytes.getLong(), new byte[(int) bytes.getLong()]);
      bytes.get(change.oldBytes());
      changes.add(change);
    }
    return new UndoLog(changes);
  }

  /**
   * Takes the file's size, and each of its sectors, back to a moment since the last sync.
   *
   * @param keep is given the number of changes, and picks how many had reached the disk. It is
   *     asked once for the size, and once for each sector.
   */
  void undo(Path file, IntUnaryOperator keep) throws IOException {
    int keptOfSize = keep.applyAsInt(changes.size());
    Map<Long, Integer> keptOfSector = new HashMap<>();
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      for (int i = changes.size() - 1; i >= 0; i--) {
        Change change = changes.get(i);
        if (change.length() != TRUNCATION) {
          long end = Math.min(change.offset() + change.length(), out.length());
          for (long at = change.offset(); at < end; at += SECTOR_BYTES - at % SECTOR_BYTES) {
            long sector = at / SECTOR_BYTES;
            if (i >= keptOfSector.computeIfAbsent(sector, any -> keep.applyAsInt(changes.size()))) {
              restore(out, change, at, Math.min(end, (sector + 1) * SECTOR_BYTES));
            }
          }
        } else if (i >= keptOfSize) {
          restore(out, change, change.offset(), change.oldSize());
        } else {
          // Undoing an earlier write could bring back bytes that this truncation removed.
          break;
        }
      }
      if (keptOfSize < changes.size()) {
        out.setLength(changes.get(keptOfSize).oldSize());
      }
    }
  }

  /** Beyond the file's old end there were no bytes, and such a sector reads as zeros. */
  private static void restore(RandomAccessFile out, Change change, long from, long to)
      throws IOException {
    if (from < to) {
      int start = (int) Math.min(from - change.offset(), change.oldBytes().length);
      out.seek(from);
      out.write(Arrays.copyOfRange(change.oldBytes(), start, start + (int) (to - from)));
    }
  }
}
