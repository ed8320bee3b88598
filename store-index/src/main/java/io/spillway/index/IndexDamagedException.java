package io.spillway.index;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The index cannot be trusted. Close it, {@linkplain Index#delete delete} it and rebuild it. */
public final class IndexDamagedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Reports an index that its user has found it cannot trust. */
  public IndexDamagedException(Path directory, String reason) {
    super("The index in " + directory + " " + reason);
  }

  IndexDamagedException(Path file, long page, String problem) {
    this(file, page, problem, null);
  }

  IndexDamagedException(Path file, long page, String problem, @Nullable Throwable cause) {
    super(
        "The index file %s is damaged at page %s: %s. It must be rebuilt from the journal."
            .formatted(file, page, problem),
        cause);
  }
}
