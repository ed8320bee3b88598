package io.spillway.servers.broken;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** A bean that must not deploy. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(propertyName = "destination", propertyValue = "anything"),
      @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "price >")
    })
public class Misconfigured implements MessageListener {
  @Override
  public void onMessage(Message message) {
    throw new EJBException("A bean with a bad selector was given a message.");
  }
}
