package io.spillway.servers.classic;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;

/** Takes an order and sends its invoice, as two branches of one container transaction. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "orders"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Queue"),
      @ActivationConfigProperty(propertyName = "initialRedeliveryDelay", propertyValue = "0")
    })
public class Clerk implements MessageListener {
  @Resource(lookup = "jms/factory")
  private ConnectionFactory factory;

  @Resource private MessageDrivenContext container;

  @Override
  public void onMessage(Message message) {
    try (Connection connection = factory.createConnection()) {
      String order = ((TextMessage) message).getText();
      Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
      String invoice = order + " on delivery " + message.getIntProperty("JMSXDeliveryCount");
      session
          .createProducer(session.createQueue("invoices"))
          .send(session.createTextMessage(invoice));
      if (order.startsWith("fragile") && !message.getJMSRedelivered()) {
        container.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
