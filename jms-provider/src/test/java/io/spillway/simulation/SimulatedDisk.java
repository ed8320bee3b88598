package io.spillway.simulation;

import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.simulation.Interference.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;

/**
 * A volume in memory that keeps no more promises than {@link Disk} makes. Files come and go as the
 * cache and the platter would have it; directories themselves come and go at once. For one thread.
 */
final class SimulatedDisk implements Disk {
  /** The chances that an unsynced change survives a power cut, of which each cut picks one. */
  private static final double[] ODDS = {0, 0.1, 0.5, 0.9, 0.99, 1};

  private final SplittableRandom random;
  private final Map<Path, Directory> directories = new LinkedHashMap<>();
  private final Set<Path> locks = new HashSet<>();
  private Interference interference = Interference.NONE;
  private long capacityBytes = 1L << 40;
  private long foreignBytes;
  private boolean crashed;

  SimulatedDisk(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns a roomy volume that holds, durably, what this one shows its readers. */
  SimulatedDisk copy() {
    var copy = new SimulatedDisk(0);
    directories.forEach((path, directory) -> copy.directories.put(path, directory.copy()));
    return copy;
  }

  /** Puts every file back as a copy has it. */
  void restore(SimulatedDisk copy) {
    directories.clear();
    directories.putAll(copy.copy().directories);
  }

  void interfere(Interference with) {
    interference = with;
  }

  /** Ends the process. What it had not synced stays in the cache, for a later cut to lose. */
  void kill() {
    crashed = false;
    locks.clear();
  }

  /** Ends the process, and keeps any subset of the unsynced sectors and directory changes. */
  void cutPower() {
    kill();
    for (Directory directory : directories.values()) {
      directory.cutPower(chance(), chance());
    }
  }

  private BooleanSupplier chance() {
    double odds = ODDS[random.nextInt(ODDS.length)];
    return () -> random.nextDouble() < odds;
  }

  void setCapacity(long bytes) {
    capacityBytes = bytes;
  }

  /** Has another program take, or give back, as much as leaves this many bytes free. */
  void leaveFree(long bytes) {
    foreignBytes = Math.max(0, foreignBytes + freeBytes() - bytes);
  }

  long allocatedBytes(Path directory) {
    return directories.containsKey(directory) ? directories.get(directory).allocatedBytes() : 0;
  }

  private long freeBytes() {
    long free = capacityBytes - foreignBytes;
    for (Directory directory : directories.values()) {
      free -= directory.allocatedBytes();
    }
    return Math.max(0, free);
  }

  /** Returns a file, for damaging it behind the broker's back; null if there is none. */
  Inode inode(Path file) {
    Directory directory = directories.get(file.getParent());
    return directory == null ? null : directory.files().get(file.getFileName().toString());
  }

  @Override
  public DiskFile open(Path file) {
    if (inode(file) == null) {
      Directory directory = directoryOf(file);
      attempt(Operation.CREATE, file, () -> directory.name(new Inode(), name(file)));
    }
    return openToRead(file);
  }

  @Override
  public DiskFile openToRead(Path file) {
    return new Handle(file, existing(file));
  }

  @Override
  public boolean exists(Path path) {
    return inode(path) != null || directories.containsKey(path);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return true;
  }

  @Override
  public List<String> list(Path directory) {
    if (!directories.containsKey(directory)) {
      return List.of();
    }
    Set<String> names = new TreeSet<>(directories.get(directory).files().keySet());
    for (Path path : directories.keySet()) {
      if (directory.equals(path.getParent())) {
        names.add(name(path));
      }
    }
    return List.copyOf(names);
  }

  @Override
  public void createDirectories(Path directory) {
    if (directory != null && !directories.containsKey(directory)) {
      createDirectories(directory.getParent());
      attempt(Operation.CREATE, directory, () -> directories.put(directory, new Directory()));
    }
  }

  @Override
  public Path createTemporaryDirectory() {
    Path directory = Path.of("temporary-" + directories.size()).toAbsolutePath();
    createDirectories(directory);
    return directory;
  }

  @Override
  public void delete(Path path) {
    if (inode(path) != null) {
      attempt(Operation.DELETE, path, () -> directoryOf(path).delete(inode(path)));
    } else if (!list(path).isEmpty()) {
      throw failure("delete", path, "Directory not empty");
    } else if (exists(path)) {
      attempt(Operation.DELETE, path, () -> directories.remove(path));
    }
  }

  @Override
  public void rename(Path from, Path to) {
    if (!from.getParent().equals(to.getParent())) {
      throw new UnsupportedOperationException("Only renames within a directory are simulated");
    }
    Inode file = existing(from);
    attempt(Operation.RENAME, from, () -> directoryOf(to).name(file, name(to)));
  }

  @Override
  public void syncDirectory(Path directory) {
    attempt(Operation.SYNC_DIRECTORY, directory, directories.get(directory)::sync);
  }

  @Override
  public long usableBytes(Path directory) {
    return freeBytes();
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return locks.add(file) ? Optional.of(() -> locks.remove(file)) : Optional.empty();
  }

  private Inode existing(Path file) {
    Inode inode = inode(file);
    if (inode == null) {
      throw failure("open", file, "No such file");
    }
    return inode;
  }

  private Directory directoryOf(Path file) {
    Directory directory = directories.get(file.getParent());
    if (directory == null) {
      throw failure("open", file, "No such directory");
    }
    return directory;
  }

  private static String name(Path path) {
    return path.getFileName().toString();
  }

  private void attempt(Operation operation, Path path, Runnable action) {
    attempt(operation, path, action, () -> {});
  }

  private void attempt(Operation operation, Path path, Runnable action, Runnable botched) {
    if (crashed) {
      throw new Crash(); // The broker's finally blocks run, which a dead process's would not.
    }
    switch (interference.on(operation, path)) {
      case PROCEED -> action.run();
      case IGNORE -> {}
      case FAIL -> {
        botched.run();
        throw failure(operation.name(), path, "Input/output error");
      }
      case CRASH -> {
        if (operation == Operation.WRITE) {
          botched.run();
        }
        crashed = true;
        throw new Crash();
      }
    }
  }

  private static UncheckedIOException failure(String verb, Path path, String why) {
    return new UncheckedIOException(
        "Cannot " + verb + " " + path + ": " + why, new IOException(why));
  }

  private final class Handle implements DiskFile {
    private final Path path;
    private final Inode file;
    private boolean closed;

    Handle(Path path, Inode file) {
      this.path = path;
      this.file = file;
    }

    private Inode file() {
      if (closed) {
        throw failure("use", path, "Stream closed");
      }
      return file;
    }

    @Override
    public int read(long position, byte[] into, int offset, int length) {
      attempt(Operation.READ, path, () -> {});
      return file().contents().read(position, into, offset, length);
    }

    @Override
    public void write(long position, byte[] from, int offset, int length) {
      attempt(
          Operation.WRITE,
          path,
          () -> {
            if (file().write(position, from, offset, length, freeBytes()) < length) {
              throw failure("write", path, "No space left on device");
            }
          },
          () -> file().write(position, from, offset, random.nextInt(length + 1), freeBytes()));
    }

    @Override
    public long size() {
      return file().contents().size();
    }

    @Override
    public void truncate(long size) {
      attempt(Operation.TRUNCATE, path, () -> file().truncate(size));
    }

    @Override
    public void sync() {
      attempt(Operation.SYNC, path, file()::sync, () -> file().failSync(chance()));
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
