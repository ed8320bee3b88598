package io.spillway.server.migrate;

import static io.spillway.server.migrate.ActiveMqExtensions.call;
import static io.spillway.server.migrate.ActiveMqExtensions.callOrNull;
import static java.util.Objects.requireNonNull;

import io.spillway.config.DestinationPattern;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** An ActiveMQ Classic broker, which is listed over JMX and read over JMS. */
final class ClassicSource implements SourceBroker {
  private static final String FAILURE_CAUSE = "dlqDeliveryFailureCause";

  private final SourceProvider provider;
  private final ClassicJmx jmx;
  private final ObjectName broker;

  /** One client id can have only one connection, but several subscriptions. */
  private final Map<String, Connection> subscribers = new HashMap<>();

  private final Map<String, Integer> readersByClient = new HashMap<>();

  /** As of the latest listing; null until one is needed. */
  private @Nullable List<Backlog.Durable> definitions;

  ClassicSource(SourceProvider provider, String jmxUrl) throws JMSException, MigrationException {
    this.provider = provider;
    this.jmx = new ClassicJmx(jmxUrl, provider.environment());
    try {
      this.broker = findBroker();
    } catch (JMSException | MigrationException e) {
      jmx.close();
      throw e;
    }
  }

  /** Jobs must never be removed from another broker than the one that is read. */
  private ObjectName findBroker() throws JMSException, MigrationException {
    Object info = call(JavaxBridge.unwrap(provider.connection()), "getBrokerInfo");
    String id = call(info, "getBrokerId").toString();
    for (ObjectName candidate : jmx.find("*:type=Broker,brokerName=*")) {
      if (id.equals(jmx.read(candidate, "BrokerId").get("BrokerId"))) {
        return candidate;
      }
    }
    throw new MigrationException(
        "The JVM at --jmx has no beans of the broker in the JNDI file. Check both, and that useJmx is on.");
  }

  @Override
  public List<Backlog> backlogs() throws JMSException {
    definitions = null;
    List<Backlog> all = new ArrayList<>();
    for (ObjectName bean : beansIn("Queues")) {
      Map<String, Object> queue = jmx.read(bean, "Name", "QueueSize", "ConsumerCount", "Paused");
      // A consumer of a pattern leaves a queue of that name, which is never read by itself.
      if (queue.get("Name") instanceof String name
          && !(isPattern(name) && number(queue, "QueueSize") == 0)) {
        all.add(
            new Backlog(
                name,
                name,
                null,
                number(queue, "QueueSize"),
                number(queue, "ConsumerCount"),
                queue.get("Paused") instanceof Boolean paused && paused));
      }
    }
    Map<String, Backlog> subscriptions = new TreeMap<>();
    for (ObjectName bean : beansIn("InactiveDurableTopicSubscribers", "DurableTopicSubscribers")) {
      Map<String, Object> it =
          jmx.read(
              bean,
              "ClientId",
              "SubscriptionName",
              "DestinationName",
              "Active",
              "PendingQueueSize");
      if (it.get("ClientId") instanceof String client
          && it.get("SubscriptionName") instanceof String name
          && it.get("DestinationName") instanceof String topic) {
        String key = "subscription://%s:%s:%s".formatted(client.length(), client, name);
        int consumers = it.get("Active") instanceof Boolean active && active ? 1 : 0;
        var durable = new Backlog.Durable(topic, client, name, null, false);
        subscriptions.put(
            key, new Backlog(key, null, durable, number(it, "PendingQueueSize"), consumers, false));
      }
    }
    all.addAll(subscriptions.values());
    return all;
  }

  private static boolean isPattern(String name) {
    return DestinationPattern.isWildcard(name.replace('#', '_'));
  }

  private List<ObjectName> beansIn(String... attributes) throws JMSException {
    Map<String, Object> lists = jmx.read(broker, attributes);
    if (lists.size() < attributes.length) {
      throw new JMSException(
          "The source's JMX did not give " + String.join(" and ", attributes) + ".");
    }
    return Stream.of(attributes)
        .flatMap(it -> Stream.of((ObjectName[]) requireNonNull(lists.get(it))).sorted())
        .toList();
  }

  private static long number(Map<String, Object> attributes, String name) throws JMSException {
    if (attributes.get(name) instanceof Number number) {
      return number.longValue();
    }
    throw new JMSException("The source's JMX did not give " + name + ".");
  }

  @Override
  public Backlog.Durable define(Backlog backlog) throws JMSException {
    Backlog.Durable listed = requireNonNull(backlog.subscription());
    if (definitions == null) {
      definitions = ClassicSubscriptions.list(provider);
    }
    return definitions.stream()
        .filter(
            it ->
                Objects.equals(it.clientId(), listed.clientId()) && it.name().equals(listed.name()))
        .findFirst()
        .orElseThrow(
            () ->
                new JMSException(
                    "Classic did not give its definition, without which it is not safe to open."));
  }

  @Override
  public Reader open(Backlog backlog) throws JMSException {
    String queue = backlog.queue();
    if (queue != null && (isPattern(queue) || queue.contains(",") || queue.contains("?"))) {
      throw new JMSException(
          "No consumer can name this queue alone. Move its messages to another in Classic's console.");
    }
    Backlog.Durable durable = queue == null ? define(backlog) : null;
    String client = durable == null ? null : durable.clientId();
    Session session =
        (client == null ? provider.connection() : acquire(client))
            .createSession(true, Session.SESSION_TRANSACTED);
    Resource resources =
        () -> {
          session.close();
          if (client != null) {
            release(client);
          }
        };
    try {
      MessageConsumer consumer =
          durable == null
              ? session.createConsumer(session.createQueue(queue))
              : session.createDurableSubscriber(
                  session.createTopic(durable.topic()),
                  durable.name(),
                  durable.selector(),
                  durable.noLocal());
      return new Reader(new Transfer.Source(backlog.key(), session, consumer), resources);
    } catch (JMSException e) {
      resources.close();
      throw e;
    }
  }

  private Connection acquire(String clientId) throws JMSException {
    Connection connection = subscribers.get(clientId);
    if (connection == null) {
      connection = provider.anotherConnection();
      try {
        connection.setClientID(clientId);
        connection.start();
      } catch (JMSException e) {
        connection.close();
        throw e;
      }
      subscribers.put(clientId, connection);
    }
    readersByClient.merge(clientId, 1, Integer::sum);
    return connection;
  }

  private void release(String clientId) throws JMSException {
    if (readersByClient.merge(clientId, -1, Integer::sum) == 0) {
      requireNonNull(subscribers.remove(clientId)).close();
    }
  }

  @Override
  public boolean releaseDelayed(Backlog backlog) {
    return false; // They are the scheduler's.
  }

  @Override
  public @Nullable Origin originOf(Backlog backlog, Message message) throws JMSException {
    Object address = callOrNull(JavaxBridge.unwrap(message), "getOriginalDestination");
    String cause = message.getStringProperty(FAILURE_CAUSE);
    if (address == null || cause == null || (boolean) call(address, "isTemporary")) {
      return null;
    }
    String name = (String) call(address, "getPhysicalName");
    Backlog queue =
        (boolean) call(address, "isQueue") ? new Backlog(name, name, null, 0, 0, false) : null;
    long expiration =
        message.getObjectProperty("originalExpiration") instanceof Long time ? time : 0;
    return new Origin(name, queue, cause, expiration);
  }

  @Override
  public @Nullable ClassicScheduler scheduler() throws JMSException {
    return jmx.find(broker + ",service=JobScheduler,name=JMS").stream()
        .findFirst()
        .map(bean -> new ClassicScheduler(jmx, bean, provider.connection()))
        .orElse(null);
  }

  @Override
  public long preparedTransactions() throws JMSException {
    return jmx.find(broker + ",transactionType=RecoveredXaTransaction,*").size();
  }

  @Override
  public void close() throws JMSException {
    try (jmx) {
      for (Connection connection : subscribers.values()) {
        connection.close();
      }
    }
  }
}
