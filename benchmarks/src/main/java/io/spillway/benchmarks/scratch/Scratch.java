package io.spillway.benchmarks.scratch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A new directory, which closing deletes with all that is in it. */
public record Scratch(Path path) implements AutoCloseable {
  /** Not the system's temporary folder, which is often in memory, where a sync costs nothing. */
  public static final Path DEFAULT_PARENT = Path.of("benchmarks", "target", "data");

  public static Scratch in(Path parent) throws IOException {
    Files.createDirectories(parent);
    return new Scratch(Files.createTempDirectory(parent, "trial").toAbsolutePath());
  }

  @Override
  public void close() throws IOException {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
