package io.spillway.client.context;

import io.spillway.client.ClientConnection;
import io.spillway.client.ClientSession;
import io.spillway.client.SessionMode;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XASession;
import javax.transaction.xa.XAResource;

/** A context over an XA session. */
public final class XaContext extends ClientContext implements XAJMSContext {
  public XaContext(ClientConnection connection) {
    super(connection, SessionMode.TRANSACTED);
  }

  @Override
  ClientSession openSession(ClientConnection on) throws JMSException {
    return on.createXASession();
  }

  @Override
  public JMSContext getContext() {
    return this;
  }

  @Override
  public XAResource getXAResource() {
    return ((XASession) session()).getXAResource();
  }
}
