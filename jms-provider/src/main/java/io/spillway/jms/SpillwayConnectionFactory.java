package io.spillway.jms;

import io.spillway.admin.BrokerAdmin;
import io.spillway.client.ClientConnection;
import io.spillway.client.Domain;
import io.spillway.client.SessionMode;
import io.spillway.client.Unchecked;
import io.spillway.client.context.ClientContext;
import io.spillway.client.context.XaContext;
import io.spillway.config.BrokerUrl;
import io.spillway.config.ClientSettings;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XAJMSContext;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueConnectionFactory;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicConnectionFactory;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import javax.naming.Reference;
import javax.naming.Referenceable;
import javax.naming.StringRefAddr;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections to the broker that a URL names, such as {@code
 * vm://orders?dataDir=/var/orders}, {@code tcp://host:61616}, {@code ssl://host:61616} or {@code
 * failover:(tcp://a:61616,tcp://b:61616)}.
 *
 * <p>An embedded broker starts with its first connection, is shared by name within the JVM, and
 * runs until its factories and connections are all closed or the JVM exits.
 *
 * <p>A setter overrides the same setting in the URL, and null takes the override away. The
 * constructor and setters throw {@link IllegalArgumentException} for a bad URL, key or value. The
 * factory is safe for several threads.
 */
// @Nullable is only a hint, and users should not need its module in order to compile.
@SuppressWarnings("exports")
public final class SpillwayConnectionFactory extends ActiveMqSetters
    implements ConnectionFactory,
        QueueConnectionFactory,
        TopicConnectionFactory,
        XAConnectionFactory,
        XAQueueConnectionFactory,
        XATopicConnectionFactory,
        Referenceable,
        Serializable,
        AutoCloseable {
  private static final long serialVersionUID = 1L;

  /** What is serialized: only text, which is checked again when it is read. */
  private record SerialForm(String url, Map<String, String> overrides) implements Serializable {
    private Object readResolve() {
      SpillwayConnectionFactory factory = new SpillwayConnectionFactory(url);
      overrides.forEach(factory::set);
      return factory;
    }
  }

  private final transient BrokerBinding binding;
  private final transient PolicySlot<RedeliveryPolicy> redelivery;
  private final transient PolicySlot<PrefetchPolicy> prefetch;
  private transient volatile @Nullable TransportListener transportListener;
  private transient volatile @Nullable ExceptionListener exceptionListener;

  /**
   * Creates a factory for {@code tcp://localhost:61616}, as ActiveMQ's factories are by default.
   */
  public SpillwayConnectionFactory() {
    this(BrokerUrl.byDefault());
  }

  /** Creates a factory, and checks the URL. Nothing starts until the first connection. */
  public SpillwayConnectionFactory(String url) {
    binding = new BrokerBinding(url);
    redelivery = new PolicySlot<>(binding, new RedeliveryPolicy(), RedeliveryPolicy::options);
    prefetch = new PolicySlot<>(binding, new PrefetchPolicy(), PrefetchPolicy::options);
  }

  /**
   * Creates a factory with a login. It takes both {@code (user, password, url)}, as ActiveMQ
   * Classic does, and {@code (url, user, password)}, as Artemis does.
   */
  public SpillwayConnectionFactory(
      @Nullable String first, @Nullable String second, @Nullable String third) {
    this(urlAmong(first, third));
    setUser(isUrl(first) ? second : first);
    setPassword(isUrl(first) ? third : second);
  }

  private static String urlAmong(@Nullable String first, @Nullable String third) {
    String url = isUrl(first) ? first : third;
    if (url == null || !isUrl(url)) {
      // Either of them may be a password, so neither is shown.
      throw new IllegalArgumentException(
          "Neither the first nor the last argument is a broker URL.");
    }
    return url;
  }

  private static boolean isUrl(@Nullable String text) {
    return text != null && (text.contains("://") || text.startsWith("vm:"));
  }

  @Override
  public Connection createConnection() throws JMSException {
    return connect(binding.client(), Domain.UNIFIED);
  }

  @Override
  public Connection createConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(clientAs(user, password), Domain.UNIFIED);
  }

  @Override
  public QueueConnection createQueueConnection() throws JMSException {
    return createXAQueueConnection();
  }

  @Override
  public QueueConnection createQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createXAQueueConnection(user, password);
  }

  @Override
  public TopicConnection createTopicConnection() throws JMSException {
    return createXATopicConnection();
  }

  @Override
  public TopicConnection createTopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return createXATopicConnection(user, password);
  }

  @Override
  public XAConnection createXAConnection() throws JMSException {
    return connect(binding.client(), Domain.UNIFIED);
  }

  @Override
  public XAConnection createXAConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(clientAs(user, password), Domain.UNIFIED);
  }

  @Override
  public XAQueueConnection createXAQueueConnection() throws JMSException {
    return connect(binding.client(), Domain.QUEUES);
  }

  @Override
  public XAQueueConnection createXAQueueConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(clientAs(user, password), Domain.QUEUES);
  }

  @Override
  public XATopicConnection createXATopicConnection() throws JMSException {
    return connect(binding.client(), Domain.TOPICS);
  }

  @Override
  public XATopicConnection createXATopicConnection(@Nullable String user, @Nullable String password)
      throws JMSException {
    return connect(clientAs(user, password), Domain.TOPICS);
  }

  @Override
  public JMSContext createContext() {
    return createContext(JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(int sessionMode) {
    return context(binding.client(), sessionMode);
  }

  @Override
  public JMSContext createContext(@Nullable String user, @Nullable String password) {
    return createContext(user, password, JMSContext.AUTO_ACKNOWLEDGE);
  }

  @Override
  public JMSContext createContext(
      @Nullable String user, @Nullable String password, int sessionMode) {
    return context(clientAs(user, password), sessionMode);
  }

  @Override
  public XAJMSContext createXAContext() {
    return new XaContext(Unchecked.get(() -> connect(binding.client(), Domain.UNIFIED)));
  }

  @Override
  public XAJMSContext createXAContext(@Nullable String user, @Nullable String password) {
    return new XaContext(Unchecked.get(() -> connect(clientAs(user, password), Domain.UNIFIED)));
  }

  /** Opens the admin interface as this factory's user. It must be closed. */
  public BrokerAdmin createAdmin() {
    return createAdmin(getUser(), getPassword());
  }

  /**
   * Opens the admin interface, starting an embedded broker if need be. It must be closed.
   *
   * @throws AdminException if the login is wrong or the broker cannot be reached
   */
  public BrokerAdmin createAdmin(@Nullable String user, @Nullable String password) {
    return binding.admin(user, password);
  }

  private ClientConnection connect(ClientSettings settings, Domain domain) throws JMSException {
    var listeners = new LinkListeners();
    TransportListener listener = transportListener;
    if (listener != null) {
      listeners.add(listener);
    }
    ClientConnection connection = binding.connect(settings, domain, listeners);
    connection.setExceptionListener(exceptionListener);
    return connection;
  }

  private JMSContext context(ClientSettings settings, int sessionMode) {
    SessionMode mode = Unchecked.get(() -> SessionMode.of(sessionMode));
    return new ClientContext(Unchecked.get(() -> connect(settings, Domain.UNIFIED)), mode);
  }

  private ClientSettings clientAs(@Nullable String user, @Nullable String password) {
    return binding.client().withLogin(user, password);
  }

  /** Sets any setting by the key that it has in a URL. */
  @Override
  public void set(String key, @Nullable String value) {
    binding.set(key, value);
  }

  /** Returns the URL as it was given, with any passwords in it. */
  public String getBrokerURL() {
    return binding.given().url();
  }

  public void setBrokerURL(String brokerUrl) {
    binding.setUrl(brokerUrl);
  }

  public @Nullable String getUser() {
    return binding.client().user();
  }

  public void setUser(@Nullable String user) {
    set("user", user);
  }

  /** The same as {@link #getUser}, by the name that ActiveMQ Classic gives it. */
  public @Nullable String getUserName() {
    return getUser();
  }

  public void setUserName(@Nullable String user) {
    setUser(user);
  }

  public @Nullable String getPassword() {
    return binding.client().password();
  }

  public void setPassword(@Nullable String password) {
    set("password", password);
  }

  public @Nullable String getClientID() {
    return binding.client().clientId();
  }

  public void setClientID(@Nullable String clientId) {
    set("clientId", clientId);
  }

  public List<String> getTrustedPackages() {
    return binding.client().trustedPackages();
  }

  /** Names the packages whose classes an {@code ObjectMessage} may deserialize. */
  public void setTrustedPackages(@Nullable List<String> packages) {
    set("trustedPackages", packages == null ? null : String.join(",", packages));
  }

  public boolean isTrustAllPackages() {
    return binding.client().trustAllPackages();
  }

  public void setTrustAllPackages(boolean trustAll) {
    set("trustAllPackages", Boolean.toString(trustAll));
  }

  /** Returns the policy itself, so a change to it applies to later connections. */
  public RedeliveryPolicy getRedeliveryPolicy() {
    return redelivery.get();
  }

  /**
   * Replaces the policy, and follows its later changes. What it leaves unset comes from the URL.
   */
  public void setRedeliveryPolicy(RedeliveryPolicy policy) {
    redelivery.replace(policy);
  }

  /** Returns the policy itself, so a change to it applies to later connections. */
  public PrefetchPolicy getPrefetchPolicy() {
    return prefetch.get();
  }

  /**
   * Replaces the policy, and follows its later changes. What it leaves unset comes from the URL.
   */
  public void setPrefetchPolicy(PrefetchPolicy policy) {
    prefetch.replace(policy);
  }

  public @Nullable TransportListener getTransportListener() {
    return transportListener;
  }

  /** Gives later connections and contexts a listener. It is not serialized or bound in JNDI. */
  public void setTransportListener(@Nullable TransportListener listener) {
    transportListener = listener;
  }

  public @Nullable ExceptionListener getExceptionListener() {
    return exceptionListener;
  }

  /** Gives later connections and contexts a listener. It is not serialized or bound in JNDI. */
  public void setExceptionListener(@Nullable ExceptionListener listener) {
    exceptionListener = listener;
  }

  @Override
  public Reference getReference() {
    BrokerBinding.Given given = binding.given();
    Reference reference = new FactoryReference(getClass().getName());
    reference.add(new StringRefAddr("brokerURL", given.url()));
    given.overrides().forEach((key, value) -> reference.add(new StringRefAddr(key, value)));
    return reference;
  }

  private Object writeReplace() {
    BrokerBinding.Given given = binding.given();
    return new SerialForm(given.url(), given.overrides());
  }

  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw new InvalidObjectException("A factory is read only through its serial form.");
  }

  /** Makes no more connections. An embedded broker closes once nothing else uses it. */
  @Override
  public void close() {
    binding.close();
  }

  /** Shows the URL and settings, without passwords. */
  @Override
  public String toString() {
    return "SpillwayConnectionFactory[" + binding + "]";
  }
}
