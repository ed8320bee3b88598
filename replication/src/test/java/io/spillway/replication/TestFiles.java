package io.spillway.replication;

import io.spillway.platform.Platform;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files under a directory. */
record TestFiles(Path root) {
  /** Returns every file and folder, each folder after what it holds. */
  List<Path> reversed() {
    try (Stream<Path> all = Files.walk(root)) {
      return all.sorted(Comparator.reverseOrder()).toList();
    } catch (IOException | UncheckedIOException e) {
      return Files.exists(root)
          ? reversed()
          : List.of(); // A running node has deleted one meanwhile.
    }
  }

  /** Returns, in order, the files whose path within the directory matches a pattern. */
  List<Path> matching(String pattern) {
    return reversed().stream()
        .filter(
            path -> Files.isRegularFile(path) && root.relativize(path).toString().matches(pattern))
        .sorted()
        .toList();
  }

  long bytes(String pattern) {
    return matching(pattern).stream().mapToLong(path -> path.toFile().length()).sum();
  }

  Map<Path, ByteBuffer> contents() throws IOException {
    Map<Path, ByteBuffer> contents = new TreeMap<>();
    for (Path path : matching(".*")) {
      contents.put(path, ByteBuffer.wrap(Files.readAllBytes(path)));
    }
    return contents;
  }

  static void flipByte(Path path, long offset) throws IOException {
    try (var file = new RandomAccessFile(path.toFile(), "rw")) {
      file.seek(offset);
      int old = file.read();
      file.seek(offset);
      file.write(old ^ 0x10);
    }
  }

  static void delete(Path path) {
    Platform.system().disk().delete(path);
  }
}
