package io.spillway.broker.storage;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A disk on which the calls for one I/O manager's directory go through its {@link StallGuard}. */
final class GuardedDisk implements Disk {
  private final Path directory;
  private final Disk volume;
  private final StallGuard guard;
  private final boolean bounded;
  private final Disk others;
  private volatile long lastUsableBytes;

  /**
   * Makes a disk of two.
   *
   * @param volume the disk for that directory
   * @param bounded whether a call gives up when the volume stalls, or is only watched
   * @param others the disk for any other path
   */
  GuardedDisk(Path directory, Disk volume, StallGuard guard, boolean bounded, Disk others) {
    this.directory = directory;
    this.volume = volume;
    this.guard = guard;
    this.bounded = bounded;
    this.others = others;
  }

  @Override
  public DiskFile open(Path file) {
    return isOwn(file) ? guardedFile(() -> volume.open(file)) : others.open(file);
  }

  @Override
  public DiskFile openToRead(Path file) {
    return isOwn(file) ? guardedFile(() -> volume.openToRead(file)) : others.openToRead(file);
  }

  @Override
  public boolean exists(Path path) {
    return isOwn(path) ? call(() -> volume.exists(path)) : others.exists(path);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return isOwn(file) ? call(() -> volume.mayOverwrite(file)) : others.mayOverwrite(file);
  }

  @Override
  public List<String> list(Path folder) {
    return isOwn(folder) ? call(() -> volume.list(folder)) : others.list(folder);
  }

  @Override
  public Listing openListing(Path folder) {
    return isOwn(folder)
        ? call(() -> volume.openListing(folder), false, Listing::close)
        : others.openListing(folder);
  }

  @Override
  public void createDirectories(Path folder) {
    run(folder, false, disk -> disk.createDirectories(folder));
  }

  @Override
  public Path createTemporaryDirectory() {
    return others.createTemporaryDirectory();
  }

  @Override
  public void delete(Path path) {
    run(path, false, disk -> disk.delete(path));
  }

  @Override
  public void rename(Path from, Path to) {
    run(from, false, disk -> disk.rename(from, to));
  }

  @Override
  public void syncDirectory(Path folder) {
    run(folder, true, disk -> disk.syncDirectory(folder));
  }

  @Override
  public long usableBytes(Path folder) {
    if (!isOwn(folder)) {
      return others.usableBytes(folder);
    }
    try {
      lastUsableBytes = call(() -> volume.usableBytes(folder));
    } catch (VolumeStalledException e) {
      // Those who ask expect no failure, and the floor knows of the stall.
    }
    return lastUsableBytes;
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return isOwn(file)
        ? call(() -> volume.tryLock(file), false, late -> late.ifPresent(Lock::close))
            .map(lock -> () -> release(lock::close))
        : others.tryLock(file);
  }

  private boolean isOwn(Path path) {
    return path.startsWith(directory);
  }

  private DiskFile guardedFile(Supplier<DiskFile> open) {
    return new GuardedFile(call(open, false, DiskFile::close));
  }

  private void run(Path path, boolean sync, Consumer<Disk> action) {
    if (isOwn(path)) {
      run(sync, () -> action.accept(volume));
    } else {
      action.accept(others);
    }
  }

  private void run(boolean sync, Runnable action) {
    call(
        () -> {
          action.run();
          return true;
        },
        sync,
        late -> {});
  }

  private <T> T call(Supplier<T> call) {
    return call(call, false, late -> {});
  }

  private <T extends @Nullable Object> T call(Supplier<T> call, boolean sync, Consumer<T> discard) {
    return bounded ? guard.bounded(call, sync, discard) : guard.watched(call);
  }

  private void release(Runnable close) {
    if (bounded) {
      guard.release(close);
    } else {
      run(false, close);
    }
  }

  private final class GuardedFile implements DiskFile {
    private final DiskFile file;

    GuardedFile(DiskFile file) {
      this.file = file;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) {
      if (!bounded) {
        return call(() -> file.read(position, into, offset, length));
      }
      // A read that comes too late must not change an array that has another use by then.
      byte[] own = new byte[length];
      int count = call(() -> file.read(position, own, 0, length));
      System.arraycopy(own, 0, into, offset, Math.max(0, count));
      return count;
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
      run(false, () -> file.write(position, from, offset, length));
    }

    @Override
    public long size() {
      return call(file::size);
    }

    @Override
    public void truncate(long size) {
      run(false, () -> file.truncate(size));
    }

    @Override
    public void sync() {
      run(true, file::sync);
    }

    @Override
    public void close() {
      release(file::close);
    }
  }
}
