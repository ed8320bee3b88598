package io.spillway.store.body;

import java.nio.file.Path;

/** A body's file is missing, or does not hold what was written to it. */
public final class BodyDamagedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String file;
  private final long offset;
  private final String problem;

  BodyDamagedException(Path file, long offset, String problem) {
    this(file, offset, problem, "is damaged at offset %s: %s".formatted(offset, problem));
  }

  BodyDamagedException(Path file) {
    this(file, 0, "the file is missing", "is missing");
  }

  private BodyDamagedException(Path file, long offset, String problem, String sentence) {
    super("The body file " + file + " " + sentence + ".");
    this.file = file.toString();
    this.offset = offset;
    this.problem = problem;
  }

  public Path file() {
    return Path.of(file);
  }

  public long offset() {
    return offset;
  }

  public String problem() {
    return problem;
  }
}
