package io.spillway.servers.probe;

import jakarta.annotation.Resource;
import jakarta.ejb.Stateful;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** Keeps one session open from one container transaction to the next. */
@Stateful
public class KeptSession {
  @Resource(lookup = "jms/spillway")
  private ConnectionFactory factory;

  @Resource private jakarta.ejb.SessionContext container;

  private Connection connection;
  private Session session;
  private MessageProducer producer;

  public void send(String text, boolean commit) throws JMSException {
    if (connection == null) {
      connection = factory.createConnection();
      session = connection.createSession();
      producer = session.createProducer(session.createQueue("kept"));
    }
    producer.send(session.createTextMessage(text));
    if (!commit) {
      container.setRollbackOnly();
    }
  }

  public void close() throws JMSException {
    connection.close();
    connection = null;
  }
}
