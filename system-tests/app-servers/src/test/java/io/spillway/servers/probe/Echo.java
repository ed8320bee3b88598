package io.spillway.servers.probe;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Has no container transaction and Artemis's property names, and throws on a first delivery. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "echo"),
      @ActivationConfigProperty(
          propertyName = "acknowledgeMode",
          propertyValue = "Auto-acknowledge"),
      @ActivationConfigProperty(propertyName = "clientID", propertyValue = "echo"),
      @ActivationConfigProperty(propertyName = "maxSession", propertyValue = "1")
    })
@TransactionManagement(TransactionManagementType.BEAN)
public class Echo implements MessageListener {
  @Inject
  @JMSConnectionFactory("jms/spillway")
  private JMSContext jms;

  @Override
  public void onMessage(Message message) {
    try {
      if (!message.getJMSRedelivered()) {
        throw new EJBException("Failing the first delivery on purpose.");
      }
      jms.createProducer().send(message.getJMSReplyTo(), message.getBody(String.class) + " again");
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
