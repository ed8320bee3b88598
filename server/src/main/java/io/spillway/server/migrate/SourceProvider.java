package io.spillway.server.migrate;

import io.spillway.config.Printable;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;

/** A connection to the other provider, made from its jars and its JNDI file. For one thread. */
@SuppressWarnings("BanJNDI") // The file and the names are the operator's own.
record SourceProvider(
    Context jndi, Properties environment, ConnectionFactory factory, Connection connection)
    implements AutoCloseable {

  /** The thread's context class loader must be the provider's. */
  static SourceProvider connect(Path jndiFile, String factoryName) throws MigrationException {
    Properties environment = read(jndiFile);
    String quoted = Printable.quote(factoryName);
    Context jndi;
    Object found;
    try {
      jndi = new InitialContext(environment);
      found = JavaxBridge.wrap(jndi.lookup(factoryName));
    } catch (NameNotFoundException e) {
      throw new MigrationException(
          "%s binds no %s. Name its connection factory with --factory."
              .formatted(jndiFile, quoted));
    } catch (NamingException e) {
      throw new MigrationException(
          "Cannot open the JNDI context of " + jndiFile + ". Check it, and --jars.", e);
    }
    if (!(found instanceof ConnectionFactory factory)) {
      throw new MigrationException(
          quoted + " is not a connection factory. Name one with --factory.");
    }
    try {
      if (ActiveMqExtensions.ignoresTransactions(factory)) {
        throw new MigrationException(
            "%s acknowledges outside the transaction, so a stop would lose messages. Take preAcknowledge=true or xa=true out of %s, or name a plain factory with --factory."
                .formatted(quoted, jndiFile));
      }
      return new SourceProvider(jndi, environment, factory, started(logIn(factory, environment)));
    } catch (JMSException e) {
      throw new MigrationException("Cannot connect to the source.", e);
    }
  }

  /** Returns a further connection, which is not yet used. */
  Connection anotherConnection() throws JMSException {
    return logIn(factory, environment);
  }

  private static Connection logIn(ConnectionFactory factory, Properties environment)
      throws JMSException {
    String user = environment.getProperty(Context.SECURITY_PRINCIPAL);
    String password = environment.getProperty(Context.SECURITY_CREDENTIALS);
    return user == null ? factory.createConnection() : factory.createConnection(user, password);
  }

  private static Connection started(Connection connection) throws JMSException {
    try {
      connection.start();
      return connection;
    } catch (JMSException e) {
      try (connection) {
        throw e;
      }
    }
  }

  private static Properties read(Path file) throws MigrationException {
    var written = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      written.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw new MigrationException("Cannot read the JNDI file " + file + ": " + e);
    }
    var environment = new Properties();
    for (String key : written.stringPropertyNames()) {
      // Drops a UTF-8 byte order mark, which a properties file reads as three characters.
      environment.put(key.replace("\u00EF\u00BB\u00BF", ""), written.getProperty(key).strip());
    }
    if (!environment.containsKey(Context.INITIAL_CONTEXT_FACTORY)) {
      throw new MigrationException(
          file + " has no java.naming.factory.initial. Give the source's own JNDI file.");
    }
    return environment;
  }

  /** Closing the session returns what it has not committed to the queue. */
  Session openSession() throws JMSException {
    return connection.createSession(true, Session.SESSION_TRANSACTED);
  }

  /** The queue that is bound to the name in JNDI, or else the queue of that name. */
  Queue queue(String name) throws JMSException, MigrationException {
    Object bound;
    try {
      bound = JavaxBridge.wrap(jndi.lookup(name));
    } catch (NamingException notBound) {
      Session session = openSession();
      Queue named = session.createQueue(name);
      session.close();
      return named;
    }
    if (bound instanceof Queue queue) {
      return queue;
    }
    throw new MigrationException(
        "The JNDI name " + Printable.quote(name) + " is not that of a queue.");
  }

  /** Leaves out the environment, which holds passwords. */
  @Override
  public String toString() {
    return "the source";
  }

  @Override
  public void close() throws JMSException {
    connection.close();
  }
}
