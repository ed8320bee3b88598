package io.spillway.ra;

import jakarta.jms.JMSException;
import jakarta.jms.Topic;

/** A topic that a container binds in JNDI. */
public final class AdministeredTopic extends AdministeredDestination implements Topic {
  private static final long serialVersionUID = 1L;

  public AdministeredTopic() {}

  @Override
  public String getTopicName() throws JMSException {
    return requiredName();
  }
}
