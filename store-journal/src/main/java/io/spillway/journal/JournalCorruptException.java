package io.spillway.journal;

import java.nio.file.Path;

/** Bytes that had been synced are damaged or gone. The journal's files have been left as found. */
public final class JournalCorruptException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  JournalCorruptException(Path file, long offset, String what) {
    super(
        "The journal is corrupt in %s at offset %s: %s. The file has been left as it is; copy the data directory before any repair."
            .formatted(file, offset, what));
  }
}
