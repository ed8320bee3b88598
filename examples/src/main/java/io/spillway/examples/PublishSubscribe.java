package io.spillway.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Topic;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Publishes prices to two subscribers: one that is listening, and a durable one that is away. */
@SuppressWarnings("BanJNDI") // The names are fixed, and come from the local jndi.properties.
public final class PublishSubscribe {
  private PublishSubscribe() {}

  public static void main(String[] args) throws NamingException {
    var jndi = new InitialContext();
    var factory = (ConnectionFactory) jndi.lookup("ConnectionFactory");
    var prices = (Topic) jndi.lookup("Prices");

    try (JMSContext jms = factory.createContext()) {
      jms.createSharedDurableConsumer(prices, "ledger").close();

      try (JMSConsumer alerts = jms.createConsumer(prices, "pence > 300")) {
        jms.createProducer().setProperty("pence", 250).send(prices, "tea at 2.50");
        jms.createProducer().setProperty("pence", 420).send(prices, "scones at 4.20");
        System.out.println("Alert: " + alerts.receiveBody(String.class, 1000));
      }

      try (JMSConsumer ledger = jms.createSharedDurableConsumer(prices, "ledger")) {
        System.out.println("Ledger: " + ledger.receiveBody(String.class, 1000));
        System.out.println("Ledger: " + ledger.receiveBody(String.class, 1000));
      }
      jms.unsubscribe("ledger");
    }
  }
}
