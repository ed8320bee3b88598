package io.spillway.server.soak;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Real files that may take only so many bytes, as on a volume of their own. The broker is its only
 * user, so running out is a fault. Its monitor guards the sizes.
 */
final class SmallVolume implements Disk {
  static final long CAPACITY = 640L << 20;

  private final Disk disk;
  private final Map<Path, AtomicLong> sizes = new HashMap<>();

  SmallVolume(Disk disk, Path root) throws IOException {
    this.disk = disk;
    try (Stream<Path> files = Files.walk(root)) {
      files
          .filter(Files::isRegularFile)
          .forEach(file -> sizes.put(file, new AtomicLong(file.toFile().length())));
    }
  }

  synchronized long usedBytes() {
    return sizes.values().stream().mapToLong(AtomicLong::get).sum();
  }

  @Override
  public long usableBytes(Path directory) {
    return CAPACITY - usedBytes();
  }

  private synchronized void grow(AtomicLong size, long to) {
    if (to - size.get() > CAPACITY - usedBytes()) {
      var full = new UncheckedIOException(new IOException("No space left on device"));
      Event.Fault.of(full).report();
      throw full;
    }
    size.accumulateAndGet(to, Math::max);
  }

  @Override
  public synchronized DiskFile open(Path path) {
    DiskFile file = disk.open(path);
    AtomicLong size = sizes.computeIfAbsent(path, created -> new AtomicLong());
    return new DiskFile() {
      @Override
      public void write(long position, byte[] from, int offset, int length) {
        if (position + length > size.get()) {
          grow(size, position + length);
        }
        file.write(position, from, offset, length);
      }

      @Override
      public void truncate(long to) {
        file.truncate(to);
        size.set(to);
      }

      @Override
      public int read(long position, byte[] into, int offset, int length) {
        return file.read(position, into, offset, length);
      }

      @Override
      public long size() {
        return file.size();
      }

      @Override
      public void sync() {
        file.sync();
      }

      @Override
      public void close() {
        file.close();
      }
    };
  }

  @Override
  public synchronized void delete(Path path) {
    disk.delete(path);
    sizes.remove(path);
  }

  @Override
  public synchronized void rename(Path from, Path to) {
    disk.rename(from, to);
    for (Path moved : sizes.keySet().stream().filter(file -> file.startsWith(from)).toList()) {
      sizes.put(to.resolve(from.relativize(moved)), sizes.remove(moved));
    }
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
    return disk.createTemporaryDirectory();
  }

  @Override
  public void syncDirectory(Path directory) {
    disk.syncDirectory(directory);
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return disk.tryLock(file);
  }
}
