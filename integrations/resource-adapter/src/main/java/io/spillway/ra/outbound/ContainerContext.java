package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.client.context.ContextConsumer;
import io.spillway.client.context.SessionContext;
import jakarta.jms.Connection;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * A {@code JMSContext} over a container's connection and session, from which it has their
 * transactions and restrictions. One thread uses it at a time, but any may close it.
 */
final class ContainerContext extends SessionContext {
  private final ContainerConnection connection;
  private final Session session;

  /** One for all of the context's producers, which are made freely and never closed. */
  private @Nullable MessageProducer producer;

  ContainerContext(ContainerConnection connection, Session session) {
    this.connection = connection;
    this.session = session;
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    throw Unchecked.from(
        Failures.forbidden(
            "JMSContext.createContext", "Create another from the connection factory."));
  }

  @Override
  protected Connection connection() {
    return connection;
  }

  @Override
  protected Session session() {
    return session;
  }

  @Override
  protected MessageProducer producer() throws JMSException {
    checkOpen();
    if (producer == null) {
      producer = session.createProducer(null);
    }
    return producer;
  }

  @Override
  protected JMSConsumer adapt(MessageConsumer consumer) {
    return new ContextConsumer(consumer, (SessionChildProxy) Proxy.getInvocationHandler(consumer));
  }

  @Override
  protected void checkAsyncSend() throws JMSException {
    throw Failures.noAsyncSend();
  }

  @Override
  public int getSessionMode() {
    return Unchecked.get(session::getAcknowledgeMode);
  }

  /** Has no effect, since a session in a container never leaves that to the application. */
  @Override
  public void acknowledge() {
    checkOpen();
  }

  @Override
  public void close() {
    connection.close();
  }

  @Override
  protected void checkOpen() {
    Unchecked.run(connection::checkSessionOpen);
  }
}
