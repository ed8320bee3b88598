package io.spillway.harness.node;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Whole trees of files. A directory that is missing counts as empty. */
public final class Directories {
  private Directories() {}

  static List<Path> filesUnder(Path root) throws IOException {
    return deepestFirst(root).stream().filter(Files::isRegularFile).toList();
  }

  public static void delete(Path root) throws IOException {
    for (Path path : deepestFirst(root)) {
      Files.delete(path);
    }
  }

  static void copy(Path from, Path to) throws IOException {
    for (Path file : filesUnder(from)) {
      Path copy = to.resolve(from.relativize(file));
      Files.createDirectories(copy.getParent());
      Files.copy(file, copy);
    }
  }

  private static List<Path> deepestFirst(Path root) throws IOException {
    try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      return paths.sorted(Comparator.reverseOrder()).toList();
    }
  }
}
