package io.spillway.platform;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The machine's own file system. What it creates is for the owner only. */
final class LocalDisk implements Disk {
  /** Windows cannot open a directory; NTFS journals its changes by itself. */
  private static final boolean DIRECTORIES_SYNC = File.separatorChar == '/';

  @Override
  public DiskFile open(Path file) {
    return call("open", file, () -> new LocalFile(file, "rw"));
  }

  @Override
  public DiskFile openToRead(Path file) {
    return call("open", file, () -> new LocalFile(file, "r"));
  }

  @Override
  public boolean exists(Path path) {
    return Files.exists(path);
  }

  @Override
  public boolean mayOverwrite(Path file) {
    return Files.isWritable(file) && !Files.isSymbolicLink(file) && hardLinks(file) == 1;
  }

  private static int hardLinks(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("unix")
        ? (int) call("examine", file, () -> Files.getAttribute(file, "unix:nlink"))
        : 1;
  }

  @Override
  public List<String> list(Path directory) {
    if (!exists(directory)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      throw failure("list", directory, e);
    }
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // The listing closes it.
  public Listing openListing(Path directory) {
    Stream<Path> files =
        exists(directory) ? call("list", directory, () -> Files.list(directory)) : Stream.empty();
    return Listing.of(files.map(file -> file.getFileName().toString()));
  }

  @Override
  public void createDirectories(Path directory) {
    Path parent = directory.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      createDirectories(parent);
      call(
          "create the directory",
          directory,
          () -> Files.createDirectories(directory, permissions(directory, "rwx------")));
      syncDirectory(parent);
    }
  }

  @Override
  public Path createTemporaryDirectory() {
    Path parent = Path.of(System.getProperty("java.io.tmpdir"));
    return call(
        "create a directory in", parent, () -> Files.createTempDirectory(parent, "spillway-"));
  }

  @Override
  public void delete(Path path) {
    call("delete", path, () -> Files.deleteIfExists(path));
  }

  @Override
  public void rename(Path from, Path to) {
    call("rename", from, () -> Files.move(from, to, StandardCopyOption.ATOMIC_MOVE));
  }

  @Override
  public void syncDirectory(Path directory) {
    if (DIRECTORIES_SYNC) {
      try (var channel = AsynchronousFileChannel.open(directory, StandardOpenOption.READ)) {
        channel.force(true);
      } catch (IOException e) {
        throw failure("sync", directory, e);
      }
    }
  }

  @Override
  public long usableBytes(Path directory) {
    return directory.toFile().getUsableSpace();
  }

  @Override
  public Optional<Lock> tryLock(Path file) {
    return call("lock", file, () -> LockFile.tryAcquire(file));
  }

  private interface Operation<T> {
    T run() throws IOException;
  }

  private static <T> T call(String verb, Path path, Operation<T> operation) {
    try {
      return operation.run();
    } catch (IOException e) {
      throw failure(verb, path, e);
    }
  }

  static UncheckedIOException failure(String verb, Path path, IOException cause) {
    return new UncheckedIOException("Cannot " + verb + " " + path + ": " + cause, cause);
  }

  /**
   * Returns the attributes that give a new file these POSIX permissions, if its file system has
   * any. They are set at creation, since a reader who opened the file before a later change would
   * keep it open.
   */
  static FileAttribute<?>[] permissions(Path path, String mode) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(mode))
        }
        : new FileAttribute<?>[0];
  }
}
