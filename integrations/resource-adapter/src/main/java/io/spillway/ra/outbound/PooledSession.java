package io.spillway.ra.outbound;

import io.spillway.ra.connect.Enlistment;
import io.spillway.ra.connect.Login;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import jakarta.jms.XASession;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.LazyEnlistableManagedConnection;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import java.io.PrintWriter;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.security.auth.Subject;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the container pools: one XA session. It serves XA transactions, local ones and work outside
 * any, so that a consumer outlives the transaction that it was made in. Safe for several threads.
 */
final class PooledSession implements ManagedConnection, LazyEnlistableManagedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(PooledSession.class);

  private final SpillwayManagedConnectionFactory factory;
  private final Login login;
  private final List<ConnectionEventListener> listeners = new CopyOnWriteArrayList<>();
  private final Set<ConnectionHandle> handles = ConcurrentHashMap.newKeySet();
  private final ExceptionListener onFailure = this::fail;
  private final PhysicalConnections.Physical physical;
  private final XASession session;
  private final Enlistment enlistment;
  private final LocalTransaction local;
  private final AtomicBoolean destroyed = new AtomicBoolean();
  private volatile @Nullable PrintWriter logWriter;

  PooledSession(
      SpillwayManagedConnectionFactory factory, Login login, PhysicalConnections connections)
      throws JMSException {
    this.factory = factory;
    this.login = login;
    physical = connections.join(login, onFailure);
    try {
      session = physical.connection().createXASession();
    } catch (JMSException e) {
      physical.leave(onFailure);
      throw e;
    }
    enlistment =
        new Enlistment(session.getXAResource(), () -> handles.forEach(ConnectionHandle::halt));
    local = new OnePhaseTransaction(enlistment);
  }

  Login login() {
    return login;
  }

  XASession session() {
    return session;
  }

  Connection connection() {
    return physical.connection();
  }

  Enlistment enlistment() {
    return enlistment;
  }

  boolean isUsable() {
    return !destroyed.get() && !physical.isBroken();
  }

  @Override
  public Object getConnection(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    checkUsable();
    if (!factory.login(subject, request).equals(login)) {
      throw new jakarta.resource.spi.SecurityException(
          "The container offered another user's connection. Configure the pool to keep users apart.");
    }
    var handle = new ConnectionHandle(this);
    handles.add(handle);
    return handle;
  }

  @Override
  public void associateConnection(Object given) throws ResourceException {
    if (!(given instanceof ConnectionHandle handle)) {
      throw new ResourceException("A " + given.getClass().getName() + " is not Spillway's handle.");
    }
    PooledSession former = handle.moveTo(this);
    if (former != null) {
      former.handles.remove(handle);
    }
    handles.add(handle);
  }

  /** Tells the container that the application has closed a handle. */
  void returned(ConnectionHandle handle) {
    if (handles.remove(handle)) {
      var event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_CLOSED);
      event.setConnectionHandle(handle);
      listeners.forEach(listener -> listener.connectionClosed(event));
    }
  }

  private void fail(JMSException failure) {
    if (!destroyed.get()) {
      var event = new ConnectionEvent(this, ConnectionEvent.CONNECTION_ERROR_OCCURRED, failure);
      listeners.forEach(listener -> listener.connectionErrorOccurred(event));
    }
  }

  @Override
  public void cleanup() {
    handles.forEach(ConnectionHandle::revoke);
    handles.clear();
    enlistment.forgetInterruption();
  }

  @Override
  public void destroy() {
    if (destroyed.getAndSet(true)) {
      return;
    }
    cleanup();
    try {
      // Closing leaves a branch to its transaction manager, and a local transaction has none.
      local.rollback();
    } catch (ResourceException e) {
      LOG.debug("A local transaction went with its connection.", e);
    }
    try {
      session.close();
    } catch (JMSException e) {
      LOG.warn("A pooled session could not be closed.", e);
    }
    physical.leave(onFailure);
  }

  @Override
  public XAResource getXAResource() throws ResourceException {
    // A recovery manager keeps its connection, and opens another only when this throws.
    checkUsable();
    return enlistment;
  }

  @Override
  public LocalTransaction getLocalTransaction() {
    return local;
  }

  @Override
  public ManagedConnectionMetaData getMetaData() throws ResourceException {
    try {
      ConnectionMetaData provider = physical.connection().getMetaData();
      return new Description(
          provider.getJMSProviderName(), provider.getProviderVersion(), login.user());
    } catch (JMSException e) {
      throw Failures.forContainer(e);
    }
  }

  @Override
  public void addConnectionEventListener(ConnectionEventListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeConnectionEventListener(ConnectionEventListener listener) {
    listeners.remove(listener);
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  private void checkUsable() throws ResourceException {
    if (!isUsable()) {
      throw new jakarta.resource.spi.CommException("The pooled connection has lost its broker.");
    }
  }

  private record Description(String product, String version, @Nullable String user)
      implements ManagedConnectionMetaData {
    @Override
    public String getEISProductName() {
      return product;
    }

    @Override
    public String getEISProductVersion() {
      return version;
    }

    /** Zero stands for no limit. */
    @Override
    public int getMaxConnections() {
      return 0;
    }

    @Override
    public @Nullable String getUserName() {
      return user;
    }
  }
}
