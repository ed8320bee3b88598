package io.spillway.servers.probe;

import jakarta.ejb.ActivationConfigProperty;
import jakarta.ejb.EJBException;
import jakarta.ejb.MessageDriven;
import jakarta.inject.Inject;
import jakarta.jms.JMSConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.transaction.TransactionManager;
import javax.naming.InitialContext;

/**
 * Forwards a message in a two-phase transaction. On the first delivery a second resource stops for
 * ever in the phase that the message names, so that WildFly can be killed just there.
 */
@MessageDriven(
    activationConfig =
        @ActivationConfigProperty(propertyName = "destination", propertyValue = "payments"))
public class Payment implements MessageListener {
  @Inject
  @JMSConnectionFactory("jms/spillway")
  private JMSContext jms;

  @Override
  public void onMessage(Message message) {
    try {
      String phase = message.getBody(String.class);
      boolean again = message.getJMSRedelivered();
      jms.createProducer().send(jms.createQueue("receipts"), phase + (again ? " again" : " once"));
      if (!again) {
        TransactionManager manager = InitialContext.doLookup("java:/TransactionManager");
        manager.getTransaction().enlistResource(StallingResource.in(phase));
      }
    } catch (Exception e) {
      throw new EJBException(e);
    }
  }
}
