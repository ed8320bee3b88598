package io.spillway.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.server.BrokerListener;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;

/** A template and a listener work together. Runs with Boot 4 here, and with 3.5 beside it. */
@Tag("slow")
class ListenerTransactionTest {
  private static final String DEFAULTS = "spring.main.lazy-initialization=false";

  @TempDir Path directory;
  private BrokerListener server;

  /** Not a component, so that the shop's scan passes it over. */
  @EnableAutoConfiguration
  static class Billing {
    private final JmsTemplate jms;

    Billing(JmsTemplate jms) {
      this.jms = jms;
    }

    @JmsListener(destination = "orders")
    void bill(String order) {
      jms.convertAndSend("bills", order);
      if (order.equals("bad")) {
        throw new IllegalArgumentException("The order is bad.");
      }
    }
  }

  private String startServer(int port) {
    server =
        BrokerListener.start(
            "vm://billing-server?journalFileSize=1MB&maxDeliveries=4&port=" + port,
            Map.of("dataDir", directory.toString()));
    return server.url();
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  private static ConfigurableApplicationContext run(String... properties) {
    return new SpringApplicationBuilder(Billing.class)
        .properties(
            "spring.config.name=none",
            "spring.jms.template.receive-timeout=60s",
            "spring.main.banner-mode=off",
            "logging.level.root=off")
        .properties(properties)
        .run();
  }

  @ParameterizedTest
  @CsvSource({
    "spillway.broker-url, " + DEFAULTS,
    "spring.activemq.broker-url, spring.activemq.pool.enabled=true",
    "spring.artemis.broker-url, spring.artemis.pool.enabled=true",
    "spillway.broker-url, spring.jms.cache.enabled=false"
  })
  void aSendRollsBackWithTheListenerThatMadeIt(String urlProperty, String property) {
    try (var application = run(urlProperty + "=" + startServer(0), property)) {
      JmsTemplate jms = application.getBean(JmsTemplate.class);

      jms.convertAndSend("orders", "bad");
      assertThat(jms.receiveAndConvert("DLQ")).isEqualTo("bad");
      jms.convertAndSend("orders", "good");

      assertThat(jms.receiveAndConvert("bills")).isEqualTo("good");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {DEFAULTS, "spring.activemq.pool.enabled=true", "spring.jms.cache.enabled=false"})
  void aSendWaitsForTheServerToComeBack(String property) throws Exception {
    try (var application =
        run("spring.activemq.broker-url=failover:(" + startServer(0) + ")", property)) {
      JmsTemplate jms = application.getBean(JmsTemplate.class);
      jms.convertAndSend("notes", "before");
      int port = server.port();
      server.close();

      var sent = new CompletableFuture<Void>();
      var sender = new Thread(() -> sendOrder(jms, sent));
      sender.start();
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> sent.isDone() || sender.getState() == Thread.State.TIMED_WAITING);
      startServer(port);

      sent.get(1, TimeUnit.MINUTES);
      assertThat(jms.receiveAndConvert("bills")).isEqualTo("during");
      jms.convertAndSend("orders", "after");
      assertThat(jms.receiveAndConvert("bills")).isEqualTo("after");
    }
  }

  private static void sendOrder(JmsTemplate jms, CompletableFuture<Void> sent) {
    try {
      jms.convertAndSend("orders", "during");
      sent.complete(null);
    } catch (RuntimeException e) {
      sent.completeExceptionally(e);
    }
  }
}
