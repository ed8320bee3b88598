package io.spillway.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.junit.TestBroker;
import io.spillway.junit.WithBroker;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An example of the JUnit extension: each test has a broker of its own. */
@WithBroker("maxDeliveries=2")
class WarehouseTest {
  @BeforeEach
  void orderTea(JMSContext jms) {
    jms.createProducer().send(jms.createQueue("orders"), "tea");
  }

  @Test
  void whatIsInStockIsShipped(ConnectionFactory factory, JMSContext jms) {
    new Warehouse(factory, Set.of("tea")).shipAll();

    assertThat(jms.createConsumer(jms.createQueue("shipments")).receiveBodyNoWait(String.class))
        .isEqualTo("tea");
  }

  @Test
  void whatIsNotInStockIsSetAside(TestBroker broker) {
    new Warehouse(broker.connectionFactory(), Set.of("jam")).shipAll();

    assertThat(broker.browse("shipments")).isEmpty();
    assertThat(broker.browse("DLQ")).hasSize(1);
  }

  @Test
  void anOrderSurvivesARestart(TestBroker broker) {
    broker.restart();
    new Warehouse(broker.connectionFactory(), Set.of("tea")).shipAll();

    assertThat(broker.browse("shipments")).hasSize(1);
  }
}
