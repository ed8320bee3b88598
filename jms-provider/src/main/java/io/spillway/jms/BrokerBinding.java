package io.spillway.jms;

import io.spillway.admin.BrokerAdmin;
import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.client.Unchecked;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ClientSettings;
import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.link.AdminErrors;
import io.spillway.link.Connector;
import io.spillway.link.EmbeddedConnectorFactory;
import io.spillway.remote.RemoteConnector;
import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A factory's URL and settings, and its connector to the broker that they name. The monitor guards
 * all state, and is not held while a connection is made.
 */
final class BrokerBinding implements PolicyOwner {
  /** All that the application has given, as text. */
  record Given(String url, Map<String, String> overrides) {}

  private String urlText;
  private BrokerUrl url;
  private Settings overrides = Settings.none();
  private ClientSettings client;
  private @Nullable Connector connector;
  private boolean checked;
  private boolean closed;

  BrokerBinding(String url) {
    SingleBuild.check();
    this.url = parse(url);
    this.urlText = url;
    this.client = this.url.settings().client();
  }

  private static BrokerUrl parse(@Nullable String text) {
    if (text == null) {
      throw new IllegalArgumentException(
          "The broker URL is null: expected vm://NAME or tcp://HOST:PORT.");
    }
    BrokerUrl parsed = BrokerUrl.parse(text);
    parsed.checkConsistent();
    return parsed;
  }

  synchronized Given given() {
    return new Given(urlText, new LinkedHashMap<>(overrides.asMap()));
  }

  synchronized ClientSettings client() {
    return client;
  }

  @Override
  public synchronized Settings settings() {
    return url.settings().with(overrides);
  }

  private synchronized BrokerUrl wholeUrl() {
    return url.with(overrides);
  }

  @Override
  public synchronized void set(String key, @Nullable String value) {
    configure(url, value == null ? overrides.without(key) : overrides.with(key, value));
  }

  synchronized void setUrl(String text) {
    configure(parse(text), overrides);
    urlText = text;
  }

  /** Makes later connections use the new settings. Those that are open keep their broker. */
  private void configure(BrokerUrl newUrl, Settings newOverrides) {
    Settings before = url.settings().with(overrides);
    Settings after = newUrl.settings().with(newOverrides);
    // Releasing an embedded broker may close it, which a new password or client id must not do.
    Predicate<Setting.Scope> ofConnector =
        scope -> url.isEmbedded() ? scope.isBrokers() : scope != Setting.Scope.CLIENT;
    if (!newUrl.address().equals(url.address())
        || !newUrl.endpoints().equals(url.endpoints())
        || !after.only(ofConnector).equals(before.only(ofConnector))) {
      releaseBroker();
    }
    url = newUrl;
    overrides = newOverrides;
    client = after.client();
    checked = false;
  }

  BrokerAdmin admin(@Nullable String user, @Nullable String password) {
    try {
      Connector used = Unchecked.get(this::connector);
      try {
        return used.admin(user, password);
      } finally {
        releaseIfReplaced(used);
      }
    } catch (RuntimeException e) {
      throw AdminErrors.from(e);
    }
  }

  ClientConnection connect(ClientSettings settings, Domain domain, LinkListeners listeners)
      throws JMSException {
    Connector used = connector();
    try {
      return new FactoryConnection(used, wholeUrl(), settings, domain, listeners);
    } finally {
      releaseIfReplaced(used);
    }
  }

  /** If another thread closed the connector just before, connecting has reopened it. */
  private synchronized void releaseIfReplaced(Connector used) {
    if (used != connector) {
      used.close();
    }
  }

  private synchronized Connector connector() throws JMSException {
    if (closed) {
      throw new IllegalStateException("The connection factory is closed. Create a new one.");
    }
    try {
      BrokerUrl whole = wholeUrl();
      if (!checked) {
        whole.checkConsistent();
        checked = true;
      }
      if (connector == null) {
        connector =
            whole.isEmbedded()
                ? embeddedConnectors().create(whole.name(), whole.settings().broker(whole.name()))
                : new RemoteConnector(whole);
      }
      return connector;
    } catch (IllegalArgumentException e) {
      // Setters come in any order, so only now can they be checked against each other.
      JMSException refusal = new JMSException(e.getMessage(), null, e);
      refusal.initCause(e);
      throw refusal;
    }
  }

  private static EmbeddedConnectorFactory embeddedConnectors() throws JMSException {
    return ServiceLoader.load(EmbeddedConnectorFactory.class, BrokerBinding.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new JMSException(
                    "A vm:// URL needs the dependency io.spillway:spillway-broker, which is missing. Add it, or connect to a server with tcp://HOST:PORT."));
  }

  synchronized void close() {
    closed = true;
    releaseBroker();
    RecordMethodCache.clear();
  }

  private void releaseBroker() {
    Connector released = connector;
    connector = null;
    if (released != null) {
      released.close();
    }
  }

  /** Shows the URL and settings, without passwords. */
  @Override
  public synchronized String toString() {
    return wholeUrl().toString();
  }
}
