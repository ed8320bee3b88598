package io.spillway.server.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.config.Printable;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jms.SpillwayQueue;
import io.spillway.link.MigrationClient;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The Spillway broker that is being filled. It connects on first use. For one thread. */
final class TargetBroker implements AutoCloseable {
  private final SpillwayConnectionFactory factory;
  private final Map<String, QueueInfo> queues = new HashMap<>();
  private final Map<List<String>, QueueInfo> subscriptions = new HashMap<>();
  private @Nullable BrokerAdmin admin;

  TargetBroker(@Nullable String url) {
    factory = url == null ? new SpillwayConnectionFactory() : new SpillwayConnectionFactory(url);
  }

  /** Connects to send what the source has routed already, as {@link MigrationClient} explains. */
  Connection connectToMove(String source) throws JMSException, MigrationException {
    return lock(
        MigrationClient.ID_PREFIX + UUID.nameUUIDFromBytes(source.getBytes(UTF_8)),
        Printable.quote(source));
  }

  /** Connects to send scheduled messages, which have yet to be routed. */
  Connection connectToSchedule() throws JMSException, MigrationException {
    return lock("spillway-scheduled-migration", "the scheduled messages");
  }

  /** The client id acts as a lock: two runs on one queue would mix its order and its log. */
  private Connection lock(String clientId, String what) throws JMSException, MigrationException {
    try {
      return connectAs(clientId);
    } catch (InvalidClientIDException e) {
      throw new MigrationException("Another run is moving " + what + ". Wait for it to end.");
    }
  }

  /** Says which of the two brokers it is, if that cannot be reached or refuses the login. */
  void checkLogin() throws MigrationException {
    try {
      connectAs(null).close();
    } catch (JMSException | JMSRuntimeException e) {
      throw new MigrationException(
          "Cannot connect to the target. Check --to, which gives a login as user and password.", e);
    }
  }

  private Connection connectAs(@Nullable String clientId) throws JMSException {
    factory.setClientID(clientId);
    try {
      Connection connection = factory.createConnection();
      connection.start();
      return connection;
    } finally {
      factory.setClientID(null);
    }
  }

  /** Reads which queues and subscriptions there are. */
  void refresh() {
    queues.clear();
    subscriptions.clear();
    load("");
  }

  private void load(String nameContains) {
    if (admin == null) {
      admin = factory.createAdmin();
    }
    var kinds = Set.of(QueueInfo.Kind.QUEUE, QueueInfo.Kind.DURABLE_SUBSCRIPTION);
    int size = QueueQuery.MAX_LIMIT;
    List<QueueInfo> page;
    int offset = 0;
    do {
      page =
          admin
              .queues(new QueueQuery(nameContains, kinds, QueueQuery.Order.NAME, offset, size))
              .queues();
      for (QueueInfo info : page) {
        if (info.kind() == QueueInfo.Kind.QUEUE) {
          queues.put(info.name(), info);
        } else {
          subscriptions.put(List.of(info.clientId(), info.subscription()), info);
        }
      }
      offset += size;
    } while (page.size() == size);
  }

  @Nullable QueueInfo queue(String name) {
    return queues.get(name);
  }

  @Nullable QueueInfo subscription(Backlog.Durable wanted) {
    return subscriptions.get(List.of(Objects.toString(wanted.clientId(), ""), wanted.name()));
  }

  void createQueue(String name) throws JMSException {
    try (Connection connection = connectAs(null)) {
      connection.stop();
      connection.createSession().createConsumer(new SpillwayQueue(name)).close();
    }
  }

  /** Call it only if there is none of that name, since JMS would replace that one. */
  void createSubscription(Backlog.Durable it) throws JMSException {
    try (Connection connection = connectAs(MigrationClient.idToSubscribeFor(it.clientId()))) {
      connection.stop();
      Session session = connection.createSession();
      Topic topic = session.createTopic(it.topic());
      if (it.clientId() == null) {
        session.createSharedDurableConsumer(topic, it.name(), it.selector()).close();
      } else {
        session.createDurableConsumer(topic, it.name(), it.selector(), it.noLocal()).close();
      }
    }
    load(it.topic());
  }

  @Override
  public void close() {
    try (factory) {
      if (admin != null) {
        admin.close();
      }
    }
  }
}
