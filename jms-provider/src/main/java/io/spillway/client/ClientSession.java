package io.spillway.client;

import io.spillway.client.destination.Destinations;
import io.spillway.client.destination.SpillwayTemporaryQueue;
import io.spillway.client.destination.SpillwayTemporaryTopic;
import io.spillway.client.message.Messages;
import io.spillway.config.ActiveMqConvention;
import io.spillway.link.BrokerException;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import jakarta.jms.TopicSubscriber;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A Session, QueueSession and TopicSession. One thread uses it at a time, but any may close it.
 * {@link Deliveries} is its receiving side, and {@link AsyncSends} tracks its asynchronous sends.
 */
public sealed class ClientSession implements QueueSession, TopicSession permits XaSession {
  private final ClientConnection connection;
  private final SessionLink link;
  private final Domain domain;
  private final SessionMode mode;
  private final Acknowledgements acknowledgements;
  private final Deliveries deliveries;
  private final AsyncSends asyncSends = new AsyncSends();

  private long commits;
  private volatile boolean closed;

  ClientSession(ClientConnection connection, SessionLink link, Domain domain, SessionMode mode) {
    this.connection = connection;
    this.link = link;
    this.domain = domain;
    this.mode = mode;
    acknowledgements = new Acknowledgements(link, mode, connection.messages(), connection::bodies);
    deliveries = new Deliveries(connection, link, acknowledgements);
  }

  @Override
  public Message createMessage() throws JMSException {
    return messages().createMessage();
  }

  @Override
  public BytesMessage createBytesMessage() throws JMSException {
    return messages().createBytesMessage();
  }

  @Override
  public MapMessage createMapMessage() throws JMSException {
    return messages().createMapMessage();
  }

  @Override
  public StreamMessage createStreamMessage() throws JMSException {
    return messages().createStreamMessage();
  }

  @Override
  public ObjectMessage createObjectMessage() throws JMSException {
    return messages().createObjectMessage();
  }

  @Override
  public ObjectMessage createObjectMessage(@Nullable Serializable object) throws JMSException {
    ObjectMessage message = createObjectMessage();
    message.setObject(object);
    return message;
  }

  @Override
  public TextMessage createTextMessage() throws JMSException {
    return messages().createTextMessage();
  }

  @Override
  public TextMessage createTextMessage(@Nullable String text) throws JMSException {
    TextMessage message = createTextMessage();
    message.setText(text);
    return message;
  }

  private Messages messages() throws JMSException {
    checkOpen();
    return connection.messages();
  }

  @Override
  public Queue createQueue(String name) throws JMSException {
    checkQueues("createQueue");
    return Destinations.queue(destinationName(name, true));
  }

  @Override
  public Topic createTopic(String name) throws JMSException {
    checkTopics("createTopic");
    return Destinations.topic(destinationName(name, false));
  }

  private static String destinationName(@Nullable String name, boolean isQueue)
      throws JMSException {
    if (name == null || !Address.isValidName(name)) {
      throw new InvalidDestinationException(
          "A destination needs a name of 1 to " + Address.MAX_NAME_LENGTH + " characters.");
    }
    ActiveMqConvention.noticeName(name, isQueue);
    return name;
  }

  @Override
  public TemporaryQueue createTemporaryQueue() throws JMSException {
    checkQueues("createTemporaryQueue");
    Address address = connection.createTemporary(Address.Kind.TEMPORARY_QUEUE);
    return new SpillwayTemporaryQueue(address.name(), connection::deleteTemporary);
  }

  @Override
  public TemporaryTopic createTemporaryTopic() throws JMSException {
    checkTopics("createTemporaryTopic");
    Address address = connection.createTemporary(Address.Kind.TEMPORARY_TOPIC);
    return new SpillwayTemporaryTopic(address.name(), connection::deleteTemporary);
  }

  @Override
  public MessageProducer createProducer(@Nullable Destination destination) throws JMSException {
    return openProducer(destination);
  }

  @Override
  public QueueSender createSender(@Nullable Queue queue) throws JMSException {
    return openProducer(queue);
  }

  @Override
  public TopicPublisher createPublisher(@Nullable Topic topic) throws JMSException {
    return openProducer(topic);
  }

  private ClientProducer openProducer(@Nullable Destination destination) throws JMSException {
    checkOpen();
    if (destination == null) {
      return new ClientProducer(this, null, null);
    }
    Address address = Destinations.addressOf(destination);
    JmsErrors.run(() -> link.checkDestination(address));
    return new ClientProducer(this, destination, address);
  }

  @Override
  public ClientConsumer createConsumer(Destination destination) throws JMSException {
    return createConsumer(destination, null, false);
  }

  @Override
  public ClientConsumer createConsumer(Destination destination, @Nullable String selector)
      throws JMSException {
    return createConsumer(destination, selector, false);
  }

  @Override
  public ClientConsumer createConsumer(
      Destination destination, @Nullable String selector, boolean noLocal) throws JMSException {
    checkOpen();
    return deliveries.open(destination, ConsumerSpecs.plain(destination, selector, noLocal));
  }

  @Override
  public QueueReceiver createReceiver(Queue queue) throws JMSException {
    return createConsumer(queue);
  }

  @Override
  public QueueReceiver createReceiver(Queue queue, @Nullable String selector) throws JMSException {
    return createConsumer(queue, selector);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic) throws JMSException {
    return createConsumer(topic);
  }

  @Override
  public TopicSubscriber createSubscriber(Topic topic, @Nullable String selector, boolean noLocal)
      throws JMSException {
    return createConsumer(topic, selector, noLocal);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name);
  }

  @Override
  public TopicSubscriber createDurableSubscriber(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    return createDurableConsumer(topic, name, selector, noLocal);
  }

  @Override
  public ClientConsumer createDurableConsumer(Topic topic, String name) throws JMSException {
    return createDurableConsumer(topic, name, null, false);
  }

  @Override
  public ClientConsumer createDurableConsumer(
      Topic topic, String name, @Nullable String selector, boolean noLocal) throws JMSException {
    checkTopics("A durable subscription");
    String clientId = connection.getClientID();
    return deliveries.open(topic, ConsumerSpecs.durable(topic, name, selector, noLocal, clientId));
  }

  @Override
  public ClientConsumer createSharedConsumer(Topic topic, String name) throws JMSException {
    return createSharedConsumer(topic, name, null);
  }

  @Override
  public ClientConsumer createSharedConsumer(Topic topic, String name, @Nullable String selector)
      throws JMSException {
    checkTopics("createSharedConsumer");
    return deliveries.open(topic, ConsumerSpecs.shared(topic, name, selector, false));
  }

  @Override
  public ClientConsumer createSharedDurableConsumer(Topic topic, String name) throws JMSException {
    return createSharedDurableConsumer(topic, name, null);
  }

  @Override
  public ClientConsumer createSharedDurableConsumer(
      Topic topic, String name, @Nullable String selector) throws JMSException {
    checkTopics("createSharedDurableConsumer");
    return deliveries.open(topic, ConsumerSpecs.shared(topic, name, selector, true));
  }

  @Override
  public void unsubscribe(String name) throws JMSException {
    checkTopics("unsubscribe");
    connection.unsubscribe(ConsumerSpecs.subscriptionName(name));
  }

  @Override
  public QueueBrowser createBrowser(Queue queue) throws JMSException {
    return createBrowser(queue, null);
  }

  @Override
  public QueueBrowser createBrowser(Queue queue, @Nullable String selector) throws JMSException {
    checkQueues("createBrowser");
    return new ClientBrowser(this, queue, ConsumerSpecs.selectorOrNull(selector));
  }

  @Override
  public boolean getTransacted() throws JMSException {
    return getAcknowledgeMode() == SESSION_TRANSACTED;
  }

  @Override
  public int getAcknowledgeMode() throws JMSException {
    checkOpen();
    return mode.number();
  }

  @Override
  public void commit() throws JMSException {
    prepareToEndTransaction("commit");
    acknowledgements.unread().keepAll();
    try {
      link.commit(++commits).await();
    } catch (BrokerException e) {
      throw JmsErrors.from(e);
    }
  }

  @Override
  public void rollback() throws JMSException {
    prepareToEndTransaction("roll back");
    JmsErrors.run(link::rollback);
  }

  private void prepareToEndTransaction(String verb) throws JMSException {
    checkOpen();
    if (mode != SessionMode.TRANSACTED) {
      throw new IllegalStateException("A session that is not transacted cannot " + verb + ".");
    }
    if (asyncSends.isCallbackThread()) {
      throw new IllegalStateException("A CompletionListener must not " + verb + " its session.");
    }
    asyncSends.awaitAll();
  }

  @Override
  public void recover() throws JMSException {
    checkOpen();
    if (mode == SessionMode.TRANSACTED || acknowledgements.isInBranch()) {
      throw new IllegalStateException("A session in a transaction cannot recover. Roll it back.");
    }
    acknowledgements.unread().giveBackAll();
    // A listener's own message goes back too, and is not acknowledged.
    JmsErrors.run(link::rollback);
  }

  /** Acknowledges all that the session has received, if its mode leaves that to the application. */
  public void acknowledge() throws JMSException {
    acknowledgements.acknowledge();
  }

  @Override
  public @Nullable MessageListener getMessageListener() throws JMSException {
    checkOpen();
    return deliveries.inbox().listener();
  }

  @Override
  public void setMessageListener(@Nullable MessageListener listener) throws JMSException {
    checkOpen();
    deliveries.inbox().setListener(listener);
  }

  @Override
  public void run() {
    deliveries.inbox().run();
  }

  @Override
  public void close() throws JMSException {
    checkNotCallback("close its own session");
    shutDown();
  }

  void checkNotCallback(String action) throws IllegalStateException {
    deliveries.checkNotListener(action);
    if (asyncSends.isCallbackThread()) {
      throw new IllegalStateException(
          "A CompletionListener must not " + action + ". Do that from another thread.");
    }
  }

  /** Ends every wait and lets no more deliveries begin, but leaves the session usable. */
  void beginClose() {
    if (!closed) {
      connection.health().closeQuietly(link::abortWaits);
      asyncSends.abortWaits();
      deliveries.halt();
    }
  }

  void awaitCallbacks() {
    deliveries.awaitEnd();
    asyncSends.awaitAll();
  }

  /** Closes the session. Several threads may call this at once, and each waits until it is done. */
  void shutDown() {
    beginClose();
    awaitCallbacks();
    asyncSends.close();
    synchronized (this) {
      if (!closed) {
        closed = true;
        deliveries.close();
        acknowledgements.close();
        connection.health().closeQuietly(link::close);
        connection.forget(this);
      }
    }
  }

  ClientConnection connection() {
    return connection;
  }

  SessionLink link() {
    return link;
  }

  Acknowledgements acknowledgements() {
    return acknowledgements;
  }

  Deliveries deliveries() {
    return deliveries;
  }

  AsyncSends asyncSends() {
    return asyncSends;
  }

  boolean isClosed() {
    return closed;
  }

  void checkOpen() throws IllegalStateException {
    if (closed) {
      throw JmsErrors.closed("session");
    }
  }

  private void checkQueues(String method) throws IllegalStateException {
    checkOpen();
    domain.requireQueues(method);
  }

  private void checkTopics(String method) throws IllegalStateException {
    checkOpen();
    domain.requireTopics(method);
  }
}
