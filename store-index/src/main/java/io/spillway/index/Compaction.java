package io.spillway.index;

import java.util.HashMap;

/**
 * Copies the pages in use to a new file, numbering them afresh. It holds one path from the root of
 * the catalogue to a leaf, however large the trees are. Runs under the index's lock.
 */
final class Compaction {
  private final PageSpace source;
  private final PageStore target;
  private int pageCount = Page.METADATA;

  private Compaction(PageSpace source, PageStore target) {
    this.source = source;
    this.target = target;
  }

  /** Fills and syncs an empty file, and returns its metadata. */
  static Metadata copy(PageSpace source, LazyFile file, byte[] state) {
    // The file counts only once it is renamed, so it needs no backup.
    return new Compaction(source, new PageStore(file, null, Metadata.EMPTY)).copyAll(state);
  }

  private Metadata copyAll(byte[] state) {
    long root = source.catalogueRoot();
    long newRoot = root == Page.NONE ? Page.NONE : copyUnder(source.node(root), true);
    var metadata = new Metadata(pageCount, newRoot, Page.NONE, 0, 0, state);
    target.freeze(new HashMap<>(), metadata).write();
    return metadata.withFileBytes(target.fileBytes());
  }

  /** Copies a node with all that it links to, and returns the copy's page. */
  private int copyUnder(Node node, boolean inCatalogue) {
    Node copy = node.copyAs(++pageCount);
    for (int at = 0; at < node.count(); at++) {
      if (!node.isLeaf()) {
        copy.setLink(at, copyUnder(source.child(node, at), inCatalogue));
      } else if (inCatalogue) {
        copy.setLink(at, copyUnder(source.node(node.link(at)), false));
      }
    }
    target.write(copy.page(), copy.toBytes());
    return copy.page();
  }
}
