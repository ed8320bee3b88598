package io.spillway.tools;

import static java.util.Objects.requireNonNull;

import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import io.spillway.store.command.Command;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data directory that is being made. It has another name until it is complete, so a failure or a
 * crash leaves nothing that a broker would open.
 */
final class NewStore implements AutoCloseable {
  private final Platform platform;
  private final Disk disk;
  private final Path target;
  private final Path partial;
  private @Nullable Journal journal;

  NewStore(Platform platform, Path directory) {
    this.platform = platform;
    this.disk = platform.disk();
    this.target = directory.toAbsolutePath().normalize();
    this.partial = target.resolveSibling(target.getFileName() + ".partial");
    if (!disk.list(target).isEmpty()) {
      throw new StoreToolException(target + " is not empty. Name a new directory.");
    }
    if (disk.exists(partial)) {
      throw new StoreToolException(
          partial + " is in the way: another run is making it, or was killed. Delete it.");
    }
    disk.createDirectories(partial);
  }

  Path journalDirectory() {
    return OfflineStore.options(partial).journalDirectory();
  }

  void append(List<Command> commands) {
    if (journal == null) {
      StoreOptions options = OfflineStore.options(partial);
      journal =
          Journal.open(
              platform,
              new Journal.Options(options.journalDirectory(), options.segmentSize(), true));
    }
    journal.append(commands);
    journal.writeBehind();
  }

  /** Builds the index, which also proves that the journal can be read, and takes the real name. */
  void complete() {
    if (journal != null) {
      journal.seal();
    }
    closeJournal();
    try (MessageStore store =
        MessageStore.open(platform, OfflineStore.options(partial), () -> false)) {
      store.seal();
    }
    disk.delete(target);
    disk.rename(partial, target);
    disk.syncDirectory(requireNonNull(target.getParent()));
  }

  private void closeJournal() {
    Journal open = journal;
    journal = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() {
    closeJournal();
    for (String folder : disk.list(partial)) {
      disk.list(partial.resolve(folder))
          .forEach(name -> disk.delete(partial.resolve(folder).resolve(name)));
      disk.delete(partial.resolve(folder));
    }
    disk.delete(partial);
  }
}
