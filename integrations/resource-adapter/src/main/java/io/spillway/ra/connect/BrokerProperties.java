package io.spillway.ra.connect;

import jakarta.resource.spi.InvalidPropertyException;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The properties that name a broker, which the adapter, its connection factories and its
 * activations all have. The container sets them before it shares the object between threads.
 */
public abstract class BrokerProperties extends ActiveMqProperties {
  private static final long serialVersionUID = 1L;

  private @Nullable String url;
  private @Nullable String serverUrl;
  private @Nullable String userName;
  private @Nullable String password;

  protected BrokerProperties() {}

  public @Nullable String getBrokerURL() {
    return url != null ? url : serverUrl;
  }

  public void setBrokerURL(@Nullable String brokerUrl) {
    url = PropertyText.text(brokerUrl);
  }

  /** The same as {@code brokerURL}, by the name that ActiveMQ Classic gives it. */
  public @Nullable String getServerUrl() {
    return serverUrl;
  }

  public void setServerUrl(@Nullable String serverUrl) {
    this.serverUrl = PropertyText.text(serverUrl);
  }

  public @Nullable String getUserName() {
    return userName;
  }

  public void setUserName(@Nullable String userName) {
    this.userName = PropertyText.text(userName);
  }

  /** The same as {@code userName}, by the name that {@code @JMSConnectionFactoryDefinition} has. */
  public @Nullable String getUser() {
    return userName;
  }

  public void setUser(@Nullable String user) {
    userName = PropertyText.textOr(user, userName);
  }

  public @Nullable String getPassword() {
    return password;
  }

  public void setPassword(@Nullable String password) {
    this.password = password == null || password.isEmpty() ? null : password;
  }

  /** Returns the login that these properties give, with what they leave out taken from another. */
  public final Login loginOver(@Nullable Login inherited) throws InvalidPropertyException {
    if (url != null && serverUrl != null && !url.equals(serverUrl)) {
      throw PropertyText.invalid("serverUrl", "differs from 'brokerURL'. Remove one of them.");
    }
    Map<String, String> options = new TreeMap<>(inherited == null ? Map.of() : inherited.options());
    options.putAll(ActiveMqRules.clientOptions(activeMqProperties()));
    return credentialsOver(inherited).withOptions(options);
  }

  private Login credentialsOver(@Nullable Login inherited) throws InvalidPropertyException {
    String own = getBrokerURL();
    Login base;
    if (inherited != null && (own == null || own.equals(inherited.url()))) {
      base = inherited.withClientId(null);
    } else if (own != null) {
      // One broker's credentials are never offered to another.
      base = new Login(own, null, null, null, Map.of());
    } else {
      throw PropertyText.invalid(
          "brokerURL",
          "is not set, here or on the resource adapter. Give vm://NAME for an embedded broker, or"
              + " tcp://HOST:PORT for a remote one.");
    }
    if (userName != null && !userName.equals(base.user())) {
      return base.as(userName, password);
    }
    return password == null ? base : base.as(base.user(), password);
  }

  protected final boolean hasClientOptions() throws InvalidPropertyException {
    return !ActiveMqRules.clientOptions(activeMqProperties()).isEmpty();
  }

  protected final boolean hasSameBroker(BrokerProperties other) {
    return Objects.equals(getBrokerURL(), other.getBrokerURL())
        && activeMqProperties().equals(other.activeMqProperties())
        && Objects.equals(userName, other.userName)
        && Objects.equals(password, other.password);
  }

  protected final int brokerHash() {
    return Objects.hash(getBrokerURL(), userName);
  }
}
