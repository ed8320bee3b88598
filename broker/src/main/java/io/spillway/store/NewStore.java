package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.journal.Journal;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.command.Command;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data directory that a tool is creating. It has a temporary name until it is complete, so a
 * failure or a crash leaves nothing that a broker would open.
 */
public final class NewStore implements AutoCloseable {
  private final Platform platform;
  private final Disk disk;
  private final Path target;
  private final Path partial;
  private @Nullable Journal journal;

  /** Throws {@link IllegalArgumentException} if the directory is not empty or is being made. */
  public NewStore(Platform platform, Path directory) {
    this.platform = platform;
    this.disk = platform.disk();
    this.target = directory.toAbsolutePath().normalize();
    this.partial = target.resolveSibling(target.getFileName() + ".partial");
    if (!disk.list(target).isEmpty()) {
      throw new IllegalArgumentException(target + " is not empty. Name a new directory.");
    }
    if (disk.exists(partial)) {
      throw new IllegalArgumentException(
          partial + " is in the way: another run is making it, or was killed. Delete it.");
    }
    disk.createDirectories(partial);
  }

  public Path journalDirectory() {
    return StoreOptions.offline(partial).journalDirectory();
  }

  public void append(List<Command> commands) {
    if (journal == null) {
      journal = Journal.open(platform, StoreOptions.offline(partial).journal());
    }
    journal.append(commands);
    journal.writeBehind();
  }

  /** Builds the index, which also proves that the journal can be read, and takes the real name. */
  public void complete() {
    if (journal != null) {
      journal.seal();
    }
    closeJournal();
    try (MessageStore store =
        MessageStore.open(platform, StoreOptions.offline(partial), DiskLimits.NONE)) {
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
