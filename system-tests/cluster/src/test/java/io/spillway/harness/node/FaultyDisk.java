package io.spillway.harness.node;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A node's data directory, and what can happen to it. This is the other end of {@code shim.c}. */
public final class FaultyDisk {
  private static final String UNDO = ".undo";

  private final Path data;
  private final Path state;

  /** A condition that lasts until it is switched off, and may begin while the node runs. */
  public enum Trouble {
    /** No file can grow, and the volume reports no free space. */
    FULL("full"),
    /** Writes and syncs hang. */
    STALLED("stalled");

    private final String file;

    Trouble(String file) {
      this.file = file;
    }
  }

  FaultyDisk(Path home) throws IOException {
    this.state = Files.createDirectories(home.resolve("shim")).toRealPath();
    this.data = state.resolveSibling("data");
  }

  public Path data() {
    return data;
  }

  Map<String, String> environment() {
    return Map.of("SHIM_DATA", data.toString(), "SHIM_STATE", state.toString());
  }

  public void begin(Trouble trouble) throws IOException {
    Files.createFile(state.resolve(trouble.file));
  }

  public void end(Trouble trouble) throws IOException {
    Files.delete(state.resolve(trouble.file));
  }

  /** Loses all that is not synced, or else a random part of it. The node must be down. */
  public int cutPower(RandomGenerator random) throws IOException {
    return cutPower(random.nextBoolean() ? changes -> 0 : changes -> random.nextInt(changes + 1));
  }

  /** Returns the number of writes that had not been synced. */
  int cutPower(IntUnaryOperator keep) throws IOException {
    forgetDeletedFiles();
    int unsynced = 0;
    for (Path undo : undoFiles()) {
      UndoLog log = UndoLog.read(undo);
      if (!log.changes().isEmpty()) {
        log.undo(linkOf(undo), keep);
        unsynced += log.changes().size();
      }
      Files.delete(undo);
      Files.deleteIfExists(linkOf(undo));
    }
    return unsynced;
  }

  /** Frees the files that only the shim's links keep. The node must be down. */
  void forgetDeletedFiles() throws IOException {
    for (Path undo : undoFiles()) {
      Path link = linkOf(undo);
      if (!Files.exists(link) || Files.getAttribute(link, "unix:nlink").equals(1)) {
        Files.deleteIfExists(link);
        Files.delete(undo);
      }
    }
  }

  /** Inverts a byte in a random file, and says which. Zeros are mostly padding, and are spared. */
  public String flipByte(RandomGenerator random) throws IOException {
    // A directory is drawn first, or nearly every flip would hit one of the many body files.
    List<Path> files =
        Directories.filesUnder(data).stream()
            .filter(file -> !file.toString().endsWith(".lock") && hasContent(file))
            .toList();
    Path directory = pick(files.stream().map(Path::getParent).distinct().toList(), random);
    Path file =
        pick(files.stream().filter(it -> it.getParent().equals(directory)).toList(), random);
    byte[] bytes = Files.readAllBytes(file);
    int[] used = IntStream.range(0, bytes.length).filter(at -> bytes[at] != 0).toArray();
    int offset = used[random.nextInt(used.length)];
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(offset);
      out.write(~bytes[offset]);
    }
    return "byte " + offset + " of " + data.relativize(file);
  }

  /** Leaves an empty directory, as a new disk would. The node must be down. */
  public void wipe() throws IOException {
    Directories.delete(data);
    forgetDeletedFiles();
  }

  private static boolean hasContent(Path file) {
    try (var in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(4096);
      return !Arrays.equals(start, new byte[start.length]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path pick(List<Path> paths, RandomGenerator random) {
    return paths.get(random.nextInt(paths.size()));
  }

  private List<Path> undoFiles() throws IOException {
    return Directories.filesUnder(state).stream()
        .filter(file -> file.toString().endsWith(UNDO))
        .toList();
  }

  private static Path linkOf(Path undo) {
    return undo.resolveSibling(undo.getFileName().toString().replace(UNDO, ""));
  }
}
