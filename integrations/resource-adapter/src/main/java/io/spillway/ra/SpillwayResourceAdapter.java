package io.spillway.ra;

import io.spillway.ra.connect.AdapterContext;
import io.spillway.ra.connect.BrokerProperties;
import io.spillway.ra.connect.ConnectionFactories;
import io.spillway.ra.connect.Login;
import io.spillway.ra.connect.PropertyText;
import io.spillway.ra.connect.RecoveryResource;
import io.spillway.ra.inbound.Activation;
import io.spillway.ra.inbound.SpillwayActivationSpec;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.resource.NotSupportedException;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.endpoint.MessageEndpointFactory;
import jakarta.resource.spi.work.WorkManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * The resource adapter. If its URL names an embedded broker, that broker runs from {@link #start}
 * to {@link #stop}. Safe for several threads.
 */
public final class SpillwayResourceAdapter extends BrokerProperties
    implements ResourceAdapter, AdapterContext {
  private static final long serialVersionUID = 1L;

  /** What exists between start and stop. */
  private record Running(WorkManager work, Map<Endpoint, Activation> activations) {}

  /** Specs have no {@code equals}, so two beans with the same properties stay apart. */
  private record Endpoint(MessageEndpointFactory factory, ActivationSpec spec) {}

  private transient volatile @Nullable Running running;
  private transient @Nullable ConnectionFactories factories;

  public SpillwayResourceAdapter() {}

  @Override
  public void start(BootstrapContext context) throws ResourceAdapterInternalException {
    synchronized (this) {
      factories = ConnectionFactories.closedByContainer();
    }
    try {
      refuseUnusableProperties();
      Login login = defaultLogin();
      if (login != null) {
        ConnectionFactories.check(login);
        startIfEmbedded(login);
      }
    } catch (InvalidPropertyException | JMSException e) {
      factories().close();
      throw new ResourceAdapterInternalException("Spillway cannot start. " + e.getMessage(), e);
    }
    running = new Running(context.getWorkManager(), new ConcurrentHashMap<>());
  }

  private void refuseUnusableProperties() throws InvalidPropertyException {
    if (getClientid() != null) {
      throw PropertyText.invalid(
          "clientid",
          "cannot be set on the adapter, because only one connection can hold it. Give 'clientId' to"
              + " a connection factory or a bean.");
    }
    if (getBrokerURL() == null && hasClientOptions()) {
      throw PropertyText.invalid(
          "brokerURL", "is not set, so no factory or bean would inherit the adapter's options.");
    }
  }

  /** The first connection decides a broker's settings, so it must be the one with this URL. */
  private void startIfEmbedded(Login login) throws JMSException {
    if (login.isEmbedded()) {
      try {
        factories().connect(login).close();
      } catch (JMSSecurityException e) {
        // The broker is running. With no user here, factories and beans bring their own.
        if (login.user() != null) {
          throw e;
        }
      }
    }
  }

  @Override
  public void stop() {
    Running stopped = running;
    running = null;
    if (stopped != null) {
      stopped.activations().values().forEach(Activation::stop);
    }
    factories().close();
  }

  @Override
  public void endpointActivation(MessageEndpointFactory factory, ActivationSpec spec)
      throws ResourceException {
    if (!(spec instanceof SpillwayActivationSpec ours)) {
      throw new NotSupportedException(
          "Spillway cannot activate a bean with a " + spec.getClass().getName() + ".");
    }
    Running current = running;
    if (current == null) {
      throw new jakarta.resource.spi.IllegalStateException("The resource adapter is not running.");
    }
    Activation activation = Activation.start(this, current.work(), factory, ours);
    Activation replaced = current.activations().put(new Endpoint(factory, spec), activation);
    if (replaced != null) {
      replaced.stop();
    }
  }

  @Override
  public void endpointDeactivation(MessageEndpointFactory factory, ActivationSpec spec) {
    Running current = running;
    Activation activation =
        current == null ? null : current.activations().remove(new Endpoint(factory, spec));
    if (activation != null) {
      activation.stop();
    }
  }

  /**
   * Returns one resource for each user of each broker among the beans, since a broker shows an
   * ordinary user only their own branches. None connects until it is called.
   */
  @Override
  public XAResource[] getXAResources(ActivationSpec[] specs) throws ResourceException {
    List<RecoveryResource> resources = new ArrayList<>();
    for (ActivationSpec spec : specs) {
      if (spec instanceof SpillwayActivationSpec ours) {
        var resource = new RecoveryResource(factories(), ours.loginThrough(this));
        if (resources.stream().noneMatch(resource::isSameRM)) {
          resources.add(resource);
        }
      }
    }
    return resources.toArray(new XAResource[0]);
  }

  @Override
  public synchronized ConnectionFactories factories() {
    if (factories == null) {
      factories = ConnectionFactories.closedByContainer();
    }
    return factories;
  }

  @Override
  public @Nullable Login defaultLogin() throws InvalidPropertyException {
    return getBrokerURL() == null ? null : loginOver(null);
  }

  /** Classic's and Artemis's adapters have a client id, which this one refuses. */
  public @Nullable String getClientid() {
    return given("clientid");
  }

  public void setClientid(@Nullable String value) {
    store("clientid", value);
  }

  public @Nullable String getClientID() {
    return getClientid();
  }

  public void setClientID(@Nullable String value) {
    setClientid(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SpillwayResourceAdapter that && hasSameBroker(that);
  }

  @Override
  public int hashCode() {
    return brokerHash();
  }
}
