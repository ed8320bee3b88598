package io.spillway.index;

import io.spillway.platform.Disk;
import java.nio.file.Path;

/**
 * Any number of B+trees in one page file. Changes gather in memory until they are {@linkplain
 * #freeze frozen} into a snapshot, which reaches the disk whole or not at all.
 *
 * <p>Not thread-safe: the caller holds one lock around every call on the index and its trees,
 * except {@link PageSnapshot#write} and the task of {@link #beginOnlineCompaction}. Any call may
 * throw {@link IndexDamagedException}.
 */
public final class Index implements AutoCloseable {
  /** The most bytes of its own state that the caller can store with a snapshot. */
  public static final int MAX_STATE_BYTES = 1024;

  private static final long SMALLEST_FILE_TO_COMPACT_BYTES = 16 << 20;

  /** What a crash leaves of an index. */
  public enum Safety {
    /** The last snapshot, or the one being written. Changed pages stay in memory until frozen. */
    DOUBLE_WRITE,

    /**
     * Nothing of use: changed pages are written as the cache fills. The caller must delete the
     * index unless it knows that a snapshot was written and no tree was changed after its freeze.
     */
    SCRATCH
  }

  private final IndexFiles files;
  private final Safety safety;
  private final PageSpace pages;
  private final BTree catalogue;
  private PageStore store;
  private byte[] state;

  private Index(IndexFiles files, Safety safety, int cachePages, Metadata metadata) {
    this.files = files;
    this.safety = safety;
    this.store = new PageStore(files.pages(), files.backupFor(safety), metadata);
    this.pages = new PageSpace(store, safety, cachePages, metadata);
    this.catalogue = BTree.catalogue(pages);
    this.state = metadata.state();
  }

  /**
   * Opens the index in a directory, finishing a snapshot that a crash interrupted. A new index
   * touches the disk only when it first has pages to write.
   *
   * @param cachePages how many 4096-byte pages to keep in memory, apart from those that wait for a
   *     snapshot
   */
  public static Index open(Disk disk, Path directory, Safety safety, int cachePages) {
    if (cachePages < 1) {
      throw new IllegalArgumentException("cachePages must be at least 1, not " + cachePages + ".");
    }
    Libraries.require();
    var files = new IndexFiles(disk, directory);
    return new Index(files, safety, cachePages, files.recover());
  }

  /** Durably removes the files of an index that is not open. The directory stays. */
  public static void delete(Disk disk, Path directory) {
    new IndexFiles(disk, directory).delete();
  }

  /**
   * Throws {@link io.spillway.platform.NewerFormatException} if a newer release wrote the index.
   * Changes nothing, and accepts an index that is absent or damaged.
   */
  public static void checkVersion(Disk disk, Path directory) {
    new IndexFiles(disk, directory).checkVersion();
  }

  /** Creates an empty page file, so that an unsaved index can be told from a deleted one. */
  public void createFile() {
    files.pages().create();
  }

  public boolean hasFile() {
    return files.pages().exists();
  }

  /** Returns the caller's bytes from the latest freeze or compaction; none for a new index. */
  public byte[] state() {
    return state.clone();
  }

  /**
   * Returns a handle on a tree. Every id names a tree, which takes no room while it is empty.
   *
   * @param keyWords 1 to 3; like {@code valueWords}, fixed for as long as the tree has rows
   * @param valueWords 0 to 6
   */
  public Tree tree(long id, int keyWords, int valueWords) {
    if (!Node.isTreeShape(keyWords, valueWords)) {
      throw new IllegalArgumentException(
          "A row has 1 to %s key words and 0 to %s value words, not %s and %s."
              .formatted(Node.MAX_KEY_WORDS, Node.MAX_VALUE_WORDS, keyWords, valueWords));
    }
    return new Tree(pages, new BTree(pages, catalogue, id, keyWords, valueWords));
  }

  public int cachePages() {
    return pages.cachePages();
  }

  /**
   * Returns the size of the pages that are in use, which is what {@link #compactOffline} writes.
   */
  public long usedBytes() {
    return pages.usedBytes();
  }

  /** Returns how many changed pages are in memory, waiting for the next freeze. */
  public int dirtyPages() {
    return pages.dirtyPages();
  }

  /** Takes a snapshot of the changed pages. The previous snapshot must have been written. */
  public PageSnapshot freeze(byte[] state) {
    byte[] kept = beginSnapshot(state);
    PageSnapshot snapshot = store.freeze(pages.takeDirtyPages(), pages.metadata(kept));
    this.state = kept;
    return snapshot;
  }

  /**
   * Tells whether compaction would give back enough room to be worth its time.
   *
   * @param slackBytes free room that the caller can put up with, beyond as much as is in use
   */
  public boolean isMostlyFree(long slackBytes) {
    return fileBytes() - 2 * usedBytes() > slackBytes
        && fileBytes() > SMALLEST_FILE_TO_COMPACT_BYTES;
  }

  /**
   * Saves the index by copying every tree to a new file, which replaces the old one. The previous
   * snapshot must have been written. If the disk fills up, the index keeps its old file.
   */
  public void compactOffline(byte[] state) {
    byte[] kept = beginSnapshot(state);
    Metadata metadata;
    try {
      metadata = Compaction.copy(pages, files.replacement(), kept);
      files.sealReplacement();
      files.installReplacement();
    } catch (RuntimeException e) {
      files.abandonReplacement(e);
      throw e;
    }
    store = new PageStore(files.pages(), files.backupFor(safety), metadata);
    pages.moveTo(store, metadata);
    this.state = kept;
    files.finishReplacement();
  }

  /**
   * Tells whether {@link #beginOnlineCompaction} would do in place of {@link #compactOffline},
   * which alone frees the numbers of pages.
   */
  public boolean gainsFromOnlineCompaction() {
    return pages.numberingBytes() < fileBytes() / 4;
  }

  /**
   * Returns about how much an online compaction writes, which includes the numbers of free pages.
   */
  public long onlineCompactionBytes() {
    return usedBytes() + pages.numberingBytes();
  }

  /**
   * Returns a task that copies the file without its free pages, and replaces it. The task must be
   * run, and without the index's lock. Others go on reading and changing trees meanwhile, but take
   * no snapshot, and their changed pages stay in memory. If the disk fills up, the index keeps its
   * old file.
   */
  public Runnable beginOnlineCompaction() {
    checkNoSnapshotIsUnwritten();
    if (safety == Safety.DOUBLE_WRITE) {
      return () -> copySnapshot(files.readMetadata());
    }
    Metadata current = pages.metadata(state);
    pages.pauseWrites();
    return () -> {
      try {
        copySnapshot(current);
      } finally {
        pages.resumeWrites();
      }
    };
  }

  private void copySnapshot(Metadata onDisk) {
    try {
      Metadata metadata = SnapshotCopy.copy(store, onDisk, files.replacement());
      files.sealReplacement();
      store.switchFile(files::swapInReplacement, metadata);
    } catch (RuntimeException e) {
      files.abandonReplacement(e);
      throw e;
    }
    files.finishReplacement();
  }

  private byte[] beginSnapshot(byte[] state) {
    checkNoSnapshotIsUnwritten();
    if (state.length > MAX_STATE_BYTES) {
      throw new IllegalArgumentException(
          "A state holds up to " + MAX_STATE_BYTES + " bytes, not " + state.length + ".");
    }
    return state.clone();
  }

  private void checkNoSnapshotIsUnwritten() {
    pages.checkUsable();
    if (store.hasUnwrittenSnapshot()) {
      throw new IllegalStateException("The previous snapshot of the index must be written first.");
    }
  }

  /** Returns the length of the page file. */
  public long fileBytes() {
    return store.fileBytes();
  }

  /** Closes the files. Changes that are in no written snapshot are lost. */
  @Override
  public void close() {
    pages.close();
    files.close();
  }
}
