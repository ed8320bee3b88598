package io.spillway.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.Broker;
import io.spillway.broker.EmbeddedConnector;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.actuate.health.Status;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jms.XAConnectionFactoryWrapper;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.DelegatingConnectionFactory;
import org.springframework.jms.core.JmsTemplate;

class AutoConfigurationTest {
  @TempDir Path directory;

  @EnableAutoConfiguration
  static class Plain {}

  @EnableAutoConfiguration
  static class WithItsOwnFactory {
    @Bean
    ConnectionFactory own() {
      return new SpillwayConnectionFactory("vm://own");
    }
  }

  @EnableAutoConfiguration
  static class WithJta {
    @Bean
    XAConnectionFactoryWrapper enlisting() {
      return xa -> {
        var wrapped = new DelegatingConnectionFactory();
        wrapped.setTargetConnectionFactory((ConnectionFactory) xa);
        return wrapped;
      };
    }
  }

  private ConfigurableApplicationContext run(Class<?> application, String... properties) {
    return new SpringApplicationBuilder(application)
        .properties(
            "spillway.data-dir=" + directory,
            "spillway.journal-file-size=1MB",
            "logging.level.root=off",
            "spring.main.banner-mode=off")
        .properties(properties)
        .run();
  }

  @Test
  void theEmbeddedBrokerClosesWithTheContextAndKeepsItsMessages() {
    try (var first = run(Plain.class)) {
      first.getBean(JmsTemplate.class).convertAndSend("q", "kept");
    }
    // Another name could not open the directory if the first broker still held it.
    try (var second = run(Plain.class, "spillway.broker-url=vm://second")) {
      assertThat(second.getBean(JmsTemplate.class).receiveAndConvert("q")).isEqualTo("kept");
    }
  }

  @Test
  @Tag("slow")
  void aRandomNameStartsOneBroker() {
    // A second broker would find the data directory locked.
    try (var context = run(Plain.class, "spillway.broker-url=vm://${random.uuid}")) {
      JmsTemplate template = context.getBean(JmsTemplate.class);
      template.convertAndSend("q", "sent");
      assertThat(template.receiveAndConvert("q")).isEqualTo("sent");
    }
  }

  @Test
  @Tag("slow")
  void aDataDirectoryThatIsInUseStopsTheStart() {
    try (var first = run(Plain.class)) {
      assertThatThrownBy(() -> run(Plain.class, "spillway.broker-url=vm://second"))
          .hasStackTraceContaining("is in use by another broker");
      assertThat(first.isRunning()).isTrue();
    }
  }

  @Test
  void healthFollowsTheBrokerAndShowsNoPassword() throws JMSException {
    try (var context =
            run(
                Plain.class,
                "spillway.broker-url=vm://sick?user=a&password=secret",
                "spillway.client-id=app");
        Connection holdingTheClientId =
            context.getBean(ConnectionFactory.class).createConnection()) {
      HealthIndicator indicator = context.getBean("spillwayHealthIndicator", HealthIndicator.class);
      assertThat(holdingTheClientId.getClientID()).isEqualTo("app");
      assertThat(indicator.health().getStatus()).isEqualTo(Status.UP);

      EmbeddedConnector.withRunning("sick", Broker::close);

      assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
      assertThat(indicator.health().toString())
          .contains("vm://sick", "closed")
          .doesNotContain("secret");
    }
  }

  @Test
  @Tag("slow")
  void theIndicatorCanBeTurnedOff() {
    try (var context = run(Plain.class, "management.health.defaults.enabled=false")) {
      assertThat(context.getBeansOfType(HealthIndicator.class)).isEmpty();
    }
  }

  @Test
  @Tag("slow")
  void cachingFollowsBootsProperties() {
    try (var context =
        run(
            Plain.class,
            "spring.jms.cache.enabled=true",
            "spring.jms.cache.session-cache-size=7")) {
      assertThat(context.getBean(CachingConnectionFactory.class).getSessionCacheSize())
          .isEqualTo(7);
      JmsTemplate jms = context.getBean(JmsTemplate.class);
      jms.convertAndSend("q", "cached");
      assertThat(jms.receiveAndConvert("q")).isEqualTo("cached");
    }
  }

  @Test
  @Tag("slow")
  void aTransactionManagersWrapperGetsTheXaFactory() {
    try (var context = run(WithJta.class)) {
      assertThat(context.getBean(DelegatingConnectionFactory.class).getTargetConnectionFactory())
          .isInstanceOf(SpillwayConnectionFactory.class);
      assertThat(context.getBean("xaJmsConnectionFactory"))
          .isInstanceOf(DelegatingConnectionFactory.class)
          .isSameAs(context.getBean(ConnectionFactory.class))
          .isSameAs(context.getBean(JmsTemplate.class).getConnectionFactory());
      new JmsTemplate(context.getBean("nonXaJmsConnectionFactory", SpillwayConnectionFactory.class))
          .convertAndSend("q", "outside");
      assertThat(context.getBean(JmsTemplate.class).receiveAndConvert("q")).isEqualTo("outside");
    }
  }

  @Test
  @Tag("slow")
  void nothingIsStartedForAnApplicationThatHasAFactoryOrWantsNone() {
    // These tests have the server on their class path, and with it ActiveMQ's client.
    String withoutActiveMq =
        "spring.autoconfigure.exclude=org.springframework.boot.autoconfigure.jms.activemq.ActiveMQAutoConfiguration";
    try (var own = run(WithItsOwnFactory.class);
        var none = run(Plain.class, "spillway.enabled=false", withoutActiveMq)) {
      assertThat(own.getBeansOfType(ConnectionFactory.class)).containsOnlyKeys("own");
      assertThat(none.getBeansOfType(ConnectionFactory.class)).isEmpty();
      assertThat(directory).isEmptyDirectory();
    }
  }
}
