package io.spillway.server;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A broker with the roles sellers, buyers and admins, and short ways to see who has which. */
abstract class LoginFixture extends HttpFixture {
  static final String ROLES =
      "roles.sellers.send=offers&roles.buyers.send=orders&roles.admins.manage=%3E";

  /** Returns the settings for a login.config, whose entry is called spillway. */
  final String jaas(String config) throws IOException {
    Path file = Files.writeString(directory.resolve("login.config"), config);
    return ROLES + "&jaasDomain=spillway&jaasConfig=" + file;
  }

  final Connection logIn(String user, String password) throws JMSException {
    var factory = closeLater(new SpillwayConnectionFactory(listener.url()));
    return closeLater(factory.createConnection(user, password));
  }

  /** Returns those of the queues offers, orders and own to which a connection may send. */
  static List<String> reach(Connection connection) throws JMSException {
    List<String> allowed = new ArrayList<>();
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      for (String queue : List.of("offers", "orders", "own")) {
        if (maySend(session, queue)) {
          allowed.add(queue);
        }
      }
    }
    return allowed;
  }

  private static boolean maySend(Session session, String queue) throws JMSException {
    try {
      send(session, queue, "hello");
      return true;
    } catch (JMSSecurityException refused) {
      return false;
    }
  }
}
