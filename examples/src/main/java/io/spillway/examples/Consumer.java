package io.spillway.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Prints the orders that {@link Producer} left, in this run of the JVM or an earlier one. */
@SuppressWarnings("BanJNDI") // The names are fixed, and come from the local jndi.properties.
public final class Consumer {
  private Consumer() {}

  public static void main(String[] args) throws NamingException {
    var jndi = new InitialContext();
    var factory = (ConnectionFactory) jndi.lookup("ConnectionFactory");
    var orders = (Queue) jndi.lookup("Orders");

    try (JMSContext jms = factory.createContext();
        JMSConsumer consumer = jms.createConsumer(orders)) {
      for (String order = consumer.receiveBodyNoWait(String.class);
          order != null;
          order = consumer.receiveBodyNoWait(String.class)) {
        System.out.println("Received " + order);
      }
      System.out.println("The queue is empty");
    }
  }
}
