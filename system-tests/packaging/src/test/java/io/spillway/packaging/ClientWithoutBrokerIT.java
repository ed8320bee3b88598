package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.packaging.application.RemoteClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A client of a server, which has excluded {@code spillway-broker}. */
class ClientWithoutBrokerIT {
  @TempDir static Path folder;
  @AutoClose private static Server server;
  private static String url;
  private static Application client;

  @BeforeAll
  static void startServerAndCompileClient() throws IOException {
    server = new Server(folder);
    // The compiler insists on an optional module that is required transitively. The JVM does not.
    client = Application.compile(RemoteClient.class, folder, Application.allJars());
    url = server.awaitUrl();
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

  @Test
  void theJavaxBuildBringsItsOwnApiAndNothingElse() throws IOException {
    assertThat(JavaxJars.client())
        .map(jar -> jar.getFileName().toString().replaceFirst("-\\d.*\\.jar$", ""))
        .containsExactlyInAnyOrder(
            "spillway-jms-javax", "spillway-core", "javax.jms-api", "slf4j-api");
  }

  @Test
  void theJavaxBuildUsesTheSameServerFromEitherPath() throws Exception {
    Application javax = Application.compileForJavax(RemoteClient.class, folder.resolve("javax"));

    assertOnlyAnEmbeddedBrokerIsRefused(javax.runOnClassPath(JavaxJars.client(), url));
    assertOnlyAnEmbeddedBrokerIsRefused(javax.runOnModulePath(JavaxJars.client(), url));
  }

  private static void assertOnlyAnEmbeddedBrokerIsRefused(List<String> output) {
    assertThat(output).hasSize(3).startsWith("Depth 1", "Received tea");
    assertThat(output.get(2)).contains("vm://", "io.spillway:spillway-broker");
  }
}
