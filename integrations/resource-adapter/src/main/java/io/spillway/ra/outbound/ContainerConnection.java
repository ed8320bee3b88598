package io.spillway.ra.outbound;

import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicSession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An application's connection. It takes nothing from the pool until it has a session, so one that
 * is kept for the life of a bean costs nothing, and each session joins the transaction of its own
 * time. Guarded by its monitor, which a receive does not hold.
 */
public final class ContainerConnection implements QueueConnection, TopicConnection {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerConnection.class);

  private final SpillwayManagedConnectionFactory factory;
  private final ConnectionManager manager;
  private final Credentials credentials;
  private final Set<Destination> temporaries = new HashSet<>();
  private @Nullable ConnectionHandle handle;
  private @Nullable SessionProxy session;
  private boolean started;
  private boolean closed;

  ContainerConnection(
      SpillwayManagedConnectionFactory factory,
      ConnectionManager manager,
      Credentials credentials) {
    this.factory = factory;
    this.manager = manager;
    this.credentials = credentials;
  }

  @Override
  public Session createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public Session createSession(int sessionMode) throws JMSException {
    return open(Session.class, sessionMode);
  }

  @Override
  public Session createSession(boolean transacted, int acknowledgeMode) throws JMSException {
    return open(Session.class, transacted ? Session.SESSION_TRANSACTED : acknowledgeMode);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(QueueSession.class, transacted ? Session.SESSION_TRANSACTED : acknowledgeMode);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return open(TopicSession.class, transacted ? Session.SESSION_TRANSACTED : acknowledgeMode);
  }

  private synchronized <S extends Session> S open(Class<S> type, int sessionMode)
      throws JMSException {
    checkOpen();
    if (session != null) {
      throw Failures.forbidden(
          "A second session on a connection", "Close the first, or create another connection.");
    }
    renewHandle();
    session = new SessionProxy(this, type, sessionMode);
    return PooledProxy.proxy(type, session);
  }

  /**
   * Returns the handle that a session works through, and replaces it if the container has revoked
   * it. Open Liberty does that after each transaction or request, and every container after a
   * failure.
   */
  synchronized ConnectionHandle handleFor(SessionProxy user) throws JMSException {
    if (user.isClosed()) {
      throw Failures.closed("session");
    }
    return renewHandle();
  }

  private ConnectionHandle renewHandle() throws JMSException {
    if (handle == null || !handle.isValid()) {
      handle = allocate();
    }
    return handle;
  }

  ConnectionManager manager() {
    return manager;
  }

  ConnectionHandle allocate() throws JMSException {
    try {
      return (ConnectionHandle) manager.allocateConnection(factory, credentials);
    } catch (ResourceException e) {
      throw Failures.forApplication(e);
    }
  }

  synchronized void checkSessionOpen() throws JMSException {
    if (session == null) {
      throw Failures.closed("session");
    }
  }

  /** Only the physical connection that made a temporary destination can read it, so it is kept. */
  void sessionClosed() {
    ConnectionHandle finished = null;
    synchronized (this) {
      session = null;
      notifyAll();
      temporaries.removeIf(this::hasGone);
      if (temporaries.isEmpty()) {
        finished = handle;
        handle = null;
      } else if (handle != null) {
        handle.discardAll();
      }
    }
    if (finished != null) {
      finished.close();
    }
  }

  /** The application deletes a temporary destination through the provider, so we have to ask. */
  private boolean hasGone(Destination temporary) {
    try {
      if (handle != null && handle.isValid()) {
        handle.pooled().session().createProducer(temporary).close();
      }
      return false;
    } catch (JMSException e) {
      return e instanceof InvalidDestinationException;
    }
  }

  synchronized void own(Destination temporary) {
    temporaries.add(temporary);
  }

  @Override
  public synchronized void start() throws JMSException {
    checkOpen();
    started = true;
    notifyAll();
  }

  /**
   * Holds a receive back until {@link #start}, since the pooled connection is always started.
   *
   * @param timeoutMillis zero for no limit, or negative for no wait
   * @return whether the receive may go ahead
   */
  synchronized boolean awaitStart(long timeoutMillis, BooleanSupplier abandoned)
      throws JMSException {
    long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    try {
      while (!started && !closed && !abandoned.getAsBoolean()) {
        long leftNanos = timeoutMillis == 0 ? Long.MAX_VALUE : deadlineNanos - System.nanoTime();
        if (leftNanos <= 0) {
          break;
        }
        TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new JMSException("The thread was interrupted while it waited for a message.", null, e);
    }
    return started && !closed && !abandoned.getAsBoolean();
  }

  /** Wakes the receives that wait for {@link #start}, so that they notice a close. */
  synchronized void wake() {
    notifyAll();
  }

  @Override
  public void close() {
    SessionProxy open;
    synchronized (this) {
      closed = true;
      open = session;
      notifyAll();
    }
    if (open != null) {
      open.close();
    }
    List<Destination> owned;
    synchronized (this) {
      owned = List.copyOf(temporaries);
      temporaries.clear();
    }
    owned.forEach(ContainerConnection::delete);
    sessionClosed();
  }

  private static void delete(Destination temporary) {
    try {
      if (temporary instanceof TemporaryQueue queue) {
        queue.delete();
      } else if (temporary instanceof TemporaryTopic topic) {
        topic.delete();
      }
    } catch (JMSException e) {
      LOG.debug(
          "{} was not deleted: it is gone already, or goes with its connection.", temporary, e);
    }
  }

  @Override
  public synchronized @Nullable String getClientID() throws JMSException {
    checkOpen();
    return factory.getClientId();
  }

  @Override
  public synchronized ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    if (handle != null && handle.isValid()) {
      return handle.pooled().connection().getMetaData();
    }
    try (ConnectionHandle brief = allocate()) {
      return brief.pooled().connection().getMetaData();
    }
  }

  @Override
  public synchronized @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return null;
  }

  @Override
  public void setClientID(@Nullable String clientId) throws JMSException {
    throw Failures.forbidden("setClientID", "Set the connection factory's property 'clientId'.");
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    throw Failures.forbidden("setExceptionListener", "The container replaces broken connections.");
  }

  @Override
  public void stop() throws JMSException {
    throw Failures.forbidden("stop", "Close the consumer instead.");
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createConnectionConsumer");
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createConnectionConsumer");
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createConnectionConsumer");
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createSharedConnectionConsumer");
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createDurableConnectionConsumer");
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    throw Failures.noListeners("createSharedDurableConnectionConsumer");
  }

  private void checkOpen() throws JMSException {
    if (closed) {
      throw Failures.closed("connection");
    }
  }
}
