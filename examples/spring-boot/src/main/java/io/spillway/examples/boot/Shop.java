package io.spillway.examples.boot;

import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jms.core.JmsTemplate;

/** Orders each argument, or some tea, and waits for what {@link Warehouse} makes of it. */
@SpringBootApplication(proxyBeanMethods = false)
public final class Shop {
  Shop() {}

  public static void main(String[] args) {
    try (ConfigurableApplicationContext application = SpringApplication.run(Shop.class)) {
      JmsTemplate jms = application.getBean(JmsTemplate.class);
      for (String order : args.length > 0 ? List.of(args) : List.of("tea")) {
        jms.convertAndSend("orders", order);
        System.out.println(jms.receiveAndConvert("notices"));
      }
    }
  }
}
