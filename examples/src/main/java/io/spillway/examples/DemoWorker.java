package io.spillway.examples;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/**
 * The JVM that {@link Demo} starts and kills. After each commit it prints its count and its heap.
 */
public final class DemoWorker {
  private static final int PER_COMMIT = 1000;

  private DemoWorker() {}

  public static void main(String[] args) throws JMSException {
    try (var factory = new SpillwayConnectionFactory("vm://demo")) {
      factory.set("dataDir", args[1]);
      try (JMSContext jms = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
        Queue queue = jms.createQueue("backlog");
        if (args[0].equals("send")) {
          send(jms, queue);
        } else {
          receive(jms, queue);
        }
      }
    }
  }

  /** Sends until it is killed, or nobody is reading its reports. */
  private static void send(JMSContext jms, Queue queue) {
    byte[] body = new byte[1024];
    for (long count = 1; !System.out.checkError(); count++) {
      jms.createProducer().setProperty("number", count).send(queue, body);
      if (count % PER_COMMIT == 0) {
        commit(jms, count);
      }
    }
  }

  private static void receive(JMSContext jms, Queue queue) throws JMSException {
    JMSConsumer consumer = jms.createConsumer(queue);
    long count = 0;
    for (Message message = consumer.receiveNoWait();
        message != null;
        message = consumer.receiveNoWait()) {
      if (message.getLongProperty("number") != ++count) {
        throw new IllegalStateException("Message " + count + " is missing or out of order");
      }
      if (count % PER_COMMIT == 0) {
        commit(jms, count);
      }
    }
    commit(jms, count);
  }

  private static void commit(JMSContext jms, long count) {
    jms.commit();
    Runtime runtime = Runtime.getRuntime();
    System.out.println(count + " " + (runtime.totalMemory() - runtime.freeMemory()));
  }
}
