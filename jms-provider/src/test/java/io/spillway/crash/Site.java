package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.testing.TestBroker;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A data directory and its broker's settings, in a form that a child JVM can be given.
 *
 * @param settings the options of a URL, joined by {@code &}
 */
record Site(File directory, String settings) implements Serializable {
  static Site in(Path folder, String... settings) {
    return new Site(folder.resolve("data").toFile(), String.join("&", settings));
  }

  String url() {
    return "vm://site?dataDir=" + directory + (settings.isEmpty() ? "" : "&" + settings);
  }

  RunningBroker open() {
    return open(Platform.system());
  }

  /** Opens a broker that takes no checkpoint, and changes no file unless it is asked to. */
  RunningBroker openWithoutBackgroundWork() {
    Platform real = Platform.system();
    Scheduler idle = (name, step) -> real.scheduler().start(name, () -> Scheduler.UNTIL_WOKEN);
    return open(new Platform(real.disk(), real.clock(), idle));
  }

  RunningBroker open(Platform platform) {
    return new RunningBroker(new TestBroker(platform, directory.toPath(), settings));
  }

  /**
   * Copies the files as they are, so that one can be examined while the other stays as it was left.
   */
  Site copyTo(Path folder) throws IOException {
    Site copy = in(folder, settings);
    for (Path file : files()) {
      Path target = copy.directory.toPath().resolve(directory.toPath().relativize(file));
      Files.createDirectories(target.getParent());
      Files.copy(file, target);
    }
    return copy;
  }

  /** Returns the size of all files. A broker may be adding and deleting some meanwhile. */
  long diskBytes() {
    return files().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** Waits until the files take less than some size. */
  void awaitDiskBelow(long bytes) {
    await()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(() -> assertThat(diskBytes()).as("bytes on disk").isLessThan(bytes));
  }

  List<Path> files() {
    return filesUnder(directory);
  }

  /** Returns the journal's segments. */
  List<Path> segments() {
    return filesUnder(new File(directory, "journal")).stream()
        .filter(file -> file.toString().endsWith(".log"))
        .toList();
  }

  void deleteIndex() throws IOException {
    for (Path file : indexFiles()) {
      Files.delete(file);
    }
  }

  /** Overwrites the index with noise, keeping only the size of each file. */
  void garbleIndex() throws IOException {
    for (Path file : indexFiles()) {
      byte[] noise = new byte[(int) Files.size(file)];
      new Random(1).nextBytes(noise);
      Files.write(file, noise);
    }
  }

  boolean hasIndex() {
    return new File(directory, "index/index.pages").length() > 0;
  }

  private List<Path> indexFiles() {
    assertThat(hasIndex()).as("there is an index").isTrue();
    return filesUnder(new File(directory, "index"));
  }

  private static List<Path> filesUnder(File file) {
    File[] children = file.listFiles();
    if (children == null) {
      return file.isFile() ? List.of(file.toPath()) : List.of();
    }
    return Stream.of(children).sorted().flatMap(child -> filesUnder(child).stream()).toList();
  }
}
