package io.spillway.store;

import io.spillway.index.Index;
import io.spillway.journal.Journal;
import io.spillway.store.command.AppendNumberCommand;
import io.spillway.store.index.Catalogue;
import io.spillway.store.index.IndexCleaner;
import io.spillway.store.index.IndexVisitor;
import io.spillway.store.index.SegmentUsage;

/** An open index, with the catalogue and the visitor that work on it. Not thread-safe. */
record LiveIndex(Index pages, Catalogue catalogue, IndexVisitor visitor, IndexCleaner cleaner) {
  static LiveIndex on(Index pages, long lastNumber) {
    var catalogue = new Catalogue(pages);
    return new LiveIndex(
        pages, catalogue, new IndexVisitor(catalogue, lastNumber), new IndexCleaner(catalogue));
  }

  static LiveIndex at(Index pages, Checkpoint checkpoint) {
    LiveIndex index = on(pages, checkpoint.lastNumber());
    index.visitor.appendNumber(new AppendNumberCommand(checkpoint.lastAppend()), 0);
    return index;
  }

  SegmentUsage usage() {
    return catalogue.usage();
  }

  /** Returns the {@link Checkpoint} to store with a snapshot taken at a journal position. */
  byte[] stateAt(Journal journal, long position) {
    return new Checkpoint(journal.storeId(), position, visitor.lastNumber(), visitor.lastAppend())
        .toBytes();
  }
}
