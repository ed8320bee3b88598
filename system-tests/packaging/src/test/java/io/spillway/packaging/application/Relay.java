package io.spillway.packaging.application;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.Serializable;

/**
 * Prints the message that its last run left in the store, and leaves one for the next. It keeps to
 * the calls of JMS 1.1. The body is a queue, since that is an object of the build's own classes.
 */
public final class Relay {
  private Relay() {}

  public static void main(String[] args) throws JMSException {
    try {
      relay(new SpillwayConnectionFactory("vm://relay?dataDir=" + args[0]));
    } catch (IllegalStateException e) {
      System.out.println(e);
    }
  }

  private static void relay(ConnectionFactory factory) throws JMSException {
    Connection connection = factory.createConnection();
    connection.start();
    Session session = connection.createSession(true, Session.SESSION_TRANSACTED);
    Queue queue = session.createQueue("relay");
    MessageConsumer consumer = session.createConsumer(queue);
    if (consumer.receiveNoWait() instanceof ObjectMessage left) {
      String body = ((Queue) left.getObject()).getQueueName();
      System.out.println(body + " from JMS " + left.getStringProperty("version"));
    }
    ObjectMessage next = session.createObjectMessage((Serializable) session.createQueue("baton"));
    next.setStringProperty("version", connection.getMetaData().getJMSVersion());
    session.createProducer(queue).send(next);
    session.commit();
    connection.close();
  }
}
