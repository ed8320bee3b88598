package io.spillway.store;

import io.spillway.journal.Journal;
import io.spillway.journal.JournalCorruptException;
import io.spillway.platform.Platform;

/**
 * A store whose journal is a copy, and so is expected to lack an index. Nothing is appended to it.
 */
public final class CopiedStore {
  private CopiedStore() {}

  /**
   * Brings the index up to date with what has been copied. That reads every new record, and so
   * proves that no damage has come along.
   *
   * @param end where the journal must end
   * @throws JournalCorruptException if a record is damaged
   */
  public static void index(Platform platform, StoreOptions options, long end) {
    try (Journal journal = Journal.open(platform, options.journal())) {
      if (journal.end() != end) {
        throw journal.missing(end);
      }
      LiveIndex index = new Recovery(platform.disk(), options, journal).resumeOrBuild();
      try {
        index.catalogue().save(end);
        index.pages().freeze(index.stateAt(journal, end)).write();
      } finally {
        index.pages().close();
      }
    }
  }
}
