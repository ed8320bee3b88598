package io.spillway.platform;

import java.nio.file.Path;

/** A file was written in a format that this release does not know. Nothing has been changed. */
public final class NewerFormatException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public NewerFormatException(Path file, int found, int newestKnown) {
    super(
        "%s has format version %s, and this Spillway reads up to version %s. Open the store with the newer release that wrote it."
            .formatted(file, found, newestKnown));
  }
}
