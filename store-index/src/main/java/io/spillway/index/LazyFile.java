package io.spillway.index;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A file that is opened at first use and created by the first write; until then it reads as zeros.
 * Safe for several threads: this object's monitor guards the handle, and is not held during I/O.
 */
final class LazyFile implements AutoCloseable {
  private final Disk disk;
  private final Path directory;
  private final Path path;
  private final boolean readOnly;
  private @Nullable DiskFile handle;
  private boolean closed;
  private volatile boolean directoryEntrySynced;

  LazyFile(Disk disk, Path directory, String name, boolean readOnly) {
    this.disk = disk;
    this.directory = directory;
    this.path = directory.resolve(name);
    this.readOnly = readOnly;
  }

  Path path() {
    return path;
  }

  synchronized boolean exists() {
    return handle != null || disk.exists(path);
  }

  long size() {
    return exists() ? handle().size() : 0;
  }

  /** Returns {@code length} bytes, with zeros for those that the file does not have. */
  byte[] read(long position, int length) {
    byte[] bytes = new byte[length];
    if (exists()) {
      DiskFile file = handle();
      try {
        file.read(position, bytes, 0, length);
      } catch (UncheckedIOException e) {
        // The reader may be halfway through a change, and a bad sector heals only by a rebuild.
        throw new IndexDamagedException(path, position / Page.BYTES, "it cannot be read", e);
      }
    }
    return bytes;
  }

  void write(long position, byte[] from, int offset, int length) {
    handle().write(position, from, offset, length);
  }

  /** Writes what has been put in a buffer, empties it, and returns the number of bytes. */
  int drain(ByteBuffer buffer, long position) {
    int length = buffer.position();
    if (length > 0) {
      write(position, buffer.array(), buffer.arrayOffset(), length);
    }
    buffer.clear();
    return length;
  }

  void truncate(long size) {
    handle().truncate(size);
  }

  void sync() {
    handle().sync();
  }

  /** Makes sure that the file exists, though a power cut may undo that. */
  void create() {
    handle();
  }

  /** Makes sure that the file exists, and will after a power cut. */
  void syncDirectoryEntry() {
    if (!directoryEntrySynced) {
      handle();
      disk.syncDirectory(directory);
      directoryEntrySynced = true;
    }
  }

  void delete() {
    release();
    if (exists()) {
      disk.delete(path);
    }
  }

  /** Lets go of the file, so that it can be renamed or replaced. The next use opens it again. */
  synchronized void release() {
    DiskFile open = handle;
    handle = null;
    directoryEntrySynced = false;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    release();
  }

  private synchronized DiskFile handle() {
    if (closed) {
      throw new IllegalStateException("The index file " + path + " is closed.");
    }
    if (handle == null) {
      if (!disk.exists(directory)) {
        disk.createDirectories(directory);
      }
      handle = readOnly ? disk.openToRead(path) : disk.open(path);
    }
    return handle;
  }
}
