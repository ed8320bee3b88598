package io.spillway.interop.openwire;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.BrokerListener;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.activemq.ActiveMQComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.core.JmsTemplate;

/** Applications that are set up for ActiveMQ Classic run with only their URL pointing at us. */
@Tag("slow")
class FrameworksTest {
  @AutoClose
  private final BrokerListener server =
      BrokerListener.start("vm://frameworks?persistent=false&port=0&users.ann=secret");

  /** Answers each order in a transaction, and fails a fragile one the first time. */
  @EnableAutoConfiguration
  static class Shop {
    @JmsListener(destination = "orders", concurrency = "3")
    String invoice(TextMessage order) throws JMSException {
      if (order.getText().equals("fragile") && !order.getJMSRedelivered()) {
        throw new IllegalStateException("Failing the first delivery on purpose.");
      }
      return order.getText() + ", on delivery " + order.getIntProperty("JMSXDeliveryCount");
    }
  }

  @Test
  void bootsOwnStarterWithAPool() throws JMSException {
    // Boot would configure Logback, which is on the class path but is not this JVM's logger.
    System.setProperty(LoggingSystem.SYSTEM_PROPERTY, LoggingSystem.NONE);
    try (var application =
        new SpringApplicationBuilder(Shop.class)
            .properties(
                "spring.main.banner-mode=off",
                "spring.activemq.broker-url=" + server.url(),
                "spring.activemq.user=ann",
                "spring.activemq.password=secret",
                "spring.activemq.pool.enabled=true",
                "spring.activemq.pool.max-connections=3",
                "spring.jms.template.receive-timeout=30s")
            .run()) {
      assertThat(application.getBean(ConnectionFactory.class))
          .isInstanceOf(JmsPoolConnectionFactory.class);
      JmsTemplate jms = application.getBean(JmsTemplate.class);

      for (int i = 0; i < 30; i++) {
        String item = i == 10 ? "fragile" : "item " + i;
        Message reply = jms.sendAndReceive("orders", session -> session.createTextMessage(item));
        assertThat(((TextMessage) reply).getText())
            .isEqualTo(item + ", on delivery " + (i == 10 ? 2 : 1));
      }
    }
  }

  @Test
  void camelsActiveMqComponent() throws Exception {
    try (CamelContext camel = new DefaultCamelContext()) {
      var activemq = camel.getComponent("activemq", ActiveMQComponent.class);
      activemq.setBrokerURL(server.url());
      activemq.setUsername("ann");
      activemq.setPassword("secret");
      RouteBuilder.addRoutes(
          camel,
          routes -> {
            routes
                .from("activemq:queue:quotes?concurrentConsumers=3&receiveTimeout=20")
                .transform()
                .simple("quote for ${body} in ${header.currency}");
            routes
                .from("activemq:queue:in?transacted=true&receiveTimeout=20")
                .to("activemq:queue:out?transacted=true");
          });
      camel.start();
      ProducerTemplate client = camel.createProducerTemplate();

      for (String replies : List.of("", "&replyTo=replies&replyToType=Shared")) {
        String quotes = "activemq:queue:quotes?receiveTimeout=20&requestTimeout=60000" + replies;
        List<CompletableFuture<String>> answers = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
          answers.add(
              client.asyncRequestBodyAndHeader(quotes, i + "", "currency", "EUR", String.class));
        }
        for (int i = 0; i < answers.size(); i++) {
          assertThat(answers.get(i).get()).isEqualTo("quote for " + i + " in EUR");
        }
      }
      client.sendBody("activemq:queue:in", Map.of("item", "tea"));
      assertThat(camel.createConsumerTemplate().receiveBody("activemq:queue:out", 30_000))
          .isEqualTo(Map.of("item", "tea"));
    }
  }

  /**
   * Maven gives an application one release of ActiveMQ's jar, and prefers the application's own.
   */
  @Test
  void aListenerInAnApplicationRunsOnThatApplicationsOlderClientJar() throws Exception {
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
      if (!Path.of(entry).getFileName().toString().startsWith("activemq-")) {
        jars.add(Path.of(entry).toUri().toURL());
      }
    }
    for (Path jar : ClassicClient.V5_15.jars()) {
      jars.add(jar.toUri().toURL());
    }
    var loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    Class<?> listener = loader.loadClass(BrokerListener.class.getName());
    try (var embedded =
        (AutoCloseable)
            listener
                .getMethod("start", String.class)
                .invoke(null, "vm://old?persistent=false&port=0")) {
      String url = (String) listener.getMethod("url").invoke(embedded);
      try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
        connection.start();
        Session session = connection.createSession(true, 0);
        Queue queue = session.createTemporaryQueue();
        ClientSuite.send(session, queue, "tea");
        session.commit();

        assertThat(ClientSuite.texts(session.createConsumer(queue), 1)).containsExactly("tea");
        session.commit();
      }
    }
  }
}
