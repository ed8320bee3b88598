package io.spillway.store;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/**
 * A disk that holds some space in reserve, as a file of zeros, and frees it for writes that find
 * the volume full. The disk floor stops our own sends from filling the volume. The reserve keeps
 * acknowledgements, checkpoints and reclaim going when another program fills it.
 *
 * <p>The reserve grows in the background as the store is written to, so a small store has a small
 * one. The file is guarded by this object's monitor, which comes after every other lock.
 */
public final class DiskReserve implements Disk, AutoCloseable {
  private static final int BLOCK_BYTES = 4096;
  private static final int LEAST_BYTES = 1 << 20;
  private static final int PIECE_BYTES = 256 << 10;

  /** What a write may need beyond its own bytes: whole blocks, and the file system's records. */
  private static final int OVERHEAD_BYTES = 32 << 10;

  private static final long REFILL_MILLIS = 1000;

  private final Disk disk;
  private final Path directory;
  private final Path path;
  private final long fullBytes;
  private final AtomicLong writtenBytes = new AtomicLong();
  private final Scheduler.Worker refiller;
  private volatile long heldBytes;
  private volatile boolean inUse;
  private boolean nameSynced;

  /**
   * Adopts the directory's reserve file, if any. A full reserve lets reclaim copy a whole segment.
   *
   * @param floorBytes the free space below which sends stop, of which the reserve is a part
   */
  public DiskReserve(Platform platform, Path directory, long floorBytes, int segmentSize) {
    this.disk = platform.disk();
    this.directory = directory;
    this.path = directory.resolve("reserve");
    this.fullBytes = Math.min(floorBytes / 2, LEAST_BYTES + segmentSize + segmentSize / 4L);
    if (disk.exists(path)) {
      try (DiskFile file = disk.openToRead(path)) {
        writtenBytes.set(file.size());
        // A power cut may have left holes in the last piece.
        heldBytes = Math.max(0, file.size() - PIECE_BYTES);
      }
    }
    this.refiller = platform.scheduler().start("spillway-reserve", this::refill);
    refiller.wakeWithin(REFILL_MILLIS);
  }

  public long heldBytes() {
    return heldBytes;
  }

  /** Counts the reserve as usable, since any write may draw on it. */
  @Override
  public long usableBytes(Path within) {
    return disk.usableBytes(within) + heldBytes;
  }

  /**
   * Gives up part of the reserve after a failure, so that the caller can try again. Throws the
   * failure if the disk was not full or the reserve is used up.
   *
   * @param attempt counts from 0. Each attempt frees twice as much as the last. The first frees
   *     little, since whatever filled the volume may take the rest.
   */
  private void freeSpaceOrThrow(UncheckedIOException failure, long neededBytes, int attempt) {
    // Java reports a full disk only in a localized message, so the free space is checked instead.
    if (disk.usableBytes(directory) >= neededBytes + OVERHEAD_BYTES
        || !release((long) BLOCK_BYTES << attempt)) {
      throw failure;
    }
  }

  /** Runs an action that is safe to repeat, drawing on the reserve while the disk is full. */
  private void withReserve(Runnable action) {
    for (int attempt = 0; ; attempt++) {
      try {
        action.run();
        return;
      } catch (UncheckedIOException e) {
        freeSpaceOrThrow(e, 0, attempt);
      }
    }
  }

  /** Shrinks the reserve file, and returns false if it was empty already. */
  private synchronized boolean release(long bytes) {
    if (!disk.exists(path)) {
      return false;
    }
    try (DiskFile file = disk.open(path)) {
      long size = file.size();
      file.truncate(Math.max(0, size - bytes));
      heldBytes = Math.min(heldBytes, file.size());
      if (!inUse) {
        inUse = true;
        LoggerFactory.getLogger(DiskReserve.class)
            .warn(
                "The disk that holds {} is full, and its reserve is in use. Free some room.",
                directory);
      }
      return size > 0;
    }
  }

  private long wantedBytes() {
    return Math.min(fullBytes, LEAST_BYTES + writtenBytes.get());
  }

  private long refill() {
    long missing = wantedBytes() - heldBytes;
    if (missing <= 0) {
      return Scheduler.UNTIL_WOKEN;
    }
    try {
      return addPiece((int) Math.min(missing, PIECE_BYTES)) ? 0 : REFILL_MILLIS;
    } catch (UncheckedIOException e) {
      return REFILL_MILLIS; // Another writer took the space. No data depends on this file.
    }
  }

  private synchronized boolean addPiece(int most) {
    long usable = disk.usableBytes(directory);
    int piece = (int) Math.min(most, usable - OVERHEAD_BYTES);
    if (piece <= 0) {
      return false;
    }
    try (DiskFile file = disk.open(path)) {
      file.write(heldBytes, new byte[piece], 0, piece);
      file.sync();
    }
    if (!nameSynced) {
      disk.syncDirectory(directory);
      nameSynced = true;
    }
    heldBytes = heldBytes + piece;
    if (usable > 2 * fullBytes) {
      inUse = false;
    }
    return true;
  }

  @Override
  public DiskFile open(Path file) {
    for (int attempt = 0; ; attempt++) {
      try {
        return new ReservedFile(disk.open(file));
      } catch (UncheckedIOException e) {
        freeSpaceOrThrow(e, 0, attempt);
      }
    }
  }

  @Override
  public void createDirectories(Path created) {
    withReserve(() -> disk.createDirectories(created));
  }

  @Override
  public void rename(Path from, Path to) {
    withReserve(() -> disk.rename(from, to));
  }

  @Override
  public void delete(Path deleted) {
    disk.delete(deleted);
    if (inUse) {
      refiller.wake();
    }
  }

  @Override
  public DiskFile openToRead(Path file) {
    return disk.openToRead(file);
  }

  @Override
  public boolean exists(Path file) {
    return disk.exists(file);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return disk.mayOverwrite(file);
  }

  @Override
  public List<String> list(Path listed) {
    return disk.list(listed);
  }

  @Override
  public Listing openListing(Path listed) {
    return disk.openListing(listed);
  }

  @Override
  public Path createTemporaryDirectory() {
    return disk.createTemporaryDirectory();
  }

  @Override
  public void syncDirectory(Path synced) {
    disk.syncDirectory(synced);
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return disk.tryLock(file);
  }

  /** Leaves the file in place, so that the next start can get past a full disk too. */
  @Override
  public void close() {
    refiller.close();
  }

  private final class ReservedFile implements DiskFile {
    private final DiskFile file;

    ReservedFile(DiskFile file) {
      this.file = file;
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
      for (int attempt = 0; ; attempt++) {
        try {
          file.write(position, from, offset, length);
          break;
        } catch (UncheckedIOException e) {
          freeSpaceOrThrow(e, length, attempt);
        }
      }
      if (heldBytes < fullBytes) {
        writtenBytes.addAndGet(length);
        refiller.wakeWithin(REFILL_MILLIS);
      }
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
    public void truncate(long size) {
      file.truncate(size);
    }

    @Override
    public void sync() {
      file.sync();
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
