package io.spillway.platform;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An operating-system lock on a file.
 *
 * <p>On POSIX, closing any handle on a file drops the whole process's lock, so a second attempt
 * from this JVM must be refused before it opens the file. The guard is a system property because
 * two copies of this class, in two class loaders, must see the same one.
 */
final class LockFile implements Disk.Lock {
  private final Path path;
  private final String guard;
  private final AsynchronousFileChannel channel;

  private LockFile(Path path, String guard, AsynchronousFileChannel channel) {
    this.path = path;
    this.guard = guard;
    this.channel = channel;
  }

  static Optional<Disk.Lock> tryAcquire(Path path) throws IOException {
    Path directory = requireNonNull(path.toAbsolutePath().getParent()).toRealPath();
    String guard = "io.spillway.lock:" + directory.resolve(path.getFileName());
    if (System.getProperties().putIfAbsent(guard, "held") != null) {
      return Optional.empty();
    }
    AsynchronousFileChannel channel = null;
    boolean locked = false;
    try {
      channel = LocalFile.createOrOpen(path);
      locked = channel.tryLock() != null;
      return locked ? Optional.of(new LockFile(path, guard, channel)) : Optional.empty();
    } finally {
      if (!locked) {
        release(guard, channel);
      }
    }
  }

  private static void release(String guard, @Nullable AsynchronousFileChannel channel)
      throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      System.clearProperty(guard);
    }
  }

  @Override
  public void close() {
    try {
      if (channel.isOpen()) {
        release(guard, channel);
      }
    } catch (IOException e) {
      throw LocalDisk.failure("unlock", path, e);
    }
  }
}
