package io.spillway.behaviour;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** This process's open files, where the system lists them. */
final class OpenFiles {
  private OpenFiles() {}

  static List<Path> under(Path directory) {
    List<Path> open = new ArrayList<>();
    File[] descriptors = new File("/proc/self/fd").listFiles();
    for (File descriptor : Objects.requireNonNullElse(descriptors, new File[0])) {
      try {
        open.add(Files.readSymbolicLink(descriptor.toPath()));
      } catch (IOException e) {
        // It has been closed since it was listed.
      }
    }
    return open.stream().filter(file -> file.startsWith(directory)).toList();
  }
}
