package io.spillway.simulation;

import java.nio.file.Path;

/** Decides what becomes of each operation on a simulated disk. */
@FunctionalInterface
interface Interference {
  Interference NONE = (operation, path) -> Verdict.PROCEED;

  enum Operation {
    READ,
    CREATE,
    WRITE,
    TRUNCATE,
    SYNC,
    RENAME,
    DELETE,
    SYNC_DIRECTORY
  }

  enum Verdict {
    PROCEED,
    /** Report success, and do nothing. */
    IGNORE,
    /** Report an I/O error. A write is cut short, and a sync forgets what it should have saved. */
    FAIL,
    /** End the process. A write is cut short. */
    CRASH
  }

  Verdict on(Operation operation, Path path);

  /** Asks another if this one has no objection. */
  default Interference or(Interference other) {
    return (operation, path) -> {
      Verdict verdict = on(operation, path);
      return verdict == Verdict.PROCEED ? other.on(operation, path) : verdict;
    };
  }
}
