package io.spillway.store;

import io.spillway.journal.JournalCorruptException;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.index.BodyListener;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rolling spill files: a second {@link MessageStore}, which is never synced while it runs, for
 * non-persistent messages that overflow memory. It is opened on first use, resumed after a clean
 * shutdown, and discarded after a crash. Opening and closing are guarded by this object's monitor.
 */
public final class SpillFiles implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SpillFiles.class);
  private static final Set<String> OWN_FOLDERS = Set.of("index", "lookup");
  private static final String NO_CURSORS = "its cursors are missing or damaged";

  private final Platform platform;
  private final Disk disk;
  private final StoreOptions options;
  private final DiskLimits limits;
  private final Path cursorsFile;
  private volatile @Nullable MessageStore store;
  private BodyListener bodyListener = BodyListener.NONE;
  private boolean closed;

  public SpillFiles(Platform platform, StoreOptions options, DiskLimits limits) {
    this.platform = platform;
    this.disk = platform.disk();
    this.options = options;
    this.limits = limits;
    this.cursorsFile = options.journalDirectory().resolve("cursors");
  }

  /** Throws {@link NewerFormatException} if a later release wrote these files. Changes nothing. */
  public void checkVersion() {
    if (SpillCursors.readFrom(disk, cursorsFile) == null) {
      return; // The files will be discarded unread.
    }
    try {
      MessageStore.checkVersion(disk, options);
    } catch (JournalCorruptException e) {
      // Damage is for resume to report, when it discards the files.
    }
  }

  /** Deletes the files unless a clean shutdown left them. */
  public synchronized void discardAfterCrash() {
    if (!ownFiles().isEmpty() && SpillCursors.readFrom(disk, cursorsFile) == null) {
      discardBecause(NO_CURSORS);
    }
  }

  /**
   * For a cluster's node, which never saves these files, so that their loss is no sign of damage.
   */
  public synchronized void discardAfterLeading() {
    if (!ownFiles().isEmpty() && SpillCursors.readFrom(disk, cursorsFile) == null) {
      if (holdsMessages()) {
        LOG.info(
            "Discarding the non-persistent messages in {}, which a change of leader does not keep",
            options.journalDirectory());
      }
      discard();
    }
  }

  /** Reopens what a clean shutdown left for this journal, and deletes anything else. */
  public synchronized void resume(long storeId) {
    Path directory = options.journalDirectory();
    disk.createDirectories(directory);
    SpillCursors cursors = SpillCursors.readFrom(disk, cursorsFile);
    // Messages are about to be delivered, so a crash from here on must discard the files. Cursors
    // that are missing need the sync too, since a killed start may have just deleted them.
    disk.delete(cursorsFile);
    disk.syncDirectory(directory);
    if (ownFiles().isEmpty()) {
      deleteIndex();
      return;
    }
    String problem = cursors == null ? NO_CURSORS : reopen(cursors, storeId);
    if (problem != null) {
      discardBecause(problem);
    }
  }

  private void discardBecause(String problem) {
    if (holdsMessages()) {
      LOG.warn(
          "Discarding the non-persistent messages in {}, as after a crash: {}",
          options.journalDirectory(),
          problem);
    }
    discard();
  }

  /** A crash also leaves look-up trees here, even if nothing has spilled. */
  private boolean holdsMessages() {
    return !OWN_FOLDERS.containsAll(ownFiles());
  }

  /** Returns what is wrong with the files, or null if they are as their cursors say. */
  private @Nullable String reopen(SpillCursors cursors, long storeId) {
    try {
      return cursors.equals(cursorsOf(open(), storeId))
          ? null
          : "its files do not match its cursors";
    } catch (JournalCorruptException | IllegalStateException e) {
      return e.getMessage();
    }
  }

  private static SpillCursors cursorsOf(MessageStore spilled, long storeId) {
    long count = spilled.queues().stream().mapToLong(StoredQueue::count).sum();
    return new SpillCursors(
        storeId,
        SpillCursors.Cursor.at(spilled.end(), count),
        SpillCursors.Cursor.at(spilled.oldestLivePosition(), 0));
  }

  /** Returns the store, creating its files if nothing has spilled yet. */
  public MessageStore open() {
    MessageStore opened = store;
    return opened != null ? opened : create();
  }

  public @Nullable MessageStore ifOpen() {
    return store;
  }

  private synchronized MessageStore create() {
    if (closed) {
      throw new IllegalStateException("The broker is closed");
    }
    MessageStore opened = store != null ? store : MessageStore.open(platform, options, limits);
    opened.setBodyListener(bodyListener);
    store = opened;
    return opened;
  }

  public synchronized void setBodyListener(BodyListener listener) {
    bodyListener = listener;
    MessageStore opened = store;
    if (opened != null) {
      opened.setBodyListener(listener);
    }
  }

  /** Syncs the files and writes the cursors, so that the next start resumes where this stopped. */
  public synchronized void seal(long storeId) {
    MessageStore opened = store;
    if (opened == null) {
      return;
    }
    opened.finishCleanup();
    if (opened.queues().stream().allMatch(queue -> queue.count() == 0)) {
      discard();
      return;
    }
    opened.seal();
    cursorsOf(opened, storeId).writeTo(disk, cursorsFile);
    disk.syncDirectory(options.journalDirectory());
  }

  /** Deletes everything that has spilled. */
  public synchronized void discard() {
    release();
    for (String name : ownFiles()) {
      Path path = options.journalDirectory().resolve(name);
      if (OWN_FOLDERS.contains(name)) {
        deleteFolder(path);
      } else {
        disk.delete(path);
      }
    }
    deleteIndex();
  }

  /** An I/O manager's index lies apart from its files, and so may outlive them. */
  private void deleteIndex() {
    if (disk.exists(options.indexDirectory())) {
      deleteFolder(options.indexDirectory());
    }
  }

  private void deleteFolder(Path folder) {
    disk.list(folder).forEach(file -> disk.delete(folder.resolve(file)));
    disk.delete(folder);
  }

  /** Lists our own files. The broker keeps scratch files in this directory too. */
  private List<String> ownFiles() {
    return disk.list(options.journalDirectory()).stream()
        .filter(name -> OWN_FOLDERS.contains(name) || name.matches("cursors|\\d+\\.(log|spare)"))
        .toList();
  }

  private void release() {
    MessageStore opened = store;
    store = null;
    if (opened != null) {
      opened.close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    release();
  }
}
