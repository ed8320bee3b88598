package io.spillway.store;

import static java.util.Objects.requireNonNull;

import io.spillway.config.IoManagerSettings;
import io.spillway.journal.Journal;
import io.spillway.message.BodyPointer;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.body.BodyFiles;
import io.spillway.store.body.BodySource;
import io.spillway.store.body.BodyWriter;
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
  private @Nullable MessageStore store;
  private @Nullable BodyFiles bodies;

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
    journal().append(commands);
    journal().writeBehind();
  }

  private Journal journal() {
    if (journal == null) {
      journal = Journal.open(platform, StoreOptions.offline(partial).journal());
    }
    return journal;
  }

  /** Returns the folder for its body files. Call it once the journal has been copied, if it is. */
  public BodyFiles bodies() {
    if (bodies == null) {
      long storeId = store != null ? store.storeId() : journal().storeId();
      bodies =
          new BodyFiles(
              IoManagerSettings.DEFAULT, disk, partial, storeId, Runnable::run, platform.secrets());
    }
    return bodies;
  }

  /** Copies a body, which keeps its pointer. If that fails, it leaves no file. */
  public void copyBody(BodyPointer body, BodySource source) {
    try (BodyWriter writer = bodies().create(body.id(), true)) {
      source.forEachPiece(body, piece -> writer.write(piece, 0, piece.length));
      writer.finish();
    } catch (RuntimeException e) {
      disk.delete(bodies().pathOf(body.id()));
      throw e;
    }
  }

  /**
   * Ends the appends, and builds the index, which also proves that the journal can be read. The
   * store that it returns is closed with this object.
   */
  public MessageStore indexed() {
    if (store == null) {
      journal().seal();
      long end = journal().end();
      closeJournal();
      CopiedStore.index(platform, StoreOptions.offline(partial), end);
      store = MessageStore.open(platform, StoreOptions.offline(partial), DiskLimits.NONE);
      store.finishCleanup(); // Or deleted queues and undone transactions would keep their bodies.
    }
    return store;
  }

  /** Takes the real name. */
  public void complete() {
    indexed().seal();
    closeStore();
    disk.delete(target);
    disk.rename(partial, target);
    disk.syncDirectory(requireNonNull(target.getParent()));
  }

  private void closeStore() {
    MessageStore open = store;
    store = null;
    if (open != null) {
      open.close();
    }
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
    closeStore();
    for (String folder : disk.list(partial)) {
      disk.list(partial.resolve(folder))
          .forEach(name -> disk.delete(partial.resolve(folder).resolve(name)));
      disk.delete(partial.resolve(folder));
    }
    disk.delete(partial);
  }
}
