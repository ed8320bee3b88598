package io.spillway.client;

import io.spillway.client.message.Messages;
import io.spillway.config.ClientSettings;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Connector;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.LinkObserver;
import io.spillway.link.SessionLink;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import jakarta.jms.ConnectionConsumer;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.ExceptionListener;
import jakarta.jms.IllegalStateException;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueSession;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import jakarta.jms.TopicSession;
import jakarta.jms.XAQueueConnection;
import jakarta.jms.XAQueueSession;
import jakarta.jms.XATopicConnection;
import jakarta.jms.XATopicSession;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A Connection, with its queue, topic and XA variants. Safe for several threads. Its monitor guards
 * the client id, and keeps a session from opening while the link closes. The monitor is never held
 * while waiting for a listener.
 */
public class ClientConnection implements XAQueueConnection, XATopicConnection {
  private final Set<ClientSession> sessions = ConcurrentHashMap.newKeySet();
  private final Set<ServerSessionFeeder> feeders = ConcurrentHashMap.newKeySet();
  private final DeliverySwitch delivery = new DeliverySwitch();
  private final LinkHealth health = new LinkHealth();
  private final Domain domain;
  private final InstantSource clock;
  private final Messages messages;
  private final BrokerLink link;
  private final XaAccess xa;
  private final LinkObserver observer;

  private volatile @Nullable String clientId;
  private volatile boolean used;
  private volatile boolean closed;
  private boolean linkClosed;
  private boolean hadSession;

  @SuppressWarnings("this-escape") // As below.
  public ClientConnection(
      Connector connector, ClientSettings settings, InstantSource clock, Domain domain)
      throws JMSException {
    this(connector, settings, clock, domain, LinkObserver.NONE);
  }

  @SuppressWarnings("this-escape") // What it calls or hands out uses no subclass's state.
  protected ClientConnection(
      Connector connector,
      ClientSettings settings,
      InstantSource clock,
      Domain domain,
      LinkObserver observer)
      throws JMSException {
    this.observer = observer;
    this.domain = domain;
    this.clock = clock;
    messages =
        new Messages(
            settings.trustedPackages(),
            settings.trustAllPackages(),
            settings.nestedMapAndListEnabled());
    link =
        JmsErrors.get(
            () -> connector.connect(settings.user(), settings.password(), this::onLinkFailure));
    xa = new XaAccess(link, () -> closed, connector, settings);
    try {
      JmsErrors.run(() -> link.configure(settings));
      if (settings.clientId() != null) {
        setClientID(settings.clientId());
      }
    } catch (JMSException e) {
      health.closeQuietly(link::close);
      throw e;
    }
    link.observe(observer);
  }

  /** Replaces the redelivery policy, which each session takes as it opens. */
  protected final synchronized void reconfigure(ClientSettings settings) {
    checkReconfigurable();
    if (!closed) {
      Unchecked.run(() -> JmsErrors.run(() -> link.configure(settings)));
    }
  }

  /** A closed connection does not object, since a policy that it shared may still serve others. */
  protected final synchronized void checkReconfigurable() {
    if (hadSession && !closed) {
      throw new IllegalStateRuntimeException(
          "A connection's redelivery policy cannot change once it has had a session. Set the policy before createSession, or on the factory.");
    }
  }

  @Override
  public ClientSession createSession() throws JMSException {
    return createSession(Session.AUTO_ACKNOWLEDGE);
  }

  @Override
  public ClientSession createSession(int sessionMode) throws JMSException {
    return openSession(Domain.UNIFIED, sessionMode == Session.SESSION_TRANSACTED, sessionMode);
  }

  @Override
  public ClientSession createSession(boolean transacted, int acknowledgeMode) throws JMSException {
    return openSession(Domain.UNIFIED, transacted, acknowledgeMode);
  }

  @Override
  public QueueSession createQueueSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return openSession(Domain.QUEUES, transacted, acknowledgeMode);
  }

  @Override
  public TopicSession createTopicSession(boolean transacted, int acknowledgeMode)
      throws JMSException {
    return openSession(Domain.TOPICS, transacted, acknowledgeMode);
  }

  @Override
  public XaSession createXASession() throws JMSException {
    return openXaSession(Domain.UNIFIED);
  }

  @Override
  public XAQueueSession createXAQueueSession() throws JMSException {
    return openXaSession(Domain.QUEUES);
  }

  @Override
  public XATopicSession createXATopicSession() throws JMSException {
    return openXaSession(Domain.TOPICS);
  }

  private synchronized ClientSession openSession(
      Domain sessionDomain, boolean transacted, int acknowledgeMode) throws JMSException {
    checkOpen();
    SessionMode mode = transacted ? SessionMode.TRANSACTED : SessionMode.of(acknowledgeMode);
    if (!transacted && mode == SessionMode.TRANSACTED) {
      mode = SessionMode.AUTO; // Code written for a container passes 0, where the mode is ignored.
    }
    SessionLink.Mode linkMode = transacted ? SessionLink.Mode.TRANSACTED : SessionLink.Mode.DIRECT;
    SessionLink sessionLink = openLink(() -> link.openSession(linkMode));
    var session = new ClientSession(this, sessionLink, sessionDomain, mode);
    sessions.add(session);
    return session;
  }

  private synchronized XaSession openXaSession(Domain sessionDomain) throws JMSException {
    checkOpen();
    XaLink xaLink = JmsErrors.get(link::xa);
    SessionLink sessionLink = openLink(() -> link.openSession(SessionLink.Mode.DIRECT));
    var session = new XaSession(this, sessionLink, sessionDomain, xaLink);
    sessions.add(session);
    return session;
  }

  private SessionLink openLink(Supplier<SessionLink> opener) throws JMSException {
    used = true;
    hadSession = true;
    SessionLink opened = JmsErrors.get(opener);
    if (delivery.isClosing()) {
      // close() may be waiting for the listener that opened this, so its sends must not wait.
      JmsErrors.run(opened::abortWaits);
    }
    return opened;
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Destination destination, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    checkOpen();
    return openFeeder(ConsumerSpecs.plain(destination, selector, false), pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Queue queue, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) queue, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createConnectionConsumer(
      Topic topic, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    return createConnectionConsumer((Destination) topic, selector, pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    checkOpen();
    domain.requireTopics("createSharedConnectionConsumer");
    return openFeeder(ConsumerSpecs.shared(topic, name, selector, false), pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    checkOpen();
    domain.requireTopics("createDurableConnectionConsumer");
    return openFeeder(
        ConsumerSpecs.durable(topic, name, selector, false, clientId), pool, maxMessages);
  }

  @Override
  public ConnectionConsumer createSharedDurableConnectionConsumer(
      Topic topic, String name, @Nullable String selector, ServerSessionPool pool, int maxMessages)
      throws JMSException {
    checkOpen();
    domain.requireTopics("createSharedDurableConnectionConsumer");
    return openFeeder(ConsumerSpecs.shared(topic, name, selector, true), pool, maxMessages);
  }

  private synchronized ConnectionConsumer openFeeder(
      ConsumerSpec spec, @Nullable ServerSessionPool pool, int maxMessages) throws JMSException {
    if (delivery.isClosing()) {
      throw JmsErrors.closed("connection");
    }
    if (pool == null || maxMessages < 1) {
      throw new JMSException(
          "A ConnectionConsumer needs a ServerSessionPool, and a maxMessages of 1 or more.");
    }
    SessionLink feederLink = openLink(link::openStagingSession);
    try {
      var feeder = new ServerSessionFeeder(this, feederLink, spec, pool, maxMessages);
      feeders.add(feeder);
      feeder.start();
      return feeder;
    } catch (BrokerException e) {
      health.closeQuietly(feederLink::close);
      throw JmsErrors.from(e);
    }
  }

  @Override
  public @Nullable String getClientID() throws JMSException {
    checkOpen();
    return clientId;
  }

  @Override
  public synchronized void setClientID(@Nullable String id) throws JMSException {
    checkOpen();
    if (id == null || id.isEmpty()) {
      return; // A blank setting means no client id.
    }
    if (clientId != null) {
      throw new IllegalStateException(
          "The connection already has the client id '" + clientId + "', which cannot be changed.");
    }
    if (used) {
      throw new IllegalStateException(
          "The connection is already in use. Set the client id straight after creating it.");
    }
    if (id.length() > Address.MAX_NAME_LENGTH) {
      throw new InvalidClientIDException(
          "A client id must have 1 to " + Address.MAX_NAME_LENGTH + " characters.");
    }
    JmsErrors.run(() -> link.claimClientId(id));
    clientId = id;
  }

  @Override
  public ConnectionMetaData getMetaData() throws JMSException {
    checkOpen();
    return new ProviderMetaData();
  }

  @Override
  public @Nullable ExceptionListener getExceptionListener() throws JMSException {
    checkOpen();
    return health.listener();
  }

  @Override
  public void setExceptionListener(@Nullable ExceptionListener listener) throws JMSException {
    checkOpen();
    health.setListener(listener);
  }

  @Override
  public void start() throws JMSException {
    checkOpen();
    health.check();
    used = true;
    if (delivery.start()) {
      link.setStarted(true);
      wakeConsumers();
    }
  }

  @Override
  public void stop() throws JMSException {
    checkOpen();
    for (ClientSession session : sessions) {
      session.deliveries().checkNotListener("stop its own connection");
    }
    used = true;
    if (delivery.allowsListeners()) {
      link.setStarted(false);
    }
    delivery.stopListeners();
    awaitDeliveries();
    delivery.stopReceives();
    awaitDeliveries();
  }

  private void awaitDeliveries() {
    // Woken consumers see that delivery has stopped, and cancel their wake-up requests.
    wakeConsumers();
    sessions.forEach(session -> session.deliveries().awaitIdle());
  }

  @Override
  public void close() throws JMSException {
    for (ClientSession session : sessions) {
      session.checkNotCallback("close its own connection");
    }
    synchronized (this) {
      delivery.close();
    }
    // Every session stays usable until the last listener has returned.
    sessions.forEach(ClientSession::beginClose);
    feeders.forEach(ServerSessionFeeder::close);
    sessions.forEach(session -> session.deliveries().awaitEnd());
    sessions.forEach(ClientSession::awaitCallbacks);
    synchronized (this) {
      closed = true;
    }
    sessions.forEach(ClientSession::shutDown);
    closeLink();
  }

  private synchronized void closeLink() {
    if (!linkClosed) {
      linkClosed = true;
      health.closeQuietly(link::close);
    }
  }

  Address createTemporary(Address.Kind kind) throws JMSException {
    return JmsErrors.get(() -> link.createTemporary(kind));
  }

  void deleteTemporary(Address address) throws JMSException {
    if (closed) {
      return; // The destination was deleted when the connection closed.
    }
    JmsErrors.run(() -> link.deleteTemporary(address));
  }

  void unsubscribe(String name) throws JMSException {
    JmsErrors.run(() -> link.unsubscribe(name));
  }

  void forget(ClientSession session) {
    sessions.remove(session);
  }

  void forget(ServerSessionFeeder feeder) {
    feeders.remove(feeder);
  }

  BodyLink bodies() {
    return link.bodies();
  }

  XaAccess xa() {
    return xa;
  }

  DeliverySwitch delivery() {
    return delivery;
  }

  LinkHealth health() {
    return health;
  }

  Messages messages() {
    return messages;
  }

  InstantSource clock() {
    return clock;
  }

  private void onLinkFailure(BrokerException failure) {
    health.fail(failure);
    observer.onFailed(failure);
    wakeConsumers();
  }

  private void wakeConsumers() {
    sessions.forEach(session -> session.deliveries().dispatcher().wakeAll());
    feeders.forEach(ServerSessionFeeder::wake);
  }

  private void checkOpen() throws IllegalStateException {
    if (closed) {
      throw JmsErrors.closed("connection");
    }
  }
}
