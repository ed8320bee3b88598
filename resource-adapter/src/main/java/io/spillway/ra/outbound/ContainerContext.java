package io.spillway.ra.outbound;

import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A {@code JMSContext} over a container's connection and session, from which it has their
 * transactions and restrictions. One thread uses it at a time, but any may close it.
 */
final class ContainerContext implements JMSContext {
  private final ContainerConnection connection;
  private final Session session;
  private boolean autoStart = true;

  /** One for all of the context's producers, which are made freely and never closed. */
  private @Nullable MessageProducer producer;

  ContainerContext(ContainerConnection connection, Session session) {
    this.connection = connection;
    this.session = session;
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    throw Failures.unchecked(
        Failures.forbidden(
            "JMSContext.createContext", "Create another from the connection factory."));
  }

  @Override
  public JMSProducer createProducer() {
    checkOpen();
    if (producer == null) {
      producer = Failures.get(() -> session.createProducer(null));
    }
    return new ContextProducer(session, producer);
  }

  @Override
  public JMSConsumer createConsumer(Destination destination) {
    return adapt(() -> session.createConsumer(destination));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination, @Nullable String selector) {
    return adapt(() -> session.createConsumer(destination, selector));
  }

  @Override
  public JMSConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) {
    return adapt(() -> session.createConsumer(destination, selector, noLocal));
  }

  @Override
  public JMSConsumer createDurableConsumer(Topic topic, String name) {
    return adapt(() -> session.createDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) {
    return adapt(() -> session.createDurableConsumer(topic, name, selector, noLocal));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name) {
    return adapt(() -> session.createSharedConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector) {
    return adapt(() -> session.createSharedConsumer(topic, name, selector));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
    return adapt(() -> session.createSharedDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) {
    return adapt(() -> session.createSharedDurableConsumer(topic, name, selector));
  }

  private JMSConsumer adapt(Failures.Call<MessageConsumer> creation) {
    var consumer = new ContextConsumer(Failures.get(connection::session), Failures.get(creation));
    if (autoStart) {
      start();
    }
    return consumer;
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) {
    return Failures.get(() -> session.createBrowser(queue));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) {
    return Failures.get(() -> session.createBrowser(queue, selector));
  }

  @Override
  public Queue createQueue(String name) {
    return Failures.get(() -> session.createQueue(name));
  }

  @Override
  public Topic createTopic(String name) {
    return Failures.get(() -> session.createTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() {
    return Failures.get(session::createTemporaryQueue);
  }

  @Override
  public TemporaryTopic createTemporaryTopic() {
    return Failures.get(session::createTemporaryTopic);
  }

  @Override
  public Message createMessage() {
    return Failures.get(session::createMessage);
  }

  @Override
  public BytesMessage createBytesMessage() {
    return Failures.get(session::createBytesMessage);
  }

  @Override
  public MapMessage createMapMessage() {
    return Failures.get(session::createMapMessage);
  }

  @Override
  public StreamMessage createStreamMessage() {
    return Failures.get(session::createStreamMessage);
  }

  @Override
  public ObjectMessage createObjectMessage() {
    return Failures.get(session::createObjectMessage);
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) {
    return Failures.get(() -> session.createObjectMessage(object));
  }

  @Override
  public TextMessage createTextMessage() {
    return Failures.get(session::createTextMessage);
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) {
    return Failures.get(() -> session.createTextMessage(text));
  }

  @Override
  public boolean getTransacted() {
    return Failures.get(session::getTransacted);
  }

  @Override
  public int getSessionMode() {
    return Failures.get(session::getAcknowledgeMode);
  }

  @Override
  public void unsubscribe(String name) {
    Failures.run(() -> session.unsubscribe(name));
  }

  /** Has no effect, since a session in a container never leaves that to the application. */
  @Override
  public void acknowledge() {
    checkOpen();
  }

  @Override
  public void commit() {
    Failures.run(session::commit);
  }

  @Override
  public void rollback() {
    Failures.run(session::rollback);
  }

  @Override
  public void recover() {
    Failures.run(session::recover);
  }

  @Override
  public @Nullable String getClientID() {
    return Failures.getOrNull(connection::getClientID);
  }

  @Override
  public void setClientID(String clientId) {
    Failures.run(() -> connection.setClientID(clientId));
  }

  @Override
  public ConnectionMetaData getMetaData() {
    return Failures.get(connection::getMetaData);
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return Failures.getOrNull(connection::getExceptionListener);
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    Failures.run(() -> connection.setExceptionListener(listener));
  }

  @Override
  public void start() {
    Failures.run(connection::start);
  }

  @Override
  public void stop() {
    Failures.run(connection::stop);
  }

  @Override
  public boolean getAutoStart() {
    checkOpen();
    return autoStart;
  }

  @Override
  public void setAutoStart(boolean autoStart) {
    checkOpen();
    this.autoStart = autoStart;
  }

  @Override
  public void close() {
    connection.close();
  }

  private void checkOpen() {
    Failures.run(connection::session);
  }
}
