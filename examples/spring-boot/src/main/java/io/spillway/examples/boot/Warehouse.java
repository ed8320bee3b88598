package io.spillway.examples.boot;

import org.springframework.jms.annotation.JmsListener;
import org.springframework.messaging.handler.annotation.SendTo;
import org.springframework.stereotype.Component;

/** Ships orders. One that keeps failing goes to the dead-letter queue, and gets an apology. */
@Component
final class Warehouse {
  @JmsListener(destination = "orders")
  @SendTo("notices")
  String ship(String order) {
    if (order.equals("unicorn")) {
      throw new IllegalArgumentException("No " + order + " in stock");
    }
    return "Shipped " + order;
  }

  @JmsListener(destination = "orders.failed")
  @SendTo("notices")
  String apologize(String order) {
    return "Sorry, no " + order;
  }
}
