package io.spillway.ra.outbound;

import io.spillway.ra.connect.ConnectionFactories;
import io.spillway.ra.connect.Login;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The physical connections behind one pool. Each session has its own, unless the factory has a
 * client id: a broker lets only one connection hold that, so those sessions share one.
 */
final class PhysicalConnections {
  private static final Logger LOG = LoggerFactory.getLogger(PhysicalConnections.class);

  private final ConnectionFactories factories;

  /** Guarded by the monitor, which is held while connecting so that the id is claimed once. */
  private final Map<Login, Physical> shared = new HashMap<>();

  PhysicalConnections(ConnectionFactories factories) {
    this.factories = factories;
  }

  /** Returns a started connection, which stays open until its user has left it. */
  Physical join(Login login, ExceptionListener user) throws JMSException {
    if (login.clientId() == null) {
      return open(login, user);
    }
    synchronized (this) {
      Physical physical = shared.get(login);
      if (physical == null || physical.isBroken()) {
        physical = open(login, user);
        shared.put(login, physical);
      } else {
        physical.users.add(user);
      }
      return physical;
    }
  }

  private Physical open(Login login, ExceptionListener user) throws JMSException {
    var physical = new Physical(login, factories.connect(login));
    physical.users.add(user);
    try {
      physical.connection.setExceptionListener(physical::fail);
      physical.connection.start();
      return physical;
    } catch (JMSException e) {
      physical.close();
      throw e;
    }
  }

  /** One physical connection, and the sessions that must be told if it fails. */
  final class Physical {
    private final Login login;
    private final XAConnection connection;
    private final Set<ExceptionListener> users = ConcurrentHashMap.newKeySet();
    private volatile boolean broken;

    private Physical(Login login, XAConnection connection) {
      this.login = login;
      this.connection = connection;
    }

    XAConnection connection() {
      return connection;
    }

    boolean isBroken() {
      return broken;
    }

    void leave(ExceptionListener user) {
      if (login.clientId() == null) {
        close();
        return;
      }
      synchronized (PhysicalConnections.this) {
        if (users.remove(user) && users.isEmpty()) {
          shared.remove(login, this);
          close();
        }
      }
    }

    private void fail(JMSException failure) {
      broken = true;
      users.forEach(user -> user.onException(failure));
    }

    private void close() {
      try {
        connection.close();
      } catch (JMSException e) {
        LOG.warn("A pooled connection could not be closed.", e);
      }
    }
  }
}
