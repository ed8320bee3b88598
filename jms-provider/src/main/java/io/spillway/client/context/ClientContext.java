package io.spillway.client.context;

import io.spillway.client.ClientConnection;
import io.spillway.client.ClientConsumer;
import io.spillway.client.ClientSession;
import io.spillway.client.SessionMode;
import io.spillway.client.Unchecked;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A JMSContext: one session, on a connection that it may share with other contexts. The session
 * opens on first use, because until then the application may set the client id. The monitor guards
 * opening the session and releasing the connection.
 */
public sealed class ClientContext extends SessionContext permits XaContext {
  private final ClientConnection connection;
  private final AtomicInteger connectionUsers;
  private final SessionMode mode;

  private volatile @Nullable ClientSession session;
  private volatile boolean closed;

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
  protected MessageProducer producer() throws JMSException {
    return session().createProducer(null);
  }

  @Override
  protected JMSConsumer adapt(MessageConsumer consumer) {
    return new ContextConsumer(consumer, ((ClientConsumer) consumer)::receiveBody);
  }

  @Override
  protected void checkAsyncSend() {}

  @Override
  public void acknowledge() {
    Unchecked.run(() -> session().acknowledge());
  }

  @Override
  public int getSessionMode() {
    checkOpen();
    return mode.number();
  }

  @Override
  public void close() {
    // Close the session first. That refuses a call from its own listener, and waits for others.
    closeSession();
    if (releaseConnection()) {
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
  private synchronized boolean releaseConnection() {
    boolean wasOpen = !closed;
    closed = true;
    return wasOpen && connectionUsers.decrementAndGet() == 0;
  }

  ClientSession openSession(ClientConnection on) throws JMSException {
    return on.createSession(mode.number());
  }

  @Override
  protected final ClientSession session() {
    ClientSession current = session;
    return current != null ? current : firstSession();
  }

  private synchronized ClientSession firstSession() {
    if (session == null) {
      session = Unchecked.get(() -> openSession(connection()));
    }
    return session;
  }

  @Override
  protected final ClientConnection connection() {
    checkOpen();
    return connection;
  }

  @Override
  protected final void checkOpen() {
    if (closed) {
      throw new IllegalStateRuntimeException("The JMSContext is closed. Create a new one.");
    }
  }
}
