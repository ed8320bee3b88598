package io.spillway.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Runs twice: with Boot 4 in this module, and with Boot 3.5 in the one beside it. */
@Tag("slow")
class ShopTest {
  @TempDir Path directory;

  @Test
  void anApplicationWithOnlyTheStarterSendsListensAndRedelivers() throws Exception {
    String jars = Files.readString(Path.of("target/runtime-classpath.txt"));
    String generation = Path.of("").toAbsolutePath().endsWith("spring-boot-3") ? "3.5." : "4.";
    assertThat(jars)
        .contains("spring-boot-" + generation)
        .doesNotContain("activemq-client", "spring-boot-activemq", "actuator");
    Path output = directory.resolve("output.txt");
    Process shop =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                Path.of("target/classes").toAbsolutePath() + File.pathSeparator + jars,
                Shop.class.getName(),
                "tea",
                "unicorn",
                "jam")
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(shop.waitFor(2, TimeUnit.MINUTES)).as("exits by itself").isTrue();
    } finally {
      shop.destroyForcibly();
    }

    assertThat(Files.readAllLines(output))
        .containsSubsequence("Shipped tea", "Sorry, no unicorn", "Shipped jam");
    assertThat(Files.readAllLines(output))
        .filteredOn(line -> line.endsWith("No unicorn in stock"))
        .hasSize(2);
    assertThat(shop.exitValue()).isZero();
    assertThat(directory.resolve("spillway-data/spring-boot/journal")).isNotEmptyDirectory();
  }

  @Test
  void withTheActuatorHealthAndMetricsIncludeTheBroker() throws Exception {
    try (ConfigurableApplicationContext application =
        SpringApplication.run(
            Shop.class,
            "--spillway.data-dir=" + directory,
            "--spring.jmx.enabled=true",
            "--management.endpoints.jmx.exposure.include=health")) {
      // By reflection, because the endpoint's classes differ between the generations.
      Object endpoint = application.getBean("healthEndpoint");
      Object health = endpoint.getClass().getMethod("health").invoke(endpoint);

      assertThat(health)
          .extracting("components.spillway.status.code", "components.spillway.details.broker")
          .containsExactly("UP", "vm://localhost");
      assertThat(application.getBean(MeterRegistry.class).get("spillway.healthy").gauge().value())
          .isEqualTo(1);
    }
  }
}
