package io.spillway.servers.probe;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.TransactionManagement;
import jakarta.ejb.TransactionManagementType;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** Has a redelivery policy in ActiveMQ Classic's properties, and throws on every delivery. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "refused"),
      @ActivationConfigProperty(propertyName = "maximumRedeliveries", propertyValue = "2"),
      @ActivationConfigProperty(propertyName = "initialRedeliveryDelay", propertyValue = "50"),
      @ActivationConfigProperty(propertyName = "useExponentialBackOff", propertyValue = "true"),
      @ActivationConfigProperty(propertyName = "backOffMultiplier", propertyValue = "2")
    })
@TransactionManagement(TransactionManagementType.BEAN)
public class Refuser implements MessageListener {
  @Inject
  @JMSConnectionFactory("jms/spillway")
  private JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("attempts"), "attempt");
    throw new EJBException("Failing every delivery on purpose.");
  }
}
