package io.spillway.platform;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A real file. One interrupt would close a {@code FileChannel} for every thread, so bytes move
 * through a {@link RandomAccessFile}, and the sync is an asynchronous channel's {@code force}: an
 * fdatasync that ignores interrupts. The file pointer is guarded by this object's monitor.
 */
final class LocalFile implements DiskFile {
  /** The JDK copies each transfer through native memory of the same size. */
  private static final int SLICE_BYTES = 256 << 10;

  private static final long UNKNOWN = -1;

  private final Path path;
  private final RandomAccessFile file;
  private final @Nullable AsynchronousFileChannel syncChannel;
  private long pointer;

  LocalFile(Path path, String mode) throws IOException {
    this.path = path;
    // The channel comes first, since only it can create a file with permissions.
    this.syncChannel = mode.equals("r") ? null : createOrOpen(path);
    try {
      this.file = new RandomAccessFile(path.toFile(), mode);
    } catch (IOException e) {
      if (syncChannel != null) {
        syncChannel.close();
      }
      throw e;
    }
  }

  /** Opens a file to write. If it is missing, it is created for its owner only. */
  static AsynchronousFileChannel createOrOpen(Path path) throws IOException {
    return AsynchronousFileChannel.open(
        path,
        Set.of(StandardOpenOption.CREATE, StandardOpenOption.WRITE),
        /* executor= */ null,
        LocalDisk.permissions(path, "rw-------"));
  }

  @Override
  public synchronized int read(long position, byte[] into, int offset, int length) {
    try {
      seek(position);
      int done = 0;
      while (done < length) {
        int count = file.read(into, offset + done, Math.min(length - done, SLICE_BYTES));
        if (count < 0) {
          break;
        }
        done += count;
      }
      pointer = position + done;
      return done;
    } catch (IOException e) {
      throw LocalDisk.failure("read", path, e);
    }
  }

  @Override
  public synchronized void write(long position, byte[] from, int offset, int length) {
    try {
      seek(position);
      for (int done = 0; done < length; done += SLICE_BYTES) {
        file.write(from, offset + done, Math.min(length - done, SLICE_BYTES));
      }
      pointer = position + length;
    } catch (IOException e) {
      throw LocalDisk.failure("write", path, e);
    }
  }

  /** Seeks only if needed. The pointer then counts as unknown until the transfer succeeds. */
  private void seek(long position) throws IOException {
    boolean there = pointer == position;
    pointer = UNKNOWN;
    if (!there) {
      file.seek(position);
    }
  }

  @Override
  public synchronized long size() {
    try {
      return file.length();
    } catch (IOException e) {
      throw LocalDisk.failure("measure", path, e);
    }
  }

  @Override
  public synchronized void truncate(long size) {
    try {
      pointer = UNKNOWN;
      file.setLength(size);
    } catch (IOException e) {
      throw LocalDisk.failure("truncate", path, e);
    }
  }

  @Override
  public void sync() {
    try {
      requireNonNull(syncChannel, "the file is open only to read").force(false);
    } catch (IOException e) {
      throw LocalDisk.failure("sync", path, e);
    }
  }

  @Override
  public void close() {
    try (file) {
      if (syncChannel != null) {
        syncChannel.close();
      }
    } catch (IOException e) {
      throw LocalDisk.failure("close", path, e);
    }
  }
}
