package io.spillway.harness.node;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.harness.node.FaultyDisk.Trouble;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Checks that the shim sees each way in which Java writes and syncs. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class FaultyDiskTest {
  private static Launcher launcher;

  @TempDir Path home;
  private FaultyDisk disk;

  @BeforeAll
  static void compileTheShim(@TempDir Path directory) throws IOException {
    launcher = new Launcher(directory, List.of());
  }

  @BeforeEach
  void makeTheDisk() throws IOException {
    disk = new FaultyDisk(home);
    Files.createDirectories(disk.data());
  }

  @Test
  void aPowerCutLeavesExactlyWhatWasSynced() throws IOException {
    runWriter();
    disk.cutPower(changes -> 0);

    assertThat(disk.data().resolve("renamed")).hasContent("a".repeat(1024));
    assertThat(disk.data().resolve("replaced")).hasContent("old");
    assertThat(disk.data().resolve("copied")).isEmptyFile();
    assertThat(disk.data().resolve("dsync")).hasContent("safe");
  }

  @Test
  void sectorsReachTheDiskInAnyOrder() throws IOException {
    runWriter();
    for (String other : List.of("replaced", "copied", "dsync")) {
      Files.delete(disk.data().resolve(other));
    }
    var asked = new AtomicInteger();
    // The size is asked for first, and then the sectors 2, 0 and 1.
    disk.cutPower(changes -> asked.getAndIncrement() % 3 == 0 ? changes : 0);

    assertThat(disk.data().resolve("renamed"))
        .hasContent("a".repeat(512) + "b".repeat(512) + "\0".repeat(512));
  }

  @Test
  void noFileGrowsOnAFullDisk() throws IOException {
    disk.begin(Trouble.FULL);

    assertThat(runWriter()).contains("0 bytes are free", "No space left on device");
  }

  private String runWriter() throws IOException {
    ProcessBuilder command =
        launcher.java(home.resolve("classes.txt"), Writer.class.getName(), disk.data().toString());
    command.environment().putAll(disk.environment());
    Path output = home.resolve("output");
    command.redirectErrorStream(true).redirectOutput(output.toFile()).start().onExit().join();
    return Files.readString(output);
  }

  static final class Writer {
    public static void main(String[] args) throws IOException {
      Path data = Path.of(args[0]);
      System.out.println(data.toFile().getUsableSpace() + " bytes are free");
      Path file = data.resolve("file");
      try (var bytes = new RandomAccessFile(file.toFile(), "rw");
          var channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
        bytes.writeBytes("a".repeat(1024));
        channel.force(false);
        channel.write(new ByteBuffer[] {text("b".repeat(512)), text("b".repeat(512))});
        channel.write(text("c".repeat(512)), 1024);
      }
      Files.move(file, data.resolve("renamed"));
      Files.writeString(
          data.resolve("dsync"), "safe", StandardOpenOption.CREATE, StandardOpenOption.DSYNC);
      Files.copy(data.resolve("dsync"), data.resolve("copied"));
      try (var bytes = new RandomAccessFile(data.resolve("replaced").toFile(), "rw")) {
        bytes.writeBytes("old");
        bytes.getFD().sync();
      }
      Files.writeString(data.resolve("replaced"), "newer");
      Files.writeString(data.resolve("replaced"), "!", StandardOpenOption.APPEND);
    }

    private static ByteBuffer text(String text) {
      return ByteBuffer.wrap(text.getBytes(US_ASCII));
    }
  }
}
