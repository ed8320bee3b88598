package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@code spillway migrate} in a JVM of its own, with a small heap. */
final class Migration implements AutoCloseable {
  private static final String MAIN = "io.spillway.server.cli.Main";

  private final Process process;
  private final Path output;

  /** The peers' jars come from this class path, and the child's own class path has none of them. */
  static List<String> peerJars() {
    return classPath()
        .filter(entry -> entry.endsWith(".jar") && !entry.contains("spillway-"))
        .map(jar -> "--jars=" + jar)
        .toList();
  }

  private static Stream<String> classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
  }

  Migration(Path directory, Peer peer, String target, List<String> jars, String... arguments)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-cp"));
    command.add(
        classPath()
            .filter(entry -> !entry.matches(".*(activemq|artemis|test-classes).*"))
            .collect(Collectors.joining(File.pathSeparator)));
    command.addAll(List.of(MAIN, "migrate", "--idle=6s", "--to=" + target));
    command.add("--from=" + peer.writeJndiFile(directory.resolve("jndi.properties")));
    command.addAll(jars);
    command.addAll(List.of(arguments));
    output = Files.createTempFile(directory, "output", ".txt");
    process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
  }

  static String targetUrl(Path directory) {
    return "vm://migrated?dataDir=" + directory.resolve("target");
  }

  String output() throws IOException {
    return Files.readString(output);
  }

  /** Waits for the end, and returns the output. */
  String exitsWith(int status) throws Exception {
    int actual = process.waitFor();
    assertThat(actual).as(output()).isEqualTo(status);
    return output();
  }

  /** Kills it, as {@code kill -9} does, once it has reported so many messages. */
  void killAfter(int moved) throws Exception {
    Pattern progress = Pattern.compile("([\\d,]+) moved so far");
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(20))
        .until(
            () ->
                !process.isAlive()
                    || progress
                        .matcher(output())
                        .results()
                        .anyMatch(
                            line -> Integer.parseInt(line.group(1).replace(",", "")) >= moved));
    assertThat(process.isAlive()).as(output()).isTrue();
    close();
  }

  /** Waits until its output has a match, while it is still running. */
  void awaitOutput(String regex) throws Exception {
    await()
        .atMost(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> !process.isAlive() || Pattern.compile(regex).matcher(output()).find());
    assertThat(process.isAlive()).as(output()).isTrue();
  }

  @Override
  public void close() throws InterruptedException {
    process.destroyForcibly().waitFor();
  }
}
