package io.spillway.servers.probe;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;

/** A durable subscriber whose topic and factory are both defined by annotations. */
@MessageDriven(
    activationConfig = {
      @ActivationConfigProperty(
          propertyName = "destinationLookup",
          propertyValue = "java:app/jms/definedTopic"),
      @ActivationConfigProperty(
          propertyName = "connectionFactoryLookup",
          propertyValue = "java:app/jms/definedFactory"),
      @ActivationConfigProperty(
          propertyName = "destinationType",
          propertyValue = "jakarta.jms.Topic"),
      @ActivationConfigProperty(propertyName = "subscriptionDurability", propertyValue = "Durable"),
      @ActivationConfigProperty(propertyName = "subscriptionName", propertyValue = "reader"),
      @ActivationConfigProperty(propertyName = "clientId", propertyValue = "shop"),
      @ActivationConfigProperty(propertyName = "messageSelector", propertyValue = "urgent")
    })
public class NewsReader implements MessageListener {
  @Inject
  @JMSConnectionFactory("java:app/jms/definedFactory")
  private JMSContext jms;

  @Override
  public void onMessage(Message message) {
    jms.createProducer().send(jms.createQueue("read"), message);
  }
}
