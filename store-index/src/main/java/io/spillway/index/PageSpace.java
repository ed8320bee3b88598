package io.spillway.index;

import io.spillway.index.Index.Safety;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * The pages as the trees see them: hands out nodes, checks the links between them, and keeps the
 * free list. Guarded by the index's lock.
 *
 * <p>The free list is a chain of pages that are free themselves. In each, the first row links to
 * the next and the others name free pages, so freeing five hundred pages changes only one.
 */
final class PageSpace {
  private final Path path;
  private final Safety safety;
  private final int cachePages;
  private PageCache cache;
  private int pageCount;
  private long catalogueRoot;
  private long freeListHead;
  private int freePages;
  private long shapeVersion;
  private int unfinishedReshapes;
  private int dirtyPagesAtRefusal;
  private boolean closed;
  private volatile boolean writesArePaused;

  PageSpace(PageStore store, Safety safety, int cachePages, Metadata metadata) {
    this.path = store.path();
    this.safety = safety;
    this.cachePages = cachePages;
    moveTo(store, metadata);
  }

  /** Forgets every page and starts over from a store's metadata. */
  void moveTo(PageStore store, Metadata metadata) {
    cache = new PageCache(store, safety, cachePages);
    pageCount = metadata.pageCount();
    catalogueRoot = metadata.catalogueRoot();
    freeListHead = metadata.freeListHead();
    freePages = metadata.freePages();
    shapeVersion++;
  }

  Metadata metadata(byte[] state) {
    return new Metadata(pageCount, catalogueRoot, freeListHead, freePages, 0, state);
  }

  long catalogueRoot() {
    return catalogueRoot;
  }

  void setCatalogueRoot(long page) {
    catalogueRoot = page;
  }

  Node node(long page) {
    return cache.get(checked(page));
  }

  /** Levels must fall by one at each step, so no descent can go round in a circle. */
  Node child(Node parent, int at) {
    Node child = node(parent.link(at));
    if (child.level() != parent.level() - 1
        || !child.hasShape(parent.keyWords(), parent.valueWords())) {
      throw damaged(child.page(), "it does not belong under page " + parent.page());
    }
    return child;
  }

  /** Returns the node, which may be changed until the current operation ends. */
  Node edit(Node node) {
    cache.markDirty(node);
    return node;
  }

  /** Returns an empty node, ready to be changed. */
  Node allocate(int level, int keyWords, int valueWords) {
    int page;
    if (freeListHead == Page.NONE) {
      pageCount = Math.incrementExact(pageCount);
      page = pageCount;
    } else {
      page = takeFreePage();
    }
    return edit(new Node(page, level, keyWords, valueWords));
  }

  private int takeFreePage() {
    Node list = freeList(freeListHead);
    int last = list.count() - 1;
    long link = list.link(last);
    freePages--;
    if (last > 0) {
      edit(list).remove(last);
      return checked(link);
    }
    freeListHead = link;
    cache.drop(list.page());
    return list.page();
  }

  void free(long page) {
    cache.drop(checked(page));
    if (++freePages >= pageCount) {
      throw damaged(page, "more pages were freed than the file has");
    }
    Node list = freeListHead == Page.NONE ? null : freeList(freeListHead);
    if (list == null || list.isFull()) {
      edit(new Node((int) page, 0, 0, 1)).insert(0, new long[] {freeListHead});
      freeListHead = page;
    } else {
      edit(list).insert(list.count(), new long[] {page});
    }
  }

  private Node freeList(long page) {
    Node list = node(page);
    if (!list.hasShape(0, 1)) {
      throw damaged(page, "it is both in use and on the free list");
    }
    return list;
  }

  /** Visits the free pages, apart from those that hold the free list. */
  void forEachNamedFreePage(IntConsumer action) {
    int left = freePages;
    for (long page = freeListHead; page != Page.NONE; page = freeList(page).link(0)) {
      Node list = freeList(page);
      left -= list.count();
      if (left < 0) {
        throw damaged(page, "the free list is longer than the metadata says");
      }
      for (int at = 1; at < list.count(); at++) {
        action.accept(checked(list.link(at)));
      }
    }
  }

  int cachePages() {
    return cachePages;
  }

  long usedBytes() {
    return (long) (pageCount - freePages) * Page.BYTES;
  }

  /** Returns what the pages' numbers take: a place in MapDB's table, and one in the free list. */
  long numberingBytes() {
    return ((long) pageCount + freePages) * Long.BYTES;
  }

  /** Returns a number that changes whenever a key may have moved to another page. */
  long shapeVersion() {
    return shapeVersion;
  }

  /** Starts a change to several pages. If it never ends, the index refuses all further use. */
  void beginReshape() {
    unfinishedReshapes++;
  }

  void endReshape() {
    unfinishedReshapes--;
    shapeVersion++;
  }

  void checkUsable() {
    if (closed) {
      throw new IllegalStateException("The index is closed.");
    }
    if (unfinishedReshapes > 0) {
      throw damaged(Page.METADATA, "an earlier change to a tree failed halfway");
    }
  }

  /** Keeps a scratch index within its cache. Call it between operations. */
  void makeRoom() {
    if (!writesArePaused) {
      cache.writeBackExcess();
    }
  }

  /** Writes a scratch index's changed pages, and keeps later changes in memory from then on. */
  void pauseWrites() {
    cache.writeBackTo(0);
    writesArePaused = true;
  }

  /** Any thread may call it, with no lock. */
  void resumeWrites() {
    writesArePaused = false;
  }

  /** Like {@link #makeRoom}, for removals, which must get past a full disk. */
  void tryToMakeRoom() {
    if (dirtyPages() == dirtyPagesAtRefusal) {
      return; // Asking the disk again for every row would slow the drain that frees it.
    }
    try {
      makeRoom();
    } catch (UncheckedIOException e) {
      // The pages stay in memory, and the next put reports the failure.
      dirtyPagesAtRefusal = dirtyPages();
    }
  }

  int dirtyPages() {
    return cache.dirtyPages();
  }

  Map<Integer, byte[]> takeDirtyPages() {
    return cache.takeDirtyPages();
  }

  IndexDamagedException damaged(long page, String problem) {
    return new IndexDamagedException(path, page, problem);
  }

  void close() {
    closed = true;
  }

  private int checked(long page) {
    if (page <= Page.METADATA || page > pageCount) {
      throw damaged(page, "a link leads there, but the last page is " + pageCount);
    }
    return (int) page;
  }
}
