package io.spillway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.core.JmsTemplate;

@Tag("slow")
class ShutdownTest {
  @EnableAutoConfiguration
  static class SaysGoodbye {
    public static void main(String[] args) {
      SpringApplication.run(SaysGoodbye.class, args);
    }

    @Bean
    DisposableBean goodbye(JmsTemplate jms) {
      return () -> {
        // Long enough for a hook that does not wait to have closed the broker.
        await().pollDelay(Duration.ofMillis(500)).until(() -> true);
        jms.convertAndSend("q", "goodbye");
      };
    }
  }

  @Test
  void beansCanStillSendWhileTheJvmExits(@TempDir Path directory) throws Exception {
    Path output = directory.resolve("output.txt");
    Process application =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                SaysGoodbye.class.getName(),
                "--spillway.data-dir=" + directory.resolve("data"))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(application.waitFor(2, TimeUnit.MINUTES)).as("exits by itself").isTrue();
    } finally {
      application.destroyForcibly();
    }

    try (var factory =
            new SpillwayConnectionFactory("vm://after?dataDir=" + directory.resolve("data"));
        JMSContext jms = factory.createContext()) {
      assertThat(jms.createConsumer(jms.createQueue("q")).receiveBodyNoWait(String.class))
          .as(Files.readString(output))
          .isEqualTo("goodbye");
    }
  }
}
