package io.spillway.index;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Checksummed pages on disk, and the snapshot that is being written.
 *
 * <p>The thread that writes a snapshot shares this object with the index's other users. The monitor
 * guards its fields and the {@link RecordStore}. It is taken after the index's lock, for one page
 * at a time, and is not held during a sync.
 */
final class PageStore {
  private final LazyFile file;
  private final @Nullable BackupFile backup;
  private volatile Metadata opened;

  /** Opened by the first write. Until then the file is as it was found. */
  private volatile @Nullable RecordStore records;

  /** The pages of the unwritten snapshot that have not been handed to MapDB yet. */
  private Map<Integer, byte[]> frozen = new HashMap<>();

  private @Nullable PageSnapshot unwritten;

  /** Without a backup file, pages may be written at any time, and a crash ruins the index. */
  PageStore(LazyFile file, @Nullable BackupFile backup, Metadata opened) {
    this.file = file;
    this.backup = backup;
    this.opened = opened;
  }

  Path path() {
    return file.path();
  }

  synchronized long fileBytes() {
    return records == null ? opened.fileBytes() : records.volume().writtenBytes();
  }

  /** Returns a page's bytes, which the caller must not change. */
  synchronized byte[] read(int page) {
    byte[] bytes = frozen.get(page);
    if (bytes == null) {
      bytes =
          records == null ? RecordTable.read(file, opened.fileBytes(), page) : records.read(page);
      if (!Page.isIntact(page, bytes)) {
        throw new IndexDamagedException(path(), page, "its checksum is wrong");
      }
    }
    return bytes;
  }

  /** Stores a page, in place of any frozen copy. If that fails, nothing has changed. */
  synchronized void write(int page, byte[] bytes) {
    Page.seal(page, bytes);
    records().write(page, bytes);
    frozen.remove(page);
  }

  synchronized boolean hasUnwrittenSnapshot() {
    return unwritten != null;
  }

  synchronized PageSnapshot freeze(Map<Integer, byte[]> pages, Metadata metadata) {
    frozen = pages;
    unwritten = new FrozenPages(metadata);
    return unwritten;
  }

  /** Has another file with the same pages put in this one's place, while no page is being read. */
  synchronized void switchFile(Runnable swap, Metadata ofNewFile) {
    swap.run();
    opened = ofNewFile;
    records = null;
  }

  /** Opens MapDB outside the monitor, so that no reader waits for its classes to load. */
  private RecordStore records() {
    RecordStore open = records;
    return open != null ? open : keepFirst(new RecordStore(file, backup, opened));
  }

  private synchronized RecordStore keepFirst(RecordStore candidate) {
    RecordStore first = Objects.requireNonNullElse(records, candidate);
    records = first;
    return first;
  }

  private synchronized Iterable<Integer> frozenPagesInOrder() {
    return new TreeSet<>(frozen.keySet());
  }

  private synchronized void writeFrozen(int page) {
    // A scratch index may have written a newer version in the meantime.
    byte[] bytes = frozen.get(page);
    if (bytes != null) {
      write(page, bytes);
    }
  }

  private synchronized void writeMetadata(Metadata metadata) {
    RecordStore store = records();
    store.reserve(metadata.pageCount());
    write(Page.METADATA, metadata.withFileBytes(store.volume().length()).toBytes());
    store.commit();
  }

  private synchronized void endSnapshot() {
    unwritten = null;
  }

  /** Owned by the one thread that is writing it. */
  private final class FrozenPages implements PageSnapshot {
    private final Metadata metadata;
    private boolean handedOver;
    private boolean written;

    FrozenPages(Metadata metadata) {
      this.metadata = metadata;
    }

    @Override
    public void write() {
      DoubleWriteVolume volume = records().volume();
      if (!handedOver) {
        for (int page : frozenPagesInOrder()) {
          writeFrozen(page);
        }
        writeMetadata(metadata);
        handedOver = true;
      }
      if (!written) {
        volume.makeDurable();
        written = true;
        endSnapshot();
      }
    }
  }
}
