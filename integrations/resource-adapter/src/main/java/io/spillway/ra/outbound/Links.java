package io.spillway.ra.outbound;

import io.spillway.ra.connect.Brokers;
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
final class Links {
  private static final Logger LOG = LoggerFactory.getLogger(Links.class);

  private final Brokers brokers;

  /** Guarded by the monitor, which is held while connecting so that the id is claimed once. */
  private final Map<Login, Link> shared = new HashMap<>();

  Links(Brokers brokers) {
    this.brokers = brokers;
  }

  /** Returns a started connection, which stays open until its user has left it. */
  Link join(Login login, ExceptionListener user) throws JMSException {
    if (login.clientId() == null) {
      return open(login, user);
    }
    synchronized (this) {
      Link link = shared.get(login);
      if (link == null || link.isBroken()) {
        link = open(login, user);
        shared.put(login, link);
      } else {
        link.users.add(user);
      }
      return link;
    }
  }

  private Link open(Login login, ExceptionListener user) throws JMSException {
    var link = new Link(login, brokers.connect(login));
    link.users.add(user);
    try {
      link.connection.setExceptionListener(link::fail);
      link.connection.start();
      return link;
    } catch (JMSException e) {
      link.close();
      throw e;
    }
  }

  /** One physical connection, and the sessions that must hear of its failure. */
  final class Link {
    private final Login login;
    private final XAConnection connection;
    private final Set<ExceptionListener> users = ConcurrentHashMap.newKeySet();
    private volatile boolean broken;

    private Link(Login login, XAConnection connection) {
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
      synchronized (Links.this) {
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
