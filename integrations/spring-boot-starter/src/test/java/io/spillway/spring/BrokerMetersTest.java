package io.spillway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import io.spillway.admin.QueueRef;
import io.spillway.broker.Broker;
import io.spillway.broker.EmbeddedConnector;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

@Tag("slow")
class BrokerMetersTest {
  @TempDir Path directory;

  @EnableAutoConfiguration
  static class Application {}

  private ConfigurableApplicationContext run(String url) {
    return new SpringApplicationBuilder(Application.class)
        .properties(
            "spillway.broker-url=" + url.replace("DIR", directory + "&journalFileSize=1MB"),
            "logging.level.root=off",
            "spring.main.banner-mode=off")
        .run();
  }

  private static Search depthOf(MeterRegistry registry, String queue) {
    return registry.find("spillway.queue.depth").tag("queue", queue);
  }

  @Test
  void metersFollowTheQueuesAndLeaveOutTemporaryOnes() {
    try (var context = run("vm://metered?dataDir=DIR&users.ann=pw");
        JMSContext jms = context.getBean(ConnectionFactory.class).createContext("ann", "pw")) {
      MeterRegistry registry = context.getBean(MeterRegistry.class);
      BrokerMeters meters = context.getBean(BrokerMeters.class);
      jms.createProducer()
          .send(jms.createQueue("orders"), "a")
          .send(jms.createTemporaryQueue(), "b");
      meters.refresh();
      assertThat(depthOf(registry, "orders").gauge().value()).isEqualTo(1);
      assertThat(registry.find("spillway.queue.depth").gauges()).hasSize(1);
      assertThat(registry.get("spillway.messages.added").functionCounter().count()).isEqualTo(2);
      assertThat(registry.get("spillway.healthy").gauge().value()).isEqualTo(1);

      EmbeddedConnector.withRunning("metered", it -> it.admin().delete(QueueRef.named("orders")));
      meters.refresh();
      assertThat(depthOf(registry, "orders").gauges()).isEmpty();

      EmbeddedConnector.withRunning("metered", Broker::close);
      meters.refresh();
      assertThat(registry.get("spillway.healthy").gauge().value()).isZero();
    }
  }

  @Test
  void aNewQueueGetsItsMetersUnasked() {
    try (var context = run("vm://unasked?dataDir=DIR")) {
      context.getBean(JmsTemplate.class).convertAndSend("late", "a");
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> depthOf(context.getBean(MeterRegistry.class), "late").gauge() != null);
    }
  }

  @Test
  void aRemoteBrokerIsLeftToReportForItself() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var context = run("tcp://127.0.0.1:" + silent.getLocalPort())) {
      assertThat(context.getBean(MeterRegistry.class).getMeters())
          .isNotEmpty()
          .noneMatch(meter -> meter.getId().getName().startsWith("spillway"));
    }
  }
}
