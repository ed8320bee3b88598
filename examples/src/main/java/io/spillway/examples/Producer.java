package io.spillway.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import java.util.List;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/**
 * Sends each argument, or three sample orders, to a queue. They wait there for {@link Consumer}.
 */
@SuppressWarnings("BanJNDI") // The names are fixed, and come from the local jndi.properties.
public final class Producer {
  private Producer() {}

  public static void main(String[] args) throws NamingException {
    var jndi = new InitialContext();
    var factory = (ConnectionFactory) jndi.lookup("ConnectionFactory");
    var orders = (Queue) jndi.lookup("Orders");

    try (JMSContext jms = factory.createContext()) {
      for (String order : args.length > 0 ? List.of(args) : List.of("tea", "scones", "jam")) {
        jms.createProducer().send(orders, order); // On disk by the time this returns.
        System.out.println("Sent " + order);
      }
    }
  }
}
