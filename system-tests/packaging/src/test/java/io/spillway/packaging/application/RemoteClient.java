package io.spillway.packaging.application;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;

/** Uses JNDI, JMS and the admin API with the server at a URL, then tries an embedded broker. */
public final class RemoteClient {
  private RemoteClient() {}

  public static void main(String[] args) throws Exception {
    var environment = new Properties();
    environment.put(
        Context.INITIAL_CONTEXT_FACTORY, "io.spillway.jndi.SpillwayInitialContextFactory");
    environment.put(Context.PROVIDER_URL, args[0]);
    environment.put("queue.orders", "orders");
    var jndi = new InitialContext(environment);
    var orders = (Queue) jndi.lookup("orders");

    try (var factory = (SpillwayConnectionFactory) jndi.lookup("ConnectionFactory");
        JMSContext context = factory.createContext();
        BrokerAdmin admin = factory.createAdmin()) {
      context.createProducer().setProperty("cups", 2).send(orders, "tea");
      System.out.println("Depth " + admin.queue(QueueRef.named("orders")).depth());
      String body = context.createConsumer(orders, "cups > 1").receiveBody(String.class, 60_000);
      System.out.println("Received " + body);
    }

    try (var embedded = new SpillwayConnectionFactory("vm://shop")) {
      embedded.createConnection().close();
    } catch (JMSException e) {
      System.out.println(e.getMessage());
    }
  }
}
