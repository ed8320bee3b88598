package io.spillway.ra.inbound;

import io.spillway.ra.connect.AdapterContext;
import io.spillway.ra.connect.BrokerProperties;
import io.spillway.ra.connect.ConnectionFactories;
import io.spillway.ra.connect.Login;
import io.spillway.ra.connect.PropertyText;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ActivationSpec;
import jakarta.resource.spi.InvalidPropertyException;
import jakarta.resource.spi.ResourceAdapter;
import org.jspecify.annotations.Nullable;

/**
 * A message-driven bean's activation properties. All are text, so that a bad value reaches {@link
 * #validate}, which names it, rather than failing in the container's own conversion.
 */
public final class SpillwayActivationSpec extends BrokerProperties implements ActivationSpec {
  private static final long serialVersionUID = 1L;

  private transient @Nullable ResourceAdapter adapter;
  private transient volatile @Nullable Login factoryLogin;
  private @Nullable String destinationLookup;
  private @Nullable String destination;
  private @Nullable String useJndi;
  private @Nullable String destinationType;
  private @Nullable String connectionFactoryLookup;
  private @Nullable String messageSelector;
  private @Nullable String acknowledgeMode;
  private @Nullable String subscriptionDurability;
  private @Nullable String subscriptionName;
  private @Nullable String clientId;
  private @Nullable String maxSessions;

  public SpillwayActivationSpec() {}

  @Override
  public void validate() throws InvalidPropertyException {
    ActivationConfig.check(this);
    if (getBrokerURL() != null) {
      ConnectionFactories.check(loginOver(null));
    }
  }

  /** Returns the bean's login: its own properties, over its factory's or else the adapter's. */
  public Login loginThrough(AdapterContext access) throws ResourceException {
    if (connectionFactoryLookup != null && factoryLogin == null) {
      // Remembered, because recovery asks from a thread that cannot see the application's names.
      factoryLogin = Lookups.factory(connectionFactoryLookup).login();
    }
    Login inherited = connectionFactoryLookup == null ? access.defaultLogin() : factoryLogin;
    return loginOver(inherited).withClientId(clientId);
  }

  @Override
  public @Nullable ResourceAdapter getResourceAdapter() {
    return adapter;
  }

  @Override
  public void setResourceAdapter(ResourceAdapter adapter) {
    this.adapter = adapter;
  }

  public @Nullable String getDestinationLookup() {
    return destinationLookup;
  }

  public void setDestinationLookup(@Nullable String value) {
    destinationLookup = PropertyText.text(value);
  }

  public @Nullable String getDestination() {
    return destination;
  }

  public void setDestination(@Nullable String value) {
    destination = PropertyText.text(value);
  }

  public @Nullable String getUseJndi() {
    return useJndi;
  }

  public void setUseJndi(@Nullable String value) {
    useJndi = PropertyText.text(value);
  }

  /** The same as {@code useJndi}, as Artemis spells it. */
  public @Nullable String getUseJNDI() {
    return useJndi;
  }

  public void setUseJNDI(@Nullable String value) {
    useJndi = PropertyText.textOr(value, useJndi);
  }

  public @Nullable String getDestinationType() {
    return destinationType;
  }

  public void setDestinationType(@Nullable String value) {
    destinationType = PropertyText.text(value);
  }

  public @Nullable String getConnectionFactoryLookup() {
    return connectionFactoryLookup;
  }

  public void setConnectionFactoryLookup(@Nullable String value) {
    connectionFactoryLookup = PropertyText.text(value);
  }

  public @Nullable String getMessageSelector() {
    return messageSelector;
  }

  public void setMessageSelector(@Nullable String value) {
    messageSelector = PropertyText.text(value);
  }

  public @Nullable String getAcknowledgeMode() {
    return acknowledgeMode;
  }

  public void setAcknowledgeMode(@Nullable String value) {
    acknowledgeMode = PropertyText.text(value);
  }

  public @Nullable String getSubscriptionDurability() {
    return subscriptionDurability;
  }

  public void setSubscriptionDurability(@Nullable String value) {
    subscriptionDurability = PropertyText.text(value);
  }

  public @Nullable String getSubscriptionName() {
    return subscriptionName;
  }

  public void setSubscriptionName(@Nullable String value) {
    subscriptionName = PropertyText.text(value);
  }

  public @Nullable String getClientId() {
    return clientId;
  }

  public void setClientId(@Nullable String value) {
    clientId = PropertyText.text(value);
  }

  /** Artemis's spelling. A server would drop it, and the bean would get another subscription. */
  public @Nullable String getClientID() {
    return clientId;
  }

  public void setClientID(@Nullable String value) {
    clientId = PropertyText.textOr(value, clientId);
  }

  public @Nullable String getMaxSessions() {
    return maxSessions;
  }

  public void setMaxSessions(@Nullable String value) {
    maxSessions = PropertyText.text(value);
  }

  /** The same as {@code maxSessions}, by the name that Artemis gives it. */
  public @Nullable String getMaxSession() {
    return maxSessions;
  }

  public void setMaxSession(@Nullable String value) {
    maxSessions = PropertyText.textOr(value, maxSessions);
  }

  // The remaining properties are ActiveMQ's, and apply only to a bean.

  public @Nullable String getBackOffMultiplier() {
    return given("backOffMultiplier");
  }

  public void setBackOffMultiplier(@Nullable String value) {
    store("backOffMultiplier", value);
  }

  public @Nullable String getUseExponentialBackOff() {
    return given("useExponentialBackOff");
  }

  public void setUseExponentialBackOff(@Nullable String value) {
    store("useExponentialBackOff", value);
  }

  public @Nullable String getUseRAManagedTransaction() {
    return given("useRAManagedTransaction");
  }

  public void setUseRAManagedTransaction(@Nullable String value) {
    store("useRAManagedTransaction", value);
  }

  public @Nullable String getShareSubscriptions() {
    return given("shareSubscriptions");
  }

  public void setShareSubscriptions(@Nullable String value) {
    store("shareSubscriptions", value);
  }

  public @Nullable String getTransactionTimeout() {
    return given("transactionTimeout");
  }

  public void setTransactionTimeout(@Nullable String value) {
    store("transactionTimeout", value);
  }

  public @Nullable String getQueuePrefix() {
    return given("queuePrefix");
  }

  public void setQueuePrefix(@Nullable String value) {
    store("queuePrefix", value);
  }

  public @Nullable String getTopicPrefix() {
    return given("topicPrefix");
  }

  public void setTopicPrefix(@Nullable String value) {
    store("topicPrefix", value);
  }

  public @Nullable String getJndiParams() {
    return given("jndiParams");
  }

  public void setJndiParams(@Nullable String value) {
    store("jndiParams", value);
  }
}
