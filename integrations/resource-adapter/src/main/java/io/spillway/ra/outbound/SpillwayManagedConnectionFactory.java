package io.spillway.ra.outbound;

import io.spillway.ra.connect.AdapterContext;
import io.spillway.ra.connect.BrokerProperties;
import io.spillway.ra.connect.ConnectionFactories;
import io.spillway.ra.connect.Login;
import io.spillway.ra.connect.PropertyText;
import jakarta.jms.JMSException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionManager;
import jakarta.resource.spi.ConnectionRequestInfo;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterAssociation;
import jakarta.resource.spi.ValidatingManagedConnectionFactory;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Makes and matches the sessions in one of the container's pools. The container sets its properties
 * before it shares it between threads.
 */
@SuppressWarnings("rawtypes") // The Connectors interfaces take raw sets.
public sealed class SpillwayManagedConnectionFactory extends BrokerProperties
    implements ManagedConnectionFactory,
        ResourceAdapterAssociation,
        ValidatingManagedConnectionFactory
    permits SpillwayManagedQueueConnectionFactory, SpillwayManagedTopicConnectionFactory {
  private static final long serialVersionUID = 1L;

  private @Nullable String clientId;
  private transient @Nullable ResourceAdapter adapter;
  private transient @Nullable PrintWriter logWriter;
  private transient @Nullable PhysicalConnections connections;

  public SpillwayManagedConnectionFactory() {}

  public @Nullable String getClientId() {
    return clientId;
  }

  public void setClientId(@Nullable String clientId) {
    this.clientId = PropertyText.text(clientId);
  }

  /** Artemis's spelling. If it were ignored, clients would get other durable subscriptions. */
  public @Nullable String getClientID() {
    return clientId;
  }

  public void setClientID(@Nullable String value) {
    clientId = PropertyText.textOr(value, clientId);
  }

  /** Classic's spelling. */
  public @Nullable String getClientid() {
    return clientId;
  }

  public void setClientid(@Nullable String value) {
    setClientID(value);
  }

  @Override
  public Object createConnectionFactory(ConnectionManager manager) throws ResourceException {
    ConnectionFactories.check(login());
    return new ContainerConnectionFactory(this, manager);
  }

  @Override
  public Object createConnectionFactory() throws ResourceException {
    return createConnectionFactory(new UnpooledConnections());
  }

  @Override
  public ManagedConnection createManagedConnection(
      @Nullable Subject subject, @Nullable ConnectionRequestInfo request) throws ResourceException {
    Login login = login(subject, request);
    ConnectionFactories.check(login);
    try {
      return new PooledSession(this, login, connections());
    } catch (JMSException e) {
      throw Failures.forContainer(e);
    }
  }

  @Override
  public @Nullable ManagedConnection matchManagedConnections(
      Set candidates, @Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    Login login = login(subject, request);
    for (Object candidate : candidates) {
      if (candidate instanceof PooledSession pooled
          && pooled.login().equals(login)
          && pooled.isUsable()) {
        return pooled;
      }
    }
    return null;
  }

  @Override
  public Set getInvalidConnections(Set candidates) {
    Set<Object> invalid = new HashSet<>();
    for (Object candidate : candidates) {
      if (candidate instanceof PooledSession pooled && !pooled.isUsable()) {
        invalid.add(pooled);
      }
    }
    return invalid;
  }

  final Login login() throws ResourceException {
    Login inherited = adapter instanceof AdapterContext access ? access.defaultLogin() : null;
    return loginOver(inherited).withClientId(clientId);
  }

  /** The container's sign-on comes first, then the application's, then the configured user. */
  final Login login(@Nullable Subject subject, @Nullable ConnectionRequestInfo request)
      throws ResourceException {
    if (subject != null) {
      for (PasswordCredential given : subject.getPrivateCredentials(PasswordCredential.class)) {
        // Payara passes an empty name when no user is configured.
        if (equals(given.getManagedConnectionFactory())
            && PropertyText.text(given.getUserName()) != null) {
          return login().as(given.getUserName(), new String(given.getPassword()));
        }
      }
    }
    return request instanceof Credentials asked && asked.user() != null
        ? login().as(asked.user(), asked.password())
        : login();
  }

  private synchronized PhysicalConnections connections() {
    if (connections == null) {
      connections =
          new PhysicalConnections(
              adapter instanceof AdapterContext access
                  ? access.factories()
                  : ConnectionFactories.closedAtExit());
    }
    return connections;
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }

  @Override
  public @Nullable PrintWriter getLogWriter() {
    return logWriter;
  }

  @Override
  public void setLogWriter(@Nullable PrintWriter logWriter) {
    this.logWriter = logWriter;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof SpillwayManagedConnectionFactory that
        && getClass() == that.getClass()
        && hasSameBroker(that)
        && Objects.equals(clientId, that.clientId);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(brokerHash(), clientId);
  }
}
