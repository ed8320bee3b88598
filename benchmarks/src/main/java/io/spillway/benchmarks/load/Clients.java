package io.spillway.benchmarks.load;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;

/** Gives each producer and consumer a connection of its own. Owned by the load's main thread. */
final class Clients {
  private final ConnectionFactory factory;
  // Artemis closes a connection that nothing refers to.
  private final List<Connection> connections = new ArrayList<>();

  Clients(ConnectionFactory factory) {
    this.factory = factory;
  }

  ConnectionFactory factory() {
    return factory;
  }

  /** Returns a session on a new connection, which {@link #start} has yet to start. */
  Session session(boolean transacted) throws JMSException {
    Connection connection = factory.createConnection();
    connection.setClientID("client-" + connections.size());
    connections.add(connection);
    return connection.createSession(
        transacted, transacted ? Session.SESSION_TRANSACTED : Session.AUTO_ACKNOWLEDGE);
  }

  void start() throws JMSException {
    for (Connection connection : connections) {
      connection.start();
    }
  }
}
