package io.spillway.examples;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;

/** The tutorial's program. {@code URL TEXT} sends an order, and {@code URL} alone receives one. */
public final class Orders {
  private Orders() {}

  public static void main(String[] args) {
    try (var factory = new SpillwayConnectionFactory(args[0]);
        JMSContext jms = factory.createContext()) {
      Queue orders = jms.createQueue("orders");
      if (args.length > 1) {
        jms.createProducer().send(orders, args[1]); // The message is on disk when this returns.
        System.out.println("Sent " + args[1]);
      } else {
        String order = jms.createConsumer(orders).receiveBodyNoWait(String.class);
        System.out.println(order == null ? "The queue is empty" : "Received " + order);
      }
    }
  }
}
