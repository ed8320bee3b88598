package io.spillway.client.message;

import jakarta.jms.JMSException;

/** What {@link jakarta.jms.Message#acknowledge} does for one received message. */
public interface Acknowledger {
  void acknowledge() throws JMSException;
}
