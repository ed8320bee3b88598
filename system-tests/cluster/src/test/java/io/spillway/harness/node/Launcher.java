package io.spillway.harness.node;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Makes the command of a node's JVM: the product's classes, with the shim preloaded. */
public final class Launcher {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private final Path home;
  private final Path shim;
  private final Path archive;
  private final List<Path> classPath = new ArrayList<>();

  /** Needs a C compiler. Classes that are in {@code overrides} replace the product's. */
  public Launcher(Path home, List<Path> overrides) throws IOException {
    this.home = Files.createDirectories(home);
    this.shim = home.resolve("shim.so");
    this.archive = home.resolve("classes.jsa");
    Path source = home.resolve("shim.c");
    try (InputStream in = Launcher.class.getResourceAsStream("shim.c")) {
      Files.copy(in, source);
    }
    run("cc", "-shared", "-fPIC", "-Wall", "-o", shim.toString(), source.toString(), "-ldl");
    classPath.addAll(overrides);
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      // The server brings its own logger.
      if (Files.exists(Path.of(entry)) && !entry.contains("slf4j-simple")) {
        classPath.add(Path.of(entry));
      }
    }
  }

  /** Runs a program to its end, which must be a success. */
  static void run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = process.inputReader().lines().collect(joining("\n"));
    assertThat(process.onExit().join().exitValue()).as("%s: %s", command[0], output).isZero();
  }

  /**
   * Archives the classes that a node has loaded, which halves the cost of each later start. It
   * takes some seconds, so only a long run gains.
   */
  void shareClasses(Path classList) throws IOException {
    for (int i = 0; i < classPath.size(); i++) {
      // The JVM archives only classes that come from jars.
      if (Files.isDirectory(classPath.get(i))) {
        Path jar = home.resolve(i + ".jar");
        ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "-c0f",
                jar.toString(),
                "-C",
                classPath.get(i).toString(),
                ".");
        classPath.set(i, jar);
      }
    }
    // The node is still writing the list, so its last line may be incomplete.
    List<String> lines = Files.readAllLines(classList);
    Path whole = Files.write(home.resolve("classes.txt"), lines.subList(0, lines.size() - 1));
    run(
        JAVA,
        "-Xshare:dump",
        "-XX:SharedClassListFile=" + whole,
        "-XX:SharedArchiveFile=" + archive,
        "-cp",
        classPath());
  }

  /** Until there is an archive, the JVM lists the classes that it loads in {@code classList}. */
  ProcessBuilder java(Path classList, String... mainClassAndArguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                JAVA,
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // Or loading the classes would cost several full collections.
                "-XX:MetaspaceSize=128m",
                "--enable-native-access=ALL-UNNAMED",
                // A killed JVM leaves its native libraries behind.
                "-Djava.io.tmpdir=" + classList.getParent(),
                Files.exists(archive)
                    ? "-XX:SharedArchiveFile=" + archive
                    : "-XX:DumpLoadedClassList=" + classList,
                "-cp",
                classPath()));
    command.addAll(List.of(mainClassAndArguments));
    var builder = new ProcessBuilder(command);
    builder.environment().put("LD_PRELOAD", shim.toString());
    return builder;
  }

  private String classPath() {
    return classPath.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }
}
