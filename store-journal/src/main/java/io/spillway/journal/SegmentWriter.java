package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to the last segment, syncs it, and rolls on to the next. Writes are guarded by its
 * monitor, and syncs by {@code syncLock}, which comes after it. So a write waits for a sync only to
 * roll.
 *
 * <p>A failed write, to a full disk say, is tried again by the next flush: we still have its bytes.
 * A failed sync is final. The kernel may have dropped the dirty pages, so a second one could
 * succeed without having saved anything.
 */
final class SegmentWriter implements AutoCloseable {
  private static final int REWRITE_BYTES = 256 << 10;

  private final Disk disk;
  private final Path directory;
  private final SegmentFiles files;
  private final SpareFiles spares;
  private final Frames frames;
  private final AppendBuffer buffer;
  private final boolean durable;
  private final Deque<Batch> drained = new ArrayDeque<>();
  private final Object syncLock = new Object();
  private DiskFile file; // Replaced under both locks.
  private int fileSegment;
  private volatile boolean stalled;
  private volatile long preparedEnd;
  private volatile long written;
  private volatile long synced;
  private volatile int oldestSegment;
  private volatile int version = SegmentHeader.VERSION;
  private volatile @Nullable Runnable writeBarrier;
  private volatile @Nullable RuntimeException failure;

  SegmentWriter(
      Disk disk,
      Journal.Options options,
      SegmentFiles files,
      SpareFiles spares,
      Frames frames,
      AppendBuffer buffer,
      JournalTail tail) {
    this.disk = disk;
    this.directory = options.directory();
    this.files = files;
    this.spares = spares;
    this.frames = frames;
    this.buffer = buffer;
    this.durable = options.durable();
    this.oldestSegment = tail.oldestSegment();
    this.written = tail.end();
    this.synced = tail.end();
    this.preparedEnd = tail.end();
    this.fileSegment = Position.segment(tail.end());
    this.file = disk.open(files.path(fileSegment));
    try {
      // Whatever lies beyond the end must be gone before new records could line up with it.
      file.truncate(Position.offset(tail.end()));
      if (durable) {
        rewrite(Position.offset(tail.synced()), Position.offset(tail.end()));
        file.sync();
      }
    } catch (UncheckedIOException e) {
      file.close();
      throw e;
    }
  }

  long written() {
    return written;
  }

  long synced() {
    return synced;
  }

  /** Tells whether writes are making the file longer, so that each sync has to allocate. */
  boolean isGrowing() {
    return written > preparedEnd;
  }

  int oldestSegment() {
    return oldestSegment;
  }

  /** Sets the oldest segment that later batch headers record. */
  void setOldestSegment(int segment) {
    oldestSegment = segment;
  }

  int version() {
    return version;
  }

  /** Sets the format version of the segments that are begun from now on. */
  void setVersion(int version) {
    this.version = version;
  }

  boolean hasWriteBarrier() {
    return writeBarrier != null;
  }

  void setWriteBarrier(Runnable barrier) {
    writeBarrier = barrier;
  }

  /** Tells whether the last write failed, so that batches are waiting for it to be tried again. */
  boolean isStalled() {
    return stalled;
  }

  @Nullable RuntimeException failure() {
    return failure;
  }

  void throwIfStopped() {
    RuntimeException cause = failure;
    if (cause != null) {
      throw new UncheckedIOException(
          "The journal takes no more writes after this failure: " + cause.getMessage(),
          new IOException(cause));
    }
  }

  /** Writes all that has been appended, without a sync. */
  void flush() {
    writeAll(true);
  }

  /** Writes and syncs all that has been appended. */
  void flushAndSync() {
    writeAll(true);
    syncWritten();
    buffer.requireHeader();
  }

  /** Makes sure that the log is written up to a position. A run of these shares a batch header. */
  void writeUpTo(long position) {
    if (written < position) {
      synchronized (this) {
        if (written < position) {
          writeAll(false);
        }
      }
    }
  }

  void awaitSyncUnderWay() {
    synchronized (syncLock) {
      throwIfStopped();
    }
  }

  private synchronized void writeAll(boolean headerNext) {
    throwIfStopped();
    boolean done = false;
    try {
      // While the disk refuses these, later records stay in the buffer, which counts them.
      writeDrained();
      buffer.drainTo(drained, headerNext);
      awaitWriteBarrier();
      writeDrained();
      done = true;
    } finally {
      stalled = !done;
    }
  }

  private void awaitWriteBarrier() {
    Runnable barrier = writeBarrier;
    if (barrier != null && !drained.isEmpty()) {
      try {
        barrier.run();
      } catch (RuntimeException e) {
        throw stop(e); // Or the next flush would write these batches.
      }
    }
  }

  private void writeDrained() {
    while (!drained.isEmpty()) {
      write(drained.element());
      buffer.recycle(drained.remove());
    }
  }

  private void write(Batch batch) {
    int segment = Position.segment(batch.start());
    if (segment != fileSegment) {
      rollTo(segment);
    }
    if (batch.hasHeader()) {
      frames.putBatchHeader(batch.bytes(), batch.start(), synced, oldestSegment);
    }
    batch.writeTo(file);
    written = batch.end();
  }

  private void syncWritten() {
    synchronized (syncLock) {
      throwIfStopped();
      long target = written; // What is written during the sync may miss it.
      if (synced < target) {
        try {
          file.sync();
        } catch (RuntimeException e) {
          throw stop(e);
        }
        synced = target;
      }
    }
  }

  /** Records a failed sync, after which the journal takes no more writes. */
  private RuntimeException stop(RuntimeException syncFailure) {
    failure = syncFailure;
    return syncFailure;
  }

  /** Starts a new segment. Unless a sync fails, this can be retried: the file has no record yet. */
  private void rollTo(int segment) {
    if (durable) {
      syncWritten();
    }
    var header = new SegmentHeader(version, frames.storeId(), segment, written, oldestSegment);
    Path spare = spares.take();
    try {
      begin(disk, spare, files.path(segment), header, durable);
    } catch (UncheckedIOException e) {
      disk.delete(spare);
      throw e;
    }
    if (durable) {
      try {
        disk.syncDirectory(directory);
      } catch (RuntimeException e) {
        throw stop(e);
      }
    }
    DiskFile previous = file;
    synchronized (syncLock) {
      file = disk.open(files.path(segment));
    }
    fileSegment = segment;
    previous.close();
    preparedEnd = Position.of(segment, file.size());
  }

  /** Turns a spare file into a segment, which therefore never exists without its header. */
  static void begin(Disk disk, Path spare, Path segment, SegmentHeader header, boolean sync) {
    try (DiskFile next = disk.open(spare)) {
      header.writeTo(next);
      if (sync) {
        next.sync();
      }
    }
    disk.rename(spare, segment);
  }

  /**
   * Writes the same bytes again. If the previous process's sync failed, they may exist only in the
   * page cache, marked clean, and no later sync would save them.
   */
  private void rewrite(long from, long to) {
    byte[] piece = new byte[(int) Math.min(to - from, REWRITE_BYTES)];
    for (long at = from; at < to; at += piece.length) {
      file.write(at, piece, 0, file.read(at, piece, 0, piece.length));
    }
  }

  /** Truncates the unused end of the last file, which takes space and slows the next start. */
  synchronized void trim() {
    if (!stalled && !isGrowing()) {
      file.truncate(Position.offset(written));
      preparedEnd = written;
    }
  }

  @Override
  public synchronized void close() {
    synchronized (syncLock) {
      if (failure == null) {
        failure = new IllegalStateException("it was closed");
      }
      file.close();
    }
  }
}
