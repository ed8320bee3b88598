package io.spillway.journal;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to the last segment, syncs it, and rolls on to the next. Guarded by its monitor.
 *
 * <p>The first failure is final. After a failed sync the kernel may have dropped the dirty pages,
 * so a second one could succeed without having saved anything.
 */
final class SegmentWriter implements AutoCloseable {
  private final Disk disk;
  private final Path directory;
  private final SegmentFiles files;
  private final SpareFiles spares;
  private final Frames frames;
  private final AppendBuffer buffer;
  private final boolean durable;
  private DiskFile file;
  private volatile long preparedEnd;
  private volatile long written;
  private volatile long synced;
  private volatile int oldestSegment;
  private volatile @Nullable RuntimeException failure;

  SegmentWriter(
      Disk disk,
      Journal.Options options,
      SegmentFiles files,
      SpareFiles spares,
      Frames frames,
      AppendBuffer buffer,
      Tail tail) {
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
    this.file = disk.open(files.path(Position.segment(tail.end())));
    try {
      // Whatever lies beyond the end must be gone before new records could line up with it.
      file.truncate(Position.offset(tail.end()));
      syncIfDurable(file);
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

  /** Sets what the following batch headers say about where the log starts. */
  void startAt(int segment) {
    oldestSegment = segment;
  }

  void throwIfFailed() {
    RuntimeException cause = failure;
    if (cause != null) {
      throw new UncheckedIOException(
          "The journal takes no more writes after this failure: " + cause.getMessage(),
          new IOException(cause));
    }
  }

  /** Writes all that has been appended, and syncs it if asked to. */
  synchronized void flush(boolean sync) {
    throwIfFailed();
    try {
      for (Batch batch : buffer.drain()) {
        write(batch);
        buffer.recycle(batch);
      }
      if (sync && synced < written) {
        file.sync();
        synced = written;
      }
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  private void write(Batch batch) {
    int segment = Position.segment(batch.start());
    if (segment != Position.segment(written)) {
      rollTo(segment);
    }
    frames.putBatchHeader(batch.bytes(), batch.start(), synced, oldestSegment);
    file.write(Position.offset(batch.start()), batch.bytes().array(), 0, batch.bytes().position());
    written = batch.end();
  }

  private void rollTo(int segment) {
    if (durable && synced < written) {
      file.sync();
      synced = written;
    }
    file.close();
    var header = new SegmentHeader(frames.storeId(), segment, written, oldestSegment);
    begin(disk, spares.take(), files.path(segment), header, durable);
    if (durable) {
      disk.syncDirectory(directory);
    }
    file = disk.open(files.path(segment));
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

  private void syncIfDurable(DiskFile target) {
    if (durable) {
      target.sync();
    }
  }

  /** Drops the unused end of the last file, which the next start then need not search. */
  synchronized void trim() {
    file.truncate(Position.offset(written));
  }

  @Override
  public synchronized void close() {
    if (failure == null) {
      failure = new IllegalStateException("it was closed");
    }
    file.close();
  }
}
