package io.spillway.client;

import io.spillway.link.SessionLink;
import io.spillway.link.XaLink;
import jakarta.jms.JMSException;
import jakarta.jms.QueueSession;
import jakarta.jms.TopicSession;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicSession;
import javax.transaction.xa.XAResource;

/** A session whose work belongs to XA branches. Outside one, it acknowledges automatically. */
public final class XaSession extends ClientSession implements XAQueueSession, XATopicSession {
  private final XAResource resource;

  XaSession(ClientConnection connection, SessionLink link, Domain domain, XaLink xa) {
    super(connection, link, domain, SessionMode.AUTO);
    resource = new SessionXaResource(this, xa);
  }

  @Override
  public XAResource getXAResource() {
    return resource;
  }

  @Override
  public XaSession getSession() throws JMSException {
    checkOpen();
    return this;
  }

  @Override
  public QueueSession getQueueSession() throws JMSException {
    return getSession();
  }

  @Override
  public TopicSession getTopicSession() throws JMSException {
    return getSession();
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return SESSION_TRANSACTED;
  }

  @Override
  public void commit() throws JMSException {
    checkOpen();
    throw new TransactionInProgressException(
        "An XA session cannot commit by itself. Commit through the transaction manager.");
  }

  @Override
  public void rollback() throws JMSException {
    checkOpen();
    throw new TransactionInProgressException(
        "An XA session cannot roll back by itself. Roll back through the transaction manager.");
  }
}
