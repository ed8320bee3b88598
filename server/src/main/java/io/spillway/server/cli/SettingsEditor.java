package io.spillway.server.cli;

import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Changes the server's settings file atomically, by writing a draft and renaming it. */
record SettingsEditor(Path path, PrintWriter notices) {

  /** Lets {@code change} edit the entries, and saves the result. It creates the file if need be. */
  void edit(Consumer<Map<String, String>> change) throws IOException {
    Path target = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    Path draft = target.resolveSibling(target.getFileName() + ".partial");
    // The draft is also a lock. It comes before the read, or two edits at once could lose one.
    create(draft);
    try {
      boolean exists = Files.exists(target);
      SettingsFile before = exists ? SettingsFile.read(path) : new SettingsFile(path, "");
      Map<String, String> entries = before.entries();
      change.accept(entries);
      String after = before.withEntries(entries).text();
      Files.writeString(draft, after, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      if (exists && isPosix(target)) {
        keepAccess(target, draft);
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  private static void create(Path draft) throws IOException {
    try {
      if (isPosix(draft)) {
        var ownerOnly = PosixFilePermissions.fromString("rw-------");
        Files.createFile(draft, PosixFilePermissions.asFileAttribute(ownerOnly));
      } else {
        Files.createFile(draft);
      }
    } catch (FileAlreadyExistsException e) {
      throw new IOException(
          draft + " is in the way: another run is editing the file, or was killed. Delete it.", e);
    }
  }

  /**
   * Copies the file's owner to the draft. Group access is kept too, since it is often there for the
   * server's own account. A file that everybody could read becomes readable by its owner only.
   */
  private void keepAccess(Path target, Path draft) throws IOException {
    PosixFileAttributes old = Files.readAttributes(target, PosixFileAttributes.class);
    var access = Files.getFileAttributeView(draft, PosixFileAttributeView.class);
    access.setOwner(old.owner());
    if (Collections.disjoint(old.permissions(), Set.of(OTHERS_READ, OTHERS_WRITE))) {
      access.setGroup(old.group());
      access.setPermissions(old.permissions());
    } else {
      notices.printf(
          "From now on only %s can read %s. If the server runs as another user, give that user the file.%n",
          old.owner().getName(), path);
    }
  }

  private static boolean isPosix(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
