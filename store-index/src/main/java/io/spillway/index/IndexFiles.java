package io.spillway.index;

import io.spillway.index.Index.Safety;
import io.spillway.platform.Disk;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The files in an index's directory, and the order of steps that lets a crash interrupt their
 * opening, replacement or deletion. Guarded by the index's lock, except that an online compaction
 * runs without it: others then only read the page file, through the {@link PageStore}.
 */
final class IndexFiles {
  private static final String PAGES = "index.pages";
  private static final String BACKUP = "index.backup";
  private static final String REPLACEMENT = "index.compacting";
  private static final String REPLACED = "index.replaced";

  private final Disk disk;
  private final Path directory;
  private final LazyFile pages;
  private final LazyFile replacement;
  private final LazyFile replaced;
  private final LazyFile backupFile;
  private final BackupFile backup;

  IndexFiles(Disk disk, Path directory) {
    this.disk = disk;
    this.directory = directory;
    this.pages = new LazyFile(disk, directory, PAGES, /* readOnly= */ false);
    this.replacement = new LazyFile(disk, directory, REPLACEMENT, /* readOnly= */ false);
    this.replaced = new LazyFile(disk, directory, REPLACED, /* readOnly= */ false);
    this.backupFile = new LazyFile(disk, directory, BACKUP, /* readOnly= */ false);
    this.backup = new BackupFile(backupFile);
  }

  LazyFile pages() {
    return pages;
  }

  @Nullable BackupFile backupFor(Safety safety) {
    return safety == Safety.DOUBLE_WRITE ? backup : null;
  }

  void checkVersion() {
    try (LazyFile pagesToRead = new LazyFile(disk, directory, PAGES, /* readOnly= */ true);
        LazyFile backupToRead = new LazyFile(disk, directory, BACKUP, /* readOnly= */ true)) {
      Metadata.read(pagesToRead);
      new BackupFile(backupToRead).readHeader();
    } catch (IndexDamagedException unreadable) {
      return; // Opening the index finds the same damage, and leads to a rebuild.
    }
  }

  /** Repairs whatever a crash left, and returns the metadata of the last snapshot. */
  Metadata recover() {
    if (!pages.exists() && replaced.exists()) {
      backup.discard();
      disk.rename(replaced.path(), pages.path());
    }
    checkVersion();
    if (!pages.exists()) {
      delete();
      return Metadata.EMPTY;
    }
    try {
      // After a mere kill, a power cut could still undo the rename that ended a compaction.
      pages.syncDirectoryEntry();
      replacement.delete();
      replaced.delete();
      backup.repair(pages);
      return pages.size() == 0 ? Metadata.EMPTY : readMetadata();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  Metadata readMetadata() {
    Metadata metadata = Metadata.read(pages);
    if (metadata == null) {
      throw new IndexDamagedException(
          pages.path(), Page.METADATA, "it is not the metadata page of a Spillway index");
    }
    if (pages.size() < metadata.fileBytes()) {
      throw new IndexDamagedException(
          pages.path(),
          metadata.pageCount(),
          "the file has " + pages.size() + " of its " + metadata.fileBytes() + " bytes");
    }
    return metadata;
  }

  /** Returns an empty file for a compaction to fill. */
  LazyFile replacement() {
    replacement.delete();
    replaced.delete();
    return replacement;
  }

  /** Readies the filled and synced replacement to become the page file. */
  void sealReplacement() {
    // The backup's blocks belong to the old file, and must never be copied to the new one.
    backup.discard();
    replacement.release();
  }

  /** Makes the replacement the page file. Its new name is not synced yet. */
  void installReplacement() {
    pages.release();
    disk.rename(replacement.path(), pages.path());
  }

  /**
   * As {@link #installReplacement}, but quickly: the old file is kept, since deleting it is slow.
   */
  void swapInReplacement() {
    pages.release();
    disk.rename(pages.path(), replaced.path());
    try {
      installReplacement();
    } catch (UncheckedIOException e) {
      throw new IndexDamagedException(pages.path(), Page.NONE, "it could not be replaced", e);
    }
  }

  /** Makes the replacement's new name durable, and deletes the old file. */
  void finishReplacement() {
    pages.syncDirectoryEntry();
    disk.deleteInPieces(replaced.path());
  }

  void abandonReplacement(RuntimeException reason) {
    try {
      replacement.delete();
    } catch (RuntimeException e) {
      reason.addSuppressed(e);
    }
  }

  void delete() {
    if (!pages.exists() && !backupFile.exists() && !replacement.exists() && !replaced.exists()) {
      return;
    }
    try {
      // The page file goes first: without its backup, half a snapshot might pass for a whole one.
      replaced.delete();
      pages.delete();
      disk.syncDirectory(directory);
      backup.discard();
      replacement.delete();
      disk.syncDirectory(directory);
    } finally {
      backupFile.release();
    }
  }

  void close() {
    try (backupFile;
        replacement) {
      pages.close();
    }
  }
}
