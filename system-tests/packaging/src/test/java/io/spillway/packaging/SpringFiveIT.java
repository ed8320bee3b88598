package io.spillway.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Spring 5 example, on {@code javax.jms}, beside the Spring Boot 4 one. */
class SpringFiveIT {
  private static final Path BOOT = Path.of("../../examples/spring-boot/target").toAbsolutePath();

  @TempDir Path folder;

  @Test
  void itAnswersTheOrdersOfASpringBootFourApplication() throws Exception {
    Path log = folder.resolve("warehouse.log");
    try (var server = new Server(folder)) {
      String url = server.awaitUrl();
      Process warehouse =
          new ProcessBuilder(
                  Application.JAVA,
                  "-Dbroker.url=" + url,
                  "--class-path",
                  classPathOf(JavaxJars.EXAMPLE),
                  "io.spillway.examples.spring5.Warehouse")
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        List<String> shop =
            List.of(
                "-Dspillway.broker-url=" + url,
                // The shop has a warehouse of its own, and settings for an embedded broker.
                "-Dspring.jms.listener.auto-startup=false",
                "-Dspring.config.name=none",
                "-Dspring.jms.template.receive-timeout=45s",
                "--class-path",
                classPathOf(BOOT),
                "io.spillway.examples.boot.Shop");

        assertThat(Application.runIn(folder, shop, "tea", "cake"))
            .as(Files.readString(log))
            .containsSubsequence("Spring 5 shipped tea", "Spring 5 shipped cake");
      } finally {
        warehouse.destroyForcibly().onExit().join();
      }
    }
  }

  private static String classPathOf(Path target) throws IOException {
    return target.resolve("classes")
        + File.pathSeparator
        + Files.readString(target.resolve("runtime-classpath.txt")).strip();
  }
}
