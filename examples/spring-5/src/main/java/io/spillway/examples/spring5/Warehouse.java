package io.spillway.examples.spring5;

import io.spillway.jms.SpillwayConnectionFactory;
import javax.jms.ConnectionFactory;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.jms.annotation.EnableJms;
import org.springframework.jms.annotation.JmsListener;
import org.springframework.jms.config.DefaultJmsListenerContainerFactory;
import org.springframework.messaging.handler.annotation.SendTo;

/** Ships orders from the server that the system property {@code broker.url} names. */
@Configuration(proxyBeanMethods = false)
@EnableJms
public final class Warehouse {
  Warehouse() {}

  public static void main(String[] args) {
    new AnnotationConfigApplicationContext(Warehouse.class).registerShutdownHook();
  }

  @Bean
  ConnectionFactory connectionFactory(@Value("${broker.url}") String url) {
    return new SpillwayConnectionFactory(url);
  }

  @Bean
  DefaultJmsListenerContainerFactory jmsListenerContainerFactory(ConnectionFactory factory) {
    var containers = new DefaultJmsListenerContainerFactory();
    containers.setConnectionFactory(factory);
    containers.setSessionTransacted(true);
    return containers;
  }

  @JmsListener(destination = "orders")
  @SendTo("notices")
  String ship(String order) {
    return "Spring 5 shipped " + order;
  }
}
