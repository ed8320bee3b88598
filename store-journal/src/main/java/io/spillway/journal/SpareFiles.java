package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Files that wait to become segments: discarded ones, or new ones filled with real zeros. A sync
 * within such a file need not allocate blocks, which makes it much faster.
 *
 * <p>The ready files are guarded by this object's monitor; the one being filled belongs to the
 * worker that calls {@link #fillSome}.
 */
final class SpareFiles {
  private static final String SUFFIX = ".spare";
  private static final int MAX_READY = 2;

  /** Zeros are synced in pieces, so that the journal's own syncs never queue behind many. */
  private static final int PIECE_BYTES = 1 << 20;

  private final Disk disk;
  private final Path directory;
  private final int segmentSize;
  private final Deque<Path> ready = new ArrayDeque<>();
  private long nextNumber;
  private @Nullable Path filling;
  private int filledBytes;

  SpareFiles(Disk disk, Path directory, int segmentSize) {
    this.disk = disk;
    this.directory = directory;
    this.segmentSize = segmentSize;
  }

  /** Returns a ready file if there is one, and otherwise a name for a new one. */
  synchronized Path take() {
    Path file = ready.poll();
    return file != null ? file : newName();
  }

  synchronized boolean hasReady() {
    return !ready.isEmpty();
  }

  /** Keeps a discarded segment for reuse if one is wanted, and deletes it if not. */
  void recycle(Path segment) {
    long size;
    try (DiskFile file = disk.openToRead(segment)) {
      size = file.size();
    }
    boolean reusable = size > segmentSize / 2 && size <= segmentSize && disk.mayOverwrite(segment);
    Path spare = reusable ? nameIfWanted() : null;
    if (spare == null) {
      disk.deleteInPieces(segment);
    } else {
      disk.rename(segment, spare);
      // Its old name must be gone for good before anything is written to it.
      disk.syncDirectory(directory);
      add(spare);
    }
  }

  /** Writes one more piece of a new file, and tells whether there is more to write. */
  boolean fillSome() {
    if (hasReady() || disk.usableBytes(directory) < 2L * segmentSize) {
      return false;
    }
    if (filling == null) {
      filling = newName();
      filledBytes = 0;
    }
    int piece = Math.min(PIECE_BYTES, segmentSize - filledBytes);
    try (DiskFile file = disk.open(filling)) {
      file.write(filledBytes, new byte[piece], 0, piece);
      file.sync();
    }
    filledBytes += piece;
    if (filledBytes < segmentSize) {
      return true;
    }
    add(filling);
    filling = null;
    return false;
  }

  /** Deletes the files that are ready. */
  synchronized void deleteReady() {
    while (!ready.isEmpty()) {
      disk.delete(ready.remove());
    }
  }

  /** Deletes every spare file in the directory, whoever left it. */
  synchronized void deleteAll() {
    ready.clear();
    for (String name : disk.list(directory)) {
      if (name.endsWith(SUFFIX)) {
        disk.delete(directory.resolve(name));
      }
    }
  }

  private synchronized void add(Path file) {
    ready.add(file);
  }

  private synchronized @Nullable Path nameIfWanted() {
    return ready.size() < MAX_READY ? newName() : null;
  }

  private synchronized Path newName() {
    return directory.resolve(nextNumber++ + SUFFIX);
  }
}
