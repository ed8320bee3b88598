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
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/**
 * A disk that holds some room back, as a file of zeros, and gives it up to writes that find the
 * volume full. The floor keeps our own sends from filling the volume; this keeps acknowledgements,
 * checkpoints and reclaim going when another program does.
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
  private volatile boolean drawnOn;
  private boolean nameSynced;

  /**
   * Takes up any reserve that is in a directory. A full one lets reclaim copy a whole segment.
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

  /** Returns how much room it is holding back. */
  public long heldBytes() {
    return heldBytes;
  }

  /** Counts the reserve as usable, since any write may draw on it. */
  @Override
  public long usableBytes(Path within) {
    return disk.usableBytes(within) + heldBytes;
  }

  /** Does something that can safely be done twice, drawing on the reserve if it finds no room. */
  private <T> T withRoom(long bytes, Supplier<T> action) {
    // Whatever filled the volume may take what we do not use, so it is given up a little at a time.
    for (long step = BLOCK_BYTES; ; step *= 2) {
      try {
        return action.get();
      } catch (UncheckedIOException e) {
        // Java tells a full disk from other failures only in the words of the local language.
        if (disk.usableBytes(directory) >= bytes + OVERHEAD_BYTES || !release(step)) {
          throw e;
        }
      }
    }
  }

  private void runWithRoom(long bytes, Runnable action) {
    withRoom(
        bytes,
        () -> {
          action.run();
          return bytes;
        });
  }

  /** Tells whether there was anything left to give up. */
  private synchronized boolean release(long bytes) {
    if (!disk.exists(path)) {
      return false;
    }
    try (DiskFile file = disk.open(path)) {
      long size = file.size();
      file.truncate(Math.max(0, size - bytes));
      heldBytes = Math.min(heldBytes, file.size());
      if (!drawnOn) {
        drawnOn = true;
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
      return REFILL_MILLIS; // Somebody else got the room first. No data depends on this file.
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
      drawnOn = false;
    }
    return true;
  }

  @Override
  public DiskFile open(Path file) {
    return new ReservedFile(withRoom(0, () -> disk.open(file)));
  }

  @Override
  public void createDirectories(Path created) {
    runWithRoom(0, () -> disk.createDirectories(created));
  }

  @Override
  public void rename(Path from, Path to) {
    runWithRoom(0, () -> disk.rename(from, to));
  }

  @Override
  public void delete(Path deleted) {
    disk.delete(deleted);
    if (drawnOn) {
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
  public List<String> list(Path listed) {
    return disk.list(listed);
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
      runWithRoom(length, () -> file.write(position, from, offset, length));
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
