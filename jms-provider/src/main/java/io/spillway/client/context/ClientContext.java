package io.spillway.client.context;

import io.spillway.client.ClientConnection;
import io.spillway.client.ClientConsumer;
import io.spillway.client.ClientSession;
import io.spillway.client.SessionMode;
import io.spillway.client.Unchecked;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A session, and a share in a connection. The session is opened on first use, because until then
 * the application may set the client id. The monitor guards that, and the giving up of the share.
 */
public sealed class ClientContext implements JMSContext permits XaContext {
  private final ClientConnection connection;
  private final AtomicInteger connectionUsers;
  private final SessionMode mode;

  private volatile @Nullable ClientSession session;
  private volatile boolean closed;
  private boolean autoStart = true;

  /** Takes over a connection, which closes with the last context that uses it. */
  public ClientContext(ClientConnection connection, SessionMode mode) {
    this(connection, new AtomicInteger(1), mode);
  }

  private ClientContext(
      ClientConnection connection, AtomicInteger connectionUsers, SessionMode mode) {
    this.connection = connection;
    this.connectionUsers = connectionUsers;
    this.mode = mode;
  }

  @Override
  public synchronized JMSContext createContext(int sessionMode) {
    checkOpen();
    SessionMode otherMode = Unchecked.get(() -> SessionMode.of(sessionMode));
    connectionUsers.incrementAndGet();
    return new ClientContext(connection, connectionUsers, otherMode);
  }

  @Override
  public JMSProducer createProducer() {
    ClientSession current = session();
    return new ContextProducer(current, Unchecked.get(() -> current.createProducer(null)));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination) {
    return adapt(() -> session().createConsumer(destination));
  }

  @Override
  public JMSConsumer createConsumer(Destination destination, @Nullable String selector) {
    return adapt(() -> session().createConsumer(destination, selector));
  }

  @Override
  public JMSConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) {
    return adapt(() -> session().createConsumer(destination, selector, noLocal));
  }

  @Override
  public JMSConsumer createDurableConsumer(Topic topic, String name) {
    return adapt(() -> session().createDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) {
    return adapt(() -> session().createDurableConsumer(topic, name, selector, noLocal));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name) {
    return adapt(() -> session().createSharedConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector) {
    return adapt(() -> session().createSharedConsumer(topic, name, selector));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(Topic topic, String name) {
    return adapt(() -> session().createSharedDurableConsumer(topic, name));
  }

  @Override
  public JMSConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) {
    return adapt(() -> session().createSharedDurableConsumer(topic, name, selector));
  }

  private JMSConsumer adapt(Unchecked.Call<ClientConsumer> creation) {
    JMSConsumer consumer = new ContextConsumer(Unchecked.get(creation));
    if (autoStart) {
      start();
    }
    return consumer;
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) {
    return Unchecked.get(() -> session().createBrowser(queue));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) {
    return Unchecked.get(() -> session().createBrowser(queue, selector));
  }

  @Override
  public Queue createQueue(String name) {
    return Unchecked.get(() -> session().createQueue(name));
  }

  @Override
  public Topic createTopic(String name) {
    return Unchecked.get(() -> session().createTopic(name));
  }

  @Override
  public TemporaryQueue createTemporaryQueue() {
    return Unchecked.get(() -> session().createTemporaryQueue());
  }

  @Override
  public TemporaryTopic createTemporaryTopic() {
    return Unchecked.get(() -> session().createTemporaryTopic());
  }

  @Override
  public Message createMessage() {
    return Unchecked.get(() -> session().createMessage());
  }

  @Override
  public BytesMessage createBytesMessage() {
    return Unchecked.get(() -> session().createBytesMessage());
  }

  @Override
  public MapMessage createMapMessage() {
    return Unchecked.get(() -> session().createMapMessage());
  }

  @Override
  public StreamMessage createStreamMessage() {
    return Unchecked.get(() -> session().createStreamMessage());
  }

  @Override
  public ObjectMessage createObjectMessage() {
    return Unchecked.get(() -> session().createObjectMessage());
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) {
    return Unchecked.get(() -> session().createObjectMessage(object));
  }

  @Override
  public TextMessage createTextMessage() {
    return Unchecked.get(() -> session().createTextMessage());
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) {
    return Unchecked.get(() -> session().createTextMessage(text));
  }

  @Override
  public void unsubscribe(String name) {
    Unchecked.run(() -> session().unsubscribe(name));
  }

  @Override
  public void acknowledge() {
    Unchecked.run(() -> session().acknowledge());
  }

  @Override
  public void commit() {
    Unchecked.run(() -> session().commit());
  }

  @Override
  public void rollback() {
    Unchecked.run(() -> session().rollback());
  }

  @Override
  public void recover() {
    Unchecked.run(() -> session().recover());
  }

  @Override
  public boolean getTransacted() {
    return getSessionMode() == SESSION_TRANSACTED;
  }

  @Override
  public int getSessionMode() {
    checkOpen();
    return mode.number();
  }

  @Override
  public @Nullable String getClientID() {
    return Unchecked.getOrNull(() -> connection().getClientID());
  }

  @Override
  public void setClientID(String clientId) {
    Unchecked.run(() -> connection().setClientID(clientId));
  }

  @Override
  public ConnectionMetaData getMetaData() {
    return Unchecked.get(() -> connection().getMetaData());
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() {
    return Unchecked.getOrNull(() -> connection().getExceptionListener());
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    Unchecked.run(() -> connection().setExceptionListener(listener));
  }

  @Override
  public void start() {
    Unchecked.run(() -> connection().start());
  }

  @Override
  public void stop() {
    Unchecked.run(() -> connection().stop());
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
    // The session goes first: it refuses its own listeners, and stays usable while others run.
    closeSession();
    if (giveUpShare()) {
      Unchecked.run(connection::close);
    } else {
      closeSession(); // Another thread may have opened it meanwhile.
    }
  }

  private void closeSession() {
    ClientSession current = session;
    if (current != null) {
      Unchecked.run(current::close);
    }
  }

  /** Returns whether this was the connection's last user. */
  private synchronized boolean giveUpShare() {
    boolean wasOpen = !closed;
    closed = true;
    return wasOpen && connectionUsers.decrementAndGet() == 0;
  }

  ClientSession openSession(ClientConnection on) throws JMSException {
    return on.createSession(mode.number());
  }

  final ClientSession session() {
    ClientSession current = session;
    return current != null ? current : firstSession();
  }

  private synchronized ClientSession firstSession() {
    if (session == null) {
      session = Unchecked.get(() -> openSession(connection()));
    }
    return session;
  }

  private ClientConnection connection() {
    checkOpen();
    return connection;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateRuntimeException("The JMSContext is closed. Create a new one.");
    }
  }
}
