package io.spillway.behaviour;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;

/**
 * Real files, whose free space a test sets. Syncs are counted, and skipped: no power fails here.
 */
final class ProbedDisk implements Disk {
  private final Disk disk = Platform.system().disk();
  private final AtomicLong syncs = new AtomicLong();
  private volatile long usableBytes = 1L << 40;
  private final AtomicBoolean failing = new AtomicBoolean();
  private volatile Path temporaryDirectory;

  long syncs() {
    return syncs.get();
  }

  /** Sets the room on the volume, of which the broker's reserve takes a part. */
  void setUsableBytes(long bytes) {
    usableBytes = bytes;
  }

  void failSyncs() {
    failing.set(true);
  }

  Path lastTemporaryDirectory() {
    return temporaryDirectory;
  }

  @Override
  public DiskFile open(Path file) {
    return new ProbedFile(disk.open(file), syncs, failing);
  }

  @Override
  public DiskFile openToRead(Path file) {
    return disk.openToRead(file);
  }

  @Override
  public boolean exists(Path path) {
    return disk.exists(path);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return disk.mayOverwrite(file);
  }

  @Override
  public List<String> list(Path directory) {
    return disk.list(directory);
  }

  @Override
  public void createDirectories(Path directory) {
    disk.createDirectories(directory);
  }

  @Override
  public Path createTemporaryDirectory() {
    temporaryDirectory = disk.createTemporaryDirectory();
    return temporaryDirectory;
  }

  @Override
  public void delete(Path path) {
    disk.delete(path);
  }

  @Override
  public void rename(Path from, Path to) {
    disk.rename(from, to);
  }

  @Override
  public void syncDirectory(Path directory) {
    syncs.incrementAndGet();
  }

  @Override
  public long usableBytes(Path directory) {
    return usableBytes - directory.resolve("reserve").toFile().length();
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return disk.tryLock(file);
  }

  private record ProbedFile(DiskFile file, AtomicLong syncs, AtomicBoolean failing)
      implements DiskFile {
    @Override
    public int read(long position, byte[] into, int offset, int length) {
      return file.read(position, into, offset, length);
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
      file.write(position, from, offset, length);
    }

    @Override
    public long size() {
      return file.size();
    }

    @Override
    public void truncate(long size) {
      file.truncate(size);
    }

    @Override
    public void sync() {
      if (failing.get()) {
        throw new UncheckedIOException("Input/output error", new IOException());
      }
      syncs.incrementAndGet();
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
