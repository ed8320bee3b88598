package io.spillway.ra;

import io.spillway.ra.outbound.SpillwayManagedConnectionFactory;
import jakarta.jms.ConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.security.auth.Subject;

/** A container's pool, which lets a test see the connections in it. */
final class Pool implements ConnectionManager, ConnectionEventListener, AutoCloseable {
  private static final long serialVersionUID = 1L;

  final SpillwayManagedConnectionFactory managed;
  final ConnectionFactory factory;
  final List<ManagedConnection> created = new CopyOnWriteArrayList<>();
  final Set<ManagedConnection> idle = ConcurrentHashMap.newKeySet();
  final Set<ManagedConnection> failed = ConcurrentHashMap.newKeySet();
  Subject subject;
  ManagedConnection last;
  Object lastHandle;

  Pool(SpillwayManagedConnectionFactory managed) throws ResourceException {
    this.managed = managed;
    factory = (ConnectionFactory) managed.createConnectionFactory(this);
  }

  @Override
  public synchronized Object allocateConnection(
      ManagedConnectionFactory from, ConnectionRequestInfo request) throws ResourceException {
    ManagedConnection connection = from.matchManagedConnections(idle, subject, request);
    if (connection == null) {
      connection = from.createManagedConnection(subject, request);
      connection.addConnectionEventListener(this);
      created.add(connection);
    }
    idle.remove(connection);
    last = connection;
    lastHandle = connection.getConnection(subject, request);
    return lastHandle;
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    var connection = (ManagedConnection) event.getSource();
    try {
      connection.cleanup();
    } catch (ResourceException e) {
      throw new AssertionError(e);
    }
    idle.add(connection);
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    var connection = (ManagedConnection) event.getSource();
    try {
      connection.destroy();
    } catch (ResourceException e) {
      throw new AssertionError(e);
    }
    failed.add(connection);
  }

  @Override
  public void localTransactionStarted(ConnectionEvent event) {}

  @Override
  public void localTransactionCommitted(ConnectionEvent event) {}

  @Override
  public void localTransactionRolledback(ConnectionEvent event) {}

  @Override
  public void close() throws ResourceException {
    for (ManagedConnection connection : created) {
      connection.destroy();
    }
  }
}
