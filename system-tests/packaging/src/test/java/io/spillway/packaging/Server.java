package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The runnable jar, serving on a free port of loopback. */
final class Server implements AutoCloseable {
  private static final Path JAR = Path.of("../../server/target/spillway.jar").toAbsolutePath();
  private static final Pattern READY = Pattern.compile("Spillway is ready at (tcp://\\S+:\\d+)\\D");

  private final Path log;
  private final Process process;

  Server(Path folder) throws IOException {
    log = folder.resolve("server.log");
    String jar = JAR.toString();
    process =
        new ProcessBuilder(Application.JAVA, "-Xmx256m", "-jar", jar, "start", "--port", "0")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  String awaitUrl() throws IOException {
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !process.isAlive() || READY.matcher(Files.readString(log)).find());
    String output = Files.readString(log);
    Matcher ready = READY.matcher(output);
    assertThat(ready.find()).as(output).isTrue();
    return ready.group(1);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
