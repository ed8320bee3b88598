package io.spillway.shop;

import jakarta.annotation.Resource;
import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.ejb.MessageDrivenContext;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.Queue;

/** Takes an order and sends its invoice in one container transaction: both happen, or neither. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = "jms/orders"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Queue")
    })
@SuppressWarnings("NullAway.Init") // The container injects the fields.
public class Billing implements MessageListener {
  @Inject
  @JMSConnectionFactory("jms/spillway")
  private JMSContext jms;

  @Resource(lookup = "jms/invoices")
  private Queue invoices;

  @Resource private MessageDrivenContext container;

  @Override
  public void onMessage(Message message) {
    try {
      String order = message.getBody(String.class);
      int delivery = message.getIntProperty("JMSXDeliveryCount");
      jms.createProducer().send(invoices, "Invoice for " + order + ", on delivery " + delivery);
      if (order.startsWith("fragile") && !message.getJMSRedelivered()) {
        // This takes the invoice back, and the order comes again.
        container.setRollbackOnly();
      }
    } catch (JMSException e) {
      throw new EJBException(e);
    }
  }
}
