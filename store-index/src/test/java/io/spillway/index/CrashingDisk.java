package io.spillway.index;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;

/**
 * One directory in memory, for one thread. A power cut keeps a random subset of the unsynced
 * sectors, truncations and directory changes.
 */
final class CrashingDisk implements Disk {
  private static final int SECTOR_BYTES = 512;

  private final Random random;
  private Map<Path, MemoryFile> files = new HashMap<>();
  private Map<Path, MemoryFile> syncedFiles = new HashMap<>();
  private final List<Consumer<Map<Path, MemoryFile>>> unsyncedNames = new ArrayList<>();
  private long stepsLeft = Long.MAX_VALUE;
  private boolean readsFail;
  private int reads;

  CrashingDisk(long seed) {
    this.random = new Random(seed);
  }

  /** Lets some more writes, syncs and directory changes through, and fails all that follow. */
  void failAfter(int steps) {
    stepsLeft = steps;
  }

  void failReads() {
    readsFail = true;
  }

  /** Works again, with nothing lost: the process was killed, or room came free. */
  void heal() {
    stepsLeft = Long.MAX_VALUE;
    readsFail = false;
  }

  void cutPower() {
    heal();
    for (Consumer<Map<Path, MemoryFile>> change : unsyncedNames) {
      if (random.nextBoolean()) {
        change.accept(syncedFiles);
      }
    }
    unsyncedNames.clear();
    files = new HashMap<>(syncedFiles);
    files.keySet().stream().sorted().forEach(name -> files.get(name).cutPower());
  }

  int reads() {
    return reads;
  }

  private void step() {
    if (stepsLeft-- <= 0) {
      throw failure();
    }
  }

  private static UncheckedIOException failure() {
    return new UncheckedIOException(new IOException("The simulated disk failed."));
  }

  private void changeNames(Consumer<Map<Path, MemoryFile>> change) {
    step();
    change.accept(files);
    unsyncedNames.add(change);
  }

  @Override
  public DiskFile open(Path file) {
    if (!files.containsKey(file)) {
      var created = new MemoryFile();
      changeNames(names -> names.put(file, created));
    }
    return files.get(file);
  }

  @Override
  public DiskFile openToRead(Path file) {
    return files.get(file);
  }

  @Override
  public boolean exists(Path path) {
    return files.containsKey(path);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return true;
  }

  @Override
  public List<String> list(Path directory) {
    return files.keySet().stream().map(file -> file.getFileName().toString()).sorted().toList();
  }

  @Override
  public void createDirectories(Path directory) {}

  @Override
  public void delete(Path path) {
    changeNames(names -> names.remove(path));
  }

  @Override
  public void rename(Path from, Path to) {
    MemoryFile file = files.get(from);
    changeNames(
        names -> {
          names.remove(from);
          names.put(to, file);
        });
  }

  @Override
  public void syncDirectory(Path directory) {
    step();
    syncedFiles = new HashMap<>(files);
    unsyncedNames.clear();
  }

  @Override
  public Path createTemporaryDirectory() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long usableBytes(Path directory) {
    throw new UnsupportedOperationException();
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    throw new UnsupportedOperationException();
  }

  /** A file's bytes as sectors that are replaced, never changed, so that a copy is cheap. */
  private static final class Contents {
    private final Map<Long, byte[]> sectors = new HashMap<>();
    private long size;

    byte[] sector(long number) {
      return sectors.getOrDefault(number, new byte[SECTOR_BYTES]);
    }

    void put(long number, byte[] sector, long end) {
      sectors.put(number, sector);
      size = Math.max(size, end);
    }

    void truncate(long newSize) {
      sectors.keySet().removeIf(number -> number * SECTOR_BYTES >= newSize);
      size = Math.min(size, newSize);
    }

    Contents copy() {
      var copy = new Contents();
      copy.sectors.putAll(sectors);
      copy.size = size;
      return copy;
    }
  }

  private final class MemoryFile implements DiskFile {
    private Contents live = new Contents();
    private final Contents synced = new Contents();
    private final List<Consumer<Contents>> unsynced = new ArrayList<>();

    void cutPower() {
      // Even odds alone would almost never give a whole write, or one that lacks a single sector.
      double odds = new double[] {0, 0.5, 0.98, 1}[random.nextInt(4)];
      unsynced.removeIf(change -> random.nextDouble() >= odds);
      settle();
      live = synced.copy();
    }

    private void settle() {
      unsynced.forEach(change -> change.accept(synced));
      unsynced.clear();
    }

    private void change(Consumer<Contents> change) {
      change.accept(live);
      unsynced.add(change);
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) {
      if (readsFail) {
        throw failure();
      }
      reads++;
      int available = (int) Math.max(0, Math.min(length, live.size - position));
      for (int done = 0; done < available; ) {
        int within = (int) ((position + done) % SECTOR_BYTES);
        int part = Math.min(SECTOR_BYTES - within, available - done);
        byte[] sector = live.sector((position + done) / SECTOR_BYTES);
        System.arraycopy(sector, within, into, offset + done, part);
        done += part;
      }
      return available;
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
      int written = stepsLeft == 0 ? random.nextInt(length) : stepsLeft < 0 ? 0 : length;
      for (int done = 0; done < written; ) {
        long number = (position + done) / SECTOR_BYTES;
        int within = (int) ((position + done) % SECTOR_BYTES);
        int part = Math.min(SECTOR_BYTES - within, written - done);
        byte[] sector = Arrays.copyOf(live.sector(number), SECTOR_BYTES);
        System.arraycopy(from, offset + done, sector, within, part);
        done += part;
        long end = position + done;
        change(contents -> contents.put(number, sector, end));
      }
      step();
    }

    @Override
    public long size() {
      return live.size;
    }

    @Override
    public void truncate(long size) {
      step();
      change(contents -> contents.truncate(size));
    }

    @Override
    public void sync() {
      step();
      settle();
    }

    @Override
    public void close() {}
  }
}
