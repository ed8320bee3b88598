package io.spillway.platform;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The one way to the file system. No method is affected by an interrupt, and each reports failure
 * as an {@link UncheckedIOException} that names the file.
 *
 * <p>A power cut may undo any creation, rename or deletion until its directory has been synced.
 */
public interface Disk {
  /** How much of a file {@link #deleteInPieces} frees at once. */
  int DELETION_PIECE_BYTES = 4 << 20;

  /** Opens a file to read and write, creating it if it is missing. */
  DiskFile open(Path file);

  /** Opens an existing file to read. */
  DiskFile openToRead(Path file);

  boolean exists(Path path);

  /**
   * Tells whether a file that is no longer needed may be reused or cut short. It may not if it is
   * read-only, or if a hard or symbolic link shares its bytes, perhaps with a backup.
   */
  boolean mayOverwrite(Path file);

  /** Returns the names in a directory, sorted; none if the directory is missing. */
  List<String> list(Path directory);

  /** Opens a directory that may have too many names to hold at once. They come in any order. */
  default Listing openListing(Path directory) {
    return Listing.of(list(directory).stream());
  }

  /** Creates a directory and its missing parents, durably. */
  void createDirectories(Path directory);

  Path createTemporaryDirectory();

  /** Deletes a file or an empty directory, if it exists. */
  void delete(Path path);

  /**
   * Deletes a file that may be large, cutting it short a piece at a time. A volume that discards
   * freed blocks would otherwise make every sync wait for all of them. A crash may leave any part
   * of the file.
   */
  default void deleteInPieces(Path path) {
    if (exists(path) && mayOverwrite(path)) {
      try (DiskFile file = open(path)) {
        for (long size = file.size(); size > DELETION_PIECE_BYTES; size -= DELETION_PIECE_BYTES) {
          file.truncate(size - DELETION_PIECE_BYTES);
        }
      }
    }
    delete(path);
  }

  /** Renames a file atomically, replacing any file of the new name. */
  void rename(Path from, Path to);

  void syncDirectory(Path directory);

  /** Returns how many bytes can still be written to the volume that holds a directory. */
  long usableBytes(Path directory);

  /** Locks a file against other processes and this one; empty if somebody holds it already. */
  Optional<Lock> tryLock(Path file);

  /** The names in a directory. Those that come or go while it is open may or may not be given. */
  interface Listing extends AutoCloseable {
    /** Returns at most so many more names; none at the end. */
    List<String> next(int limit);

    @Override
    void close();

    static Listing of(Stream<String> names) {
      Iterator<String> each = names.iterator();
      return new Listing() {
        @Override
        public List<String> next(int limit) {
          List<String> some = new ArrayList<>();
          while (some.size() < limit && each.hasNext()) {
            some.add(each.next());
          }
          return some;
        }

        @Override
        public void close() {
          names.close();
        }
      };
    }
  }

  /** A held lock. */
  interface Lock extends AutoCloseable {
    @Override
    void close();
  }
}
