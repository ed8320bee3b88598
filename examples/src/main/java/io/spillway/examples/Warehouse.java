package io.spillway.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.util.Set;

/** Ships orders, each in a transaction. {@code WarehouseTest} shows how to test such a class. */
final class Warehouse {
  private final ConnectionFactory factory;
  private final Set<String> stock;

  Warehouse(ConnectionFactory factory, Set<String> stock) {
    this.factory = factory;
    this.stock = stock;
  }

  /** Works until no order is left. One that cannot be shipped ends on the dead-letter queue. */
  void shipAll() {
    try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED);
        JMSConsumer orders = jms.createConsumer(jms.createQueue("orders"))) {
      for (String order = orders.receiveBodyNoWait(String.class);
          order != null;
          order = orders.receiveBodyNoWait(String.class)) {
        if (stock.contains(order)) {
          jms.createProducer().send(jms.createQueue("shipments"), order);
          jms.commit();
        } else {
          jms.rollback();
        }
      }
    }
  }
}
