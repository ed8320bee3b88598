package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/**
 * How much a test of bounded memory puts through how small a heap.
 *
 * @param restingDiskBytes the most that an emptied store may keep on disk: a few segments, and an
 *     index file too small to be worth compacting
 */
record Scale(
    int heapMib, long smallMessages, long kibMessages, String settings, long restingDiskBytes)
    implements Serializable {
  /** The heap leaves room for every bounded buffer to be full at once, which takes some 27 MiB. */
  static final Scale REDUCED =
      new Scale(
          48,
          600_000,
          160_000,
          "memoryLimit=8MB&journalFileSize=1MB&spillFileSize=1MB",
          48 * Numbered.MIB);

  /** With the default settings. */
  static final Scale FULL = new Scale(128, 10_000_000, 2 * Numbered.MIB, "", 256 * Numbered.MIB);

  Site siteIn(Path folder) {
    return Site.in(folder, settings);
  }

  ChildJvm start(Path folder, ChildJvm.Program program) throws IOException {
    return ChildJvm.start(folder, List.of("-Xmx" + heapMib + "m"), program);
  }

  /** Runs a program to its end, and passes on the figures that it printed. */
  void run(Path folder, ChildJvm.Program program) throws IOException, InterruptedException {
    try (ChildJvm child = start(folder, program)) {
      List<String> output = child.awaitSuccess();
      output.forEach(System.out::println);
      assertThat(output).noneMatch(line -> line.contains("ERROR") || line.contains("WARN"));
    }
  }
}
