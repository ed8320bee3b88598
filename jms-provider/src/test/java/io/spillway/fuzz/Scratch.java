package io.spillway.fuzz;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Directories for targets that need real files, which go when the JVM exits. */
final class Scratch {
  private Scratch() {}

  static Path directoryFor(String... files) {
    try {
      Path directory = Files.createTempDirectory("spillway-fuzz-");
      directory.toFile().deleteOnExit();
      Arrays.stream(files).forEach(name -> directory.resolve(name).toFile().deleteOnExit());
      return directory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
