package io.spillway.index;

import java.util.BitSet;
import java.util.HashMap;

/**
 * Copies the pages on disk to a new file, without the free ones. Every page keeps its number, so
 * the trees stay in use meanwhile, and their changed pages fit the new file as they did the old. It
 * reads only the file, which must stay as it is until the copy replaces it.
 */
final class SnapshotCopy {
  /** One sync of the whole copy would hold up the journal's syncs on the same disk. */
  private static final int PAGES_PER_SYNC = 1024;

  private SnapshotCopy() {}

  /** Fills and syncs an empty file, and returns its metadata. */
  static Metadata copy(PageStore source, Metadata snapshot, LazyFile file) {
    // The file counts only once it is renamed, so it needs no backup.
    var target = new PageStore(file, null, Metadata.EMPTY);
    BitSet free = freePages(source, snapshot);
    int copied = 0;
    for (int page = free.nextClearBit(Page.METADATA + 1);
        page <= snapshot.pageCount();
        page = free.nextClearBit(page + 1)) {
      target.write(page, source.read(page));
      if (++copied % PAGES_PER_SYNC == 0) {
        file.sync();
      }
    }
    target.freeze(new HashMap<>(), snapshot).write();
    return snapshot.withFileBytes(target.fileBytes());
  }

  /** Returns the pages that the free list names. The list's own pages are needed. */
  private static BitSet freePages(PageStore source, Metadata snapshot) {
    var space = new PageSpace(source, Index.Safety.DOUBLE_WRITE, 1, snapshot);
    var free = new BitSet();
    space.forEachNamedFreePage(free::set);
    return free;
  }
}
