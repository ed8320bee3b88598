package io.spillway.store.body;

import java.nio.file.Path;

/** A body's file is missing, or does not hold what was written to it. */
public final class BodyDamagedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BodyDamagedException(Path file, long offset, String problem) {
    super("The body file %s is damaged at offset %s: %s.".formatted(file, offset, problem));
  }

  BodyDamagedException(Path file) {
    super("The body file %s is missing.".formatted(file));
  }
}
