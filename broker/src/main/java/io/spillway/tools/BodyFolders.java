package io.spillway.tools;

import io.spillway.config.IoManagerSettings;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.ManagerDirectories;
import io.spillway.store.body.BodyFiles;
import io.spillway.store.body.BodyReader;
import io.spillway.store.body.BodySource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;

/** The body files of a store that is not running, with its I/O managers where they last were. */
final class BodyFolders implements BodySource {
  private static final int NAMES_PER_READ = 1024;

  private final Platform platform;
  private final List<BodyFiles> folders = new ArrayList<>();
  private final List<Path> directories = new ArrayList<>();

  BodyFolders(Platform platform, Path dataDir) {
    this.platform = platform;
    add(IoManagerSettings.DEFAULT, dataDir);
    ManagerDirectories.lastUsed(platform.disk(), dataDir).forEach(this::add);
  }

  private void add(String manager, Path directory) {
    directories.add(directory);
    // Only a writer needs the store's id.
    folders.add(
        new BodyFiles(manager, platform.disk(), directory, 0, Runnable::run, platform.secrets()));
  }

  @Override
  public byte[] read(BodyPointer body, long position, int length) {
    byte[] piece = new byte[length];
    try (BodyReader reader = folderOf(body.id()).open(body)) {
      reader.read(position, piece, 0, length);
    }
    return piece;
  }

  /** A file that is missing is looked for, and so reported, where it was written. */
  private BodyFiles folderOf(UUID id) {
    return folders.stream()
        .filter(folder -> folder.has(id))
        .findFirst()
        .or(() -> folders.stream().filter(folder -> folder.hasTagOf(id)).findFirst())
        .orElse(folders.get(0));
  }

  void forEachFile(BiConsumer<UUID, Path> action) {
    for (Path directory : directories) {
      Path folder = directory.resolve(BodyFiles.FOLDER);
      try (Disk.Listing listing = platform.disk().openListing(folder)) {
        for (List<String> names = listing.next(NAMES_PER_READ);
            !names.isEmpty();
            names = listing.next(NAMES_PER_READ)) {
          for (String name : names) {
            UUID id = BodyFiles.idOf(name);
            if (id != null) {
              action.accept(id, folder.resolve(name));
            }
          }
        }
      }
    }
  }
}
