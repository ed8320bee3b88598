package io.spillway.jms;

import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ClientSettings;
import io.spillway.config.Settings;
import io.spillway.link.Connector;
import jakarta.jms.JMSException;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** A connection, with the listeners and the policy that ActiveMQ's connections have. */
final class FactoryConnection extends ClientConnection implements SpillwayConnection {
  private final LinkListeners listeners;
  private final PolicySlot<RedeliveryPolicy> redelivery;

  /**
   * Connects.
   *
   * @param url with the factory's settings as they are now
   */
  FactoryConnection(
      Connector connector,
      BrokerUrl url,
      ClientSettings settings,
      Domain domain,
      LinkListeners listeners)
      throws JMSException {
    super(connector, settings, InstantSource.system(), domain, listeners);
    this.listeners = listeners;
    this.redelivery =
        new PolicySlot<>(new OwnOptions(url), new RedeliveryPolicy(), RedeliveryPolicy::options);
  }

  @Override
  public void addTransportListener(TransportListener listener) {
    listeners.add(listener);
  }

  @Override
  public void removeTransportListener(TransportListener listener) {
    listeners.remove(listener);
  }

  @Override
  public @Nullable FailoverEventListener getFailoverListener() {
    return listeners.failoverListener();
  }

  @Override
  public void setFailoverListener(@Nullable FailoverEventListener listener) {
    listeners.setFailoverListener(listener);
  }

  @Override
  public RedeliveryPolicy getRedeliveryPolicy() {
    return redelivery.get();
  }

  @Override
  public void setRedeliveryPolicy(RedeliveryPolicy policy) {
    redelivery.replace(policy);
  }

  /** The options that this connection has over its factory's. */
  private final class OwnOptions implements PolicyOwner {
    private final BrokerUrl url;
    private Settings overrides = Settings.none();

    OwnOptions(BrokerUrl url) {
      this.url = url;
    }

    @Override
    public void checkChangeable() {
      checkReconfigurable();
    }

    @Override
    public synchronized void set(String key, @Nullable String value) {
      Settings next = value == null ? overrides.without(key) : overrides.with(key, value);
      BrokerUrl whole = url.with(next);
      whole.checkConsistent();
      reconfigure(whole.settings().client());
      overrides = next;
    }

    @Override
    public synchronized Settings settings() {
      return url.settings().with(overrides);
    }
  }
}
