package io.spillway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.server.BrokerListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.boot.actuate.health.CompositeHealth;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthComponent;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.jms.activemq.ActiveMQConnectionDetails;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.core.JmsTemplate;

/** Which factory an application gets, and what its health says of the broker behind it. */
@Tag("slow")
class ConnectionFactoryChoiceTest {
  private static final String EMBEDDED = "spillway.broker-url=vm://choice?persistent=false";
  private static final String HEALTH_ENDPOINT = "management.endpoints.web.exposure.include=health";

  @TempDir Path directory;

  @EnableAutoConfiguration
  static class Plain {}

  @EnableAutoConfiguration
  static class WithConnectionDetails {
    @Bean
    ActiveMQConnectionDetails vault() {
      return new ActiveMQConnectionDetails() {
        @Override
        public String getBrokerUrl() {
          return "tcp://shop.invalid:1";
        }

        @Override
        public String getUser() {
          return null;
        }

        @Override
        public String getPassword() {
          return null;
        }
      };
    }
  }

  private static ConfigurableApplicationContext run(Class<?> application, String... properties) {
    return new SpringApplicationBuilder(application)
        .properties("logging.level.root=off", "spring.main.banner-mode=off")
        .properties(properties)
        .run();
  }

  @Test
  void aPoolHasThePeersSettingsAndStopsWithTheContext() throws JMSException {
    JmsPoolConnectionFactory pool;
    try (var context =
        run(
            Plain.class,
            EMBEDDED,
            "spring.artemis.pool.enabled=true",
            "spring.artemis.pool.max-connections=3",
            "spring.artemis.pool.max-sessions-per-connection=1",
            "spring.artemis.pool.block-if-full=false",
            "spring.artemis.pool.block-if-full-timeout=2s",
            "spring.artemis.pool.idle-timeout=1m",
            "spring.artemis.pool.time-between-expiration-check=5000",
            "spring.artemis.pool.use-anonymous-producers=false")) {
      pool = (JmsPoolConnectionFactory) context.getBean(ConnectionFactory.class);

      assertThat(pool)
          .extracting(
              "maxConnections",
              "blockIfSessionPoolIsFullTimeout",
              "connectionIdleTimeout",
              "connectionCheckInterval",
              "useAnonymousProducers")
          .containsExactly(3, 2000L, 60_000, 5000L, false);
      try (Connection connection = pool.createConnection()) {
        connection.createSession();
        assertThatThrownBy(connection::createSession).isInstanceOf(JMSException.class);
      }
      assertThat(pool.getNumConnections()).isOne();
    }
    assertThat(pool.getNumConnections()).isZero();
  }

  @Test
  void aCachedConsumerOfAnEmbeddedBrokerKeepsItsSubscriptionBetweenReceives() {
    try (var context =
        run(
            Plain.class,
            EMBEDDED,
            "spring.jms.cache.consumers=true",
            "spring.jms.pub-sub-domain=true",
            "spring.jms.template.receive-timeout=-1ms")) {
      JmsTemplate jms = context.getBean(JmsTemplate.class);
      assertThat(jms.receive("news")).isNull();

      jms.convertAndSend("news", "kept");

      assertThat(jms.receiveAndConvert("news")).isEqualTo("kept");
    }
  }

  @Test
  void aBeanThatPointsAtAServerRulesOutAnEmbeddedBroker() {
    assertThatThrownBy(() -> run(WithConnectionDetails.class, "spillway.data-dir=" + directory))
        .rootCause()
        .hasMessageContainingAll("'vault'", "spillway.broker-url");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void healthIsDownWithTheReasonWhenAnEmbeddedBrokerTakesNoSends() {
    try (var context = run(Plain.class, EMBEDDED, "spillway.disk-floor=1000TB")) {
      assertDown(context, "diskFloor");
    }
  }

  @Test
  void anOrdinaryUserLearnsThatTheServerIsUnhealthy() {
    try (var server =
            BrokerListener.start(
                "vm://full?port=0&diskFloor=1000TB&users.ann=secret&rights.ann.send=q",
                Map.of("dataDir", directory.toString()));
        var context =
            run(
                Plain.class,
                "spring.activemq.broker-url=" + server.url(),
                "spring.activemq.user=ann",
                "spring.activemq.password=secret")) {
      assertDown(context, "not taking writes");
    }
  }

  /** A socket that nobody accepts from is how a stopped process looks to its clients. */
  private static ServerSocket frozenServer() throws IOException {
    return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  }

  private static Map<String, HealthComponent> health(ConfigurableApplicationContext context) {
    return ((CompositeHealth) context.getBean(HealthEndpoint.class).health()).getComponents();
  }

  @Test
  @Timeout(50) // Boot's own indicator would wait for the hour.
  void allOfHealthAnswersAfterOneAttemptWhenTheBrokerIsFrozen() throws IOException {
    try (ServerSocket frozen = frozenServer();
        var context =
            run(
                Plain.class,
                HEALTH_ENDPOINT,
                "spillway.broker-url=failover:(tcp://127.0.0.1:%d)"
                    .formatted(frozen.getLocalPort()),
                "spillway.failover-timeout=1h",
                "spillway.connect-timeout=500ms")) {
      assertThat(health(context))
          .extractingByKeys("jms", "spillway")
          .allMatch(component -> component.getStatus().equals(Status.DOWN))
          .allMatch(component -> component.toString().contains("connectTimeout=500ms"));

      frozen.setSoTimeout(30_000);
      frozen.accept().close();
      frozen.setSoTimeout(100);
      assertThatThrownBy(frozen::accept).isInstanceOf(SocketTimeoutException.class);
      assertThat(health(context).get("spillway"))
          .as("after the attempt itself has given up")
          .asString()
          .contains("connectTimeout=500ms");
    }
  }

  @Test
  void healthIsUpWhenOnlyTheFirstServerOfAListIsFrozen() throws IOException {
    try (ServerSocket frozen = frozenServer();
        var server = BrokerListener.start("vm://second?port=0&persistent=false");
        var context =
            run(
                Plain.class,
                HEALTH_ENDPOINT,
                "spillway.broker-url=failover:(tcp://127.0.0.1:%d,%s)?connectTimeout=2s"
                    .formatted(frozen.getLocalPort(), server.url()))) {
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(health(context))
                      .extractingByKeys("jms", "spillway")
                      .allMatch(component -> component.getStatus().equals(Status.UP)));
    }
  }

  private static void assertDown(ConfigurableApplicationContext context, String reason) {
    Health health = context.getBean("spillwayHealthIndicator", HealthIndicator.class).health();

    assertThat(health.getStatus()).isEqualTo(Status.DOWN);
    assertThat(health.getDetails())
        .hasEntrySatisfying("problem", why -> assertThat(why).asString().contains(reason));
  }
}
