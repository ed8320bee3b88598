package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.packaging.application.RemoteClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client of a server, which has excluded {@code spillway-broker}. */
class ClientWithoutBrokerIT {
  private static final Path SERVER_JAR = Path.of("../../server/target/spillway.jar");
  private static final Pattern READY = Pattern.compile("Spillway is ready at (tcp://\\S+:\\d+)\\D");

  @TempDir static Path folder;
  private static Process server;
  private static String url;
  private static Application client;

  @BeforeAll
  static void startServerAndCompileClient() throws IOException {
    Path log = folder.resolve("server.log");
    String jar = SERVER_JAR.toAbsolutePath().toString();
    server =
        new ProcessBuilder(Application.JAVA, "-Xmx256m", "-jar", jar, "start", "--port", "0")
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    // The compiler insists on an optional module that is required transitively. The JVM does not.
    client = Application.compile(RemoteClient.class, folder, Application.allJars());
    await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !server.isAlive() || READY.matcher(Files.readString(log)).find());
    String output = Files.readString(log);
    Matcher ready = READY.matcher(output);
    assertThat(ready.find()).as(output).isTrue();
    url = ready.group(1);
  }

  @AfterAll
  static void stopServer() {
    server.destroyForcibly().onExit().join();
  }

  @Test
  void itsJarsComeToLessThanTwoMegabytes() throws IOException {
    List<Path> jars = Application.clientJars();

    assertThat(jars)
        .map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*\\.jar$", ""))
        .containsExactlyInAnyOrder("spillway-jms", "spillway-core", "jakarta.jms-api", "slf4j-api");
    assertThat(jars.stream().mapToLong(jar -> jar.toFile().length()).sum()).isLessThan(2_000_000);
  }

  @Test
  void onTheClassPathOnlyAnEmbeddedBrokerIsRefused() throws Exception {
    assertOnlyAnEmbeddedBrokerIsRefused(client.runOnClassPath(Application.clientJars(), url));
  }

  @Test
  void onTheModulePathOnlyAnEmbeddedBrokerIsRefused() throws Exception {
    assertOnlyAnEmbeddedBrokerIsRefused(client.runOnModulePath(Application.clientJars(), url));
  }

  private static void assertOnlyAnEmbeddedBrokerIsRefused(List<String> output) {
    assertThat(output).hasSize(3).startsWith("Depth 1", "Received tea");
    assertThat(output.get(2)).contains("vm://", "io.spillway:spillway-broker");
  }
}
