package io.spillway.broker.jmx;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.broker.queue.Description;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.Printable;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The beans that one broker has registered. Used by one thread at a time. Temporary destinations
 * and non-durable subscriptions get none, since they can come and go by the thousand.
 */
final class Beans implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Beans.class);

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final String brokerName;
  private final BrokerAdmin admin;
  private final Map<Long, ObjectName> byQueueId = new HashMap<>();

  /** Null if the name was taken, in which case all the beans under it are another broker's. */
  private final @Nullable ObjectName own;

  Beans(String brokerName, BrokerAdmin admin) {
    this.brokerName = ObjectName.quote(brokerName);
    this.admin = admin;
    this.own = register("type=Broker,name=" + this.brokerName, new BrokerBean(admin));
  }

  /** Registers and unregisters until there is a bean for each of these that lasts. */
  void show(List<MessageQueue> queues, BooleanSupplier givenUp) {
    Set<Long> ids = queues.stream().map(MessageQueue::id).collect(Collectors.toSet());
    // First, since a queue may have been deleted and another made under its name.
    for (Long id : List.copyOf(byQueueId.keySet())) {
      if (!ids.contains(id)) {
        unregister(byQueueId.remove(id));
      }
    }
    for (MessageQueue queue : own == null ? List.<MessageQueue>of() : queues) {
      Description description = requireNonNull(queue.description());
      if (description.isLasting()
          && !byQueueId.containsKey(queue.id())
          && !givenUp.getAsBoolean()) {
        ObjectName name = register(keysOf(description), new QueueBean(admin, queue));
        if (name != null) {
          byQueueId.put(queue.id(), name);
        }
      }
    }
  }

  private String keysOf(Description queue) {
    String name = ObjectName.quote(queue.name());
    return queue.kind() == QueueInfo.Kind.QUEUE
        ? "type=Queue,broker=%s,name=%s".formatted(brokerName, name)
        : "type=Subscription,broker=%s,topic=%s,clientId=%s,name=%s"
            .formatted(
                brokerName,
                name,
                ObjectName.quote(queue.clientId()),
                ObjectName.quote(queue.subscription()));
  }

  private @Nullable ObjectName register(String keys, Object bean) {
    try {
      return server.registerMBean(bean, new ObjectName("io.spillway:" + keys)).getObjectName();
    } catch (JMException | SecurityException e) {
      LOG.warn(
          "There will be no JMX bean for {}. If another class loader has a broker of this name, rename one. {}",
          Printable.quote(keys),
          e.getClass().getSimpleName());
      return null;
    }
  }

  private void unregister(@Nullable ObjectName name) {
    try {
      if (name != null) {
        server.unregisterMBean(name);
      }
    } catch (JMException e) {
      LOG.debug("Somebody else has unregistered a bean", e);
    }
  }

  @Override
  public void close() {
    byQueueId.values().forEach(this::unregister);
    byQueueId.clear();
    unregister(own);
  }
}
