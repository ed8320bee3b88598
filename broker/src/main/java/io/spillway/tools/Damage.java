package io.spillway.tools;

import java.nio.file.Path;
import java.util.List;

/** One damaged stretch of a journal, or one damaged body file, and what it costs. */
public final class Damage {
  private final Path file;
  private final long offset;
  private final long length;
  private final String problem;
  private final List<String> affected;

  Damage(Path file, long offset, long length, String problem, List<String> affected) {
    this.file = file;
    this.offset = offset;
    this.length = length;
    this.problem = problem;
    this.affected = List.copyOf(affected);
  }

  public Path file() {
    return file;
  }

  public long offset() {
    return offset;
  }

  /** Returns how many bytes are damaged; 0 if the file is missing, or is a body file. */
  public long length() {
    return length;
  }

  /**
   * Returns a sentence for each thing that was lost here. They are read from the damaged bytes, and
   * so are likely but not certain.
   */
  public List<String> affected() {
    return affected;
  }

  @Override
  public String toString() {
    return file + " at offset " + offset + ": " + problem + ". " + String.join(" ", affected);
  }
}
