package io.spillway.ra.outbound;

import io.spillway.client.Unchecked;
import io.spillway.ra.connect.Login;
import io.spillway.ra.connect.LoginSource;
import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import java.io.Serializable;
import javax.naming.Reference;
import org.jspecify.annotations.Nullable;

/** The connection factory that a container binds in JNDI. Safe for several threads. */
public final class ContainerConnectionFactory
    implements QueueConnectionFactory,
        TopicConnectionFactory,
        LoginSource,
        jakarta.resource.Referenceable,
        Serializable {
  private static final long serialVersionUID = 1L;

  private final SpillwayManagedConnectionFactory factory;
  private final ConnectionManager manager;
  private volatile @Nullable Reference reference;

  ContainerConnectionFactory(SpillwayManagedConnectionFactory factory, ConnectionManager manager) {
    this.factory = factory;
    this.manager = manager;
  }

  @Override
  public Connection createConnection() {
    return connection(Credentials.DEFAULT);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return signOn(user, password);
  }

  @Override
  public QueueConnection createQueueConnection() {
    return connection(Credentials.DEFAULT);
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return signOn(user, password);
  }

  @Override
  public TopicConnection createTopicConnection() {
    return connection(Credentials.DEFAULT);
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return signOn(user, password);
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return createContext(null, null, sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    ContainerConnection connection = connection(new Credentials(user, password));
    return new ContainerContext(
        connection, Unchecked.get(() -> connection.createSession(sessionMode)));
  }

  /** A wrong password must fail here, and not only when the first session is made. */
  private ContainerConnection signOn(@Nullable String user, @Nullable String password)
      throws JMSException {
    ContainerConnection connection = connection(new Credentials(user, password));
    connection.allocate().close();
    return connection;
  }

  private ContainerConnection connection(Credentials credentials) {
    return new ContainerConnection(factory, manager, credentials);
  }

  @Override
  public Login login() throws ResourceException {
    return factory.login();
  }

  @Override
  public @Nullable Reference getReference() {
    return reference;
  }

  @Override
  public void setReference(Reference reference) {
    this.reference = reference;
  }
}
