package io.spillway.store;

import static io.spillway.store.ManagerMarker.NO_STAMP;
import static java.util.Objects.requireNonNull;

import io.spillway.platform.Disk;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides at a start whether each declared I/O manager's directory is this store's to use. A start
 * deletes the files there that it does not know, and takes a body that is not there for lost, so
 * any doubt stops it first.
 *
 * <pre>
 * the store knows the name  the directory holds             result
 * either                    nothing, as it does not exist   refused
 * no                        nothing                         a new manager
 * no                        other files                     refused
 * yes                       no marker                       refused: an unmounted volume, say
 * yes                       its marker                      used, even if it has moved
 * no                        the marker of a dropped name    the manager is renamed
 * either                    any other marker                refused
 * yes, but it is dropped    no messages                     the manager is forgotten
 * yes, but it is dropped    messages, or it cannot be read  refused
 * </pre>
 *
 * The caller must have locked the data directory.
 */
public final class ManagerDirectories {
  /** The data directory's folder that has a folder for each manager. */
  public static final String FOLDER = "managers";

  private static final Logger LOG = LoggerFactory.getLogger(ManagerDirectories.class);
  private static final String LOCK = "lock";
  private static final String DRAFT = ManagerMarker.FILE + ".new";
  private static final Set<String> HARMLESS = Set.of(LOCK, DRAFT, "lost+found");
  private static final List<String> MESSAGE_FOLDERS = List.of("bodies", "spill");

  private final Disk disk;
  private final Path folder;
  private final Map<String, Path> declared;
  private final Map<String, ManagerMarker> known = new TreeMap<>();
  private final Map<String, String> formerNames = new HashMap<>();
  private final Map<String, Disk.Lock> locks = new ConcurrentHashMap<>();

  private ManagerDirectories(Disk disk, Path dataDir, Map<String, Path> declared) {
    this.disk = disk;
    this.folder = dataDir.resolve(FOLDER);
    this.declared = new TreeMap<>(declared);
    for (String name : disk.list(folder)) {
      Path file = folder.resolve(name).resolve(ManagerMarker.FILE);
      ManagerMarker marker = ManagerMarker.readFrom(disk, file);
      if (marker != null) {
        known.put(name, marker);
      } else if (disk.exists(file)) {
        throw new IllegalStateException(
            "%s is damaged, so the directory of I/O manager '%s' cannot be recognised."
                .formatted(file, name));
      }
    }
  }

  /** Throws whatever {@link #claim} would refuse, and changes nothing. */
  public static void check(Disk disk, Path dataDir, Map<String, Path> declared) {
    new ManagerDirectories(disk, dataDir, declared).check();
  }

  /** Checks and locks the managers' directories, and marks them as this store's. */
  public static ManagerDirectories claim(Disk disk, Path dataDir, Map<String, Path> declared) {
    var directories = new ManagerDirectories(disk, dataDir, declared);
    directories.check(); // Before the locks, which would leave a file in a stranger's directory.
    try {
      directories.declared.forEach(directories::lock);
      directories.check();
      directories.formerNames.forEach(directories::rename);
      directories.dropped().forEach(directories::forget);
      directories.declared.forEach(directories::stamp);
      return directories;
    } catch (RuntimeException | Error e) {
      declared.keySet().forEach(directories::unlock);
      throw e;
    }
  }

  /** Returns the managers' directories as of the store's last start. They may no longer exist. */
  public static Map<String, Path> lastUsed(Disk disk, Path dataDir) {
    Map<String, Path> used = new TreeMap<>();
    new ManagerDirectories(disk, dataDir, Map.of())
        .known.forEach((name, marker) -> used.put(name, Path.of(marker.directory())));
    return used;
  }

  /** Returns where the index of a manager's spill files is kept. */
  public static Path spillIndexOf(Path dataDir, String name) {
    return dataDir.resolve(FOLDER).resolve(name).resolve("index");
  }

  private void check() {
    formerNames.clear();
    declared.forEach(this::checkDeclared);
    dropped().forEach(this::checkDropped);
  }

  private void checkDeclared(String name, Path directory) {
    if (!disk.exists(directory)) {
      throw refusal(
          name,
          directory,
          known.containsKey(name)
              ? "does not exist. Mount its volume, or correct the setting." + ifLost(name)
              : "does not exist. Mount its volume, and create the directory.");
    }
    ManagerMarker expected = known.get(name);
    ManagerMarker found = markerIn(directory);
    if (found == null) {
      checkUnmarked(name, directory, expected);
      return;
    }
    String owner = nameOf(found);
    if (owner == null) {
      throw refusal(
          name, directory, "belongs to another store. Give the manager an empty directory.");
    }
    if (!owner.equals(name)
        && (expected != null || declared.containsKey(owner) || formerNames.containsValue(owner))) {
      throw refusal(name, directory, "belongs to I/O manager '%s'.".formatted(owner));
    }
    if (!known.getOrDefault(owner, found).matches(found)) {
      throw refusal(
          name,
          directory,
          "is not from the same start as the data directory, so one of them is an older copy."
              + " Use the two that belong together."
              + ifLost(owner));
    }
    if (!owner.equals(name)) {
      formerNames.put(name, owner);
    }
  }

  private void checkUnmarked(String name, Path directory, @Nullable ManagerMarker expected) {
    if (expected != null && expected.stamp() != NO_STAMP) {
      throw refusal(
          name,
          directory,
          "has no intact '%s' file. Mount its volume, or move all of %s there.%s"
              .formatted(ManagerMarker.FILE, expected.directory(), ifLost(name)));
    }
    for (String file : disk.list(directory)) {
      // A power cut may have torn the marker of a first start.
      if (!HARMLESS.contains(file) && !(expected != null && file.equals(ManagerMarker.FILE))) {
        throw refusal(name, directory, "holds other files. Give the manager an empty directory.");
      }
    }
  }

  private List<String> dropped() {
    return known.keySet().stream()
        .filter(name -> !declared.containsKey(name) && !formerNames.containsValue(name))
        .toList();
  }

  private void checkDropped(String name) {
    ManagerMarker expected = markerOf(name);
    Path directory = Path.of(expected.directory());
    if (expected.stamp() == NO_STAMP) {
      return; // No start has got as far as using it.
    }
    if (!isOurs(directory, expected)) {
      throw new IllegalStateException(
          "I/O manager '%s' is no longer declared, and its files are not in %s, so it may still hold messages. Declare it again.%s"
              .formatted(name, directory, ifLost(name)));
    }
    if (MESSAGE_FOLDERS.stream().anyMatch(it -> holdsMessages(directory.resolve(it)))) {
      throw new IllegalStateException(
          "I/O manager '%s' is no longer declared, but %s still holds messages. Keep ioManager.%s.dir, with no destination assigned to it, until they are consumed."
              .formatted(name, directory, name));
    }
  }

  private boolean holdsMessages(Path within) {
    return !disk.list(within).isEmpty();
  }

  private boolean isOurs(Path directory, ManagerMarker expected) {
    ManagerMarker found = markerIn(directory);
    return found != null && expected.matches(found);
  }

  private void lock(String name, Path directory) {
    locks.put(
        name,
        disk.tryLock(directory.resolve(LOCK))
            .orElseThrow(
                () -> refusal(name, directory, "is in use by another broker or I/O manager.")));
  }

  private void rename(String name, String former) {
    LOG.info("I/O manager '{}' is now called '{}'", former, name);
    deleteFolder(folder.resolve(name));
    disk.rename(folder.resolve(former), folder.resolve(name));
    disk.syncDirectory(folder);
    known.put(name, known.remove(former));
  }

  /** The store's own marker goes first, so that a crash cannot leave it looking for the other. */
  private void forget(String name) {
    ManagerMarker marker = markerOf(name);
    Path directory = Path.of(marker.directory());
    LOG.info("Forgetting I/O manager '{}', which held no messages in {}", name, directory);
    deleteFolder(folder.resolve(name));
    disk.syncDirectory(folder);
    if (isOurs(directory, marker)) {
      MESSAGE_FOLDERS.forEach(empty -> disk.delete(directory.resolve(empty)));
      List.of("reserve", LOCK, DRAFT, ManagerMarker.FILE)
          .forEach(file -> disk.delete(directory.resolve(file)));
      disk.syncDirectory(directory);
    }
  }

  private void deleteFolder(Path own) {
    Path index = own.resolve("index");
    disk.list(index).forEach(file -> disk.delete(index.resolve(file)));
    disk.list(own).forEach(file -> disk.delete(own.resolve(file)));
    disk.delete(own);
  }

  /** Wherever a power cut comes, the two markers still match. */
  private void stamp(String name, Path directory) {
    ManagerMarker last = known.get(name);
    ManagerMarker found = markerIn(directory);
    long id = last != null ? last.id() : random();
    long next = random();
    String path = directory.toString();
    disk.syncDirectory(directory); // A start that was killed may have left its marker unsynced.
    remember(name, new ManagerMarker(id, found != null ? found.stamp() : NO_STAMP, next, path));
    try {
      replaceMarker(directory, new ManagerMarker(id, next, next, ""));
    } catch (UncheckedIOException e) {
      if (found == null) {
        throw e;
      }
      // A full volume must not stop a start, and the two markers match as they are.
      LOG.warn("I/O manager '{}' keeps the marker of its last start. {}", name, e.getMessage());
      return;
    }
    remember(name, new ManagerMarker(id, next, next, path));
  }

  private void remember(String name, ManagerMarker marker) {
    Path own = folder.resolve(name);
    disk.createDirectories(own);
    replaceMarker(own, marker);
  }

  private void replaceMarker(Path directory, ManagerMarker marker) {
    Path draft = directory.resolve(DRAFT);
    disk.delete(draft);
    marker.writeTo(disk, draft);
    disk.rename(draft, directory.resolve(ManagerMarker.FILE));
    disk.syncDirectory(directory);
  }

  private static long random() {
    return ThreadLocalRandom.current().nextLong() | 1; // Never NO_STAMP.
  }

  private @Nullable ManagerMarker markerIn(Path directory) {
    return ManagerMarker.readFrom(disk, directory.resolve(ManagerMarker.FILE));
  }

  private ManagerMarker markerOf(String name) {
    return requireNonNull(known.get(name));
  }

  private @Nullable String nameOf(ManagerMarker found) {
    return known.keySet().stream()
        .filter(name -> markerOf(name).id() == found.id())
        .findAny()
        .orElse(null);
  }

  private String ifLost(String name) {
    return " If its files are lost for good, delete %s to go on without them."
        .formatted(folder.resolve(name));
  }

  private static IllegalStateException refusal(String name, Path directory, String problem) {
    return new IllegalStateException(
        "The directory of I/O manager '%s', %s, %s".formatted(name, directory, problem));
  }

  /** Lets another broker have a manager's directory. */
  public void unlock(String name) {
    Disk.Lock lock = locks.remove(name);
    if (lock != null) {
      lock.close();
    }
  }
}
