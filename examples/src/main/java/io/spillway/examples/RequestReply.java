package io.spillway.examples;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Asks a listener for a quote, and waits for its answer on a temporary queue. */
@SuppressWarnings("BanJNDI") // The names are fixed, and come from the local jndi.properties.
public final class RequestReply {
  private RequestReply() {}

  public static void main(String[] args) throws NamingException {
    var jndi = new InitialContext();
    var factory = (ConnectionFactory) jndi.lookup("ConnectionFactory");
    var quotes = (Queue) jndi.lookup("Quotes");

    try (JMSContext service = factory.createContext();
        JMSContext client = factory.createContext()) {
      service.createConsumer(quotes).setMessageListener(request -> answer(service, request));

      Queue replies = client.createTemporaryQueue();
      client.createProducer().setJMSReplyTo(replies).setTimeToLive(5000).send(quotes, "tea");
      System.out.println(
          "Reply: " + client.createConsumer(replies).receiveBody(String.class, 5000));
    }
  }

  private static void answer(JMSContext service, Message request) {
    try {
      service
          .createProducer()
          .setJMSCorrelationID(request.getJMSMessageID())
          .send(request.getJMSReplyTo(), request.getBody(String.class) + " costs 2.50");
    } catch (JMSException e) {
      throw new JMSRuntimeException(e.getMessage(), e.getErrorCode(), e);
    }
  }
}
