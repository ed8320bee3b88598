package io.spillway.broker.jmx;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.broker.admin.Administration;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.Printable;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The beans that one broker has registered. Guarded by its monitor. Temporary destinations and
 * non-durable subscriptions get none, since they can come and go by the thousand.
 */
final class Beans implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Beans.class);

  private static final String DOMAIN = "io.spillway:";

  /** A bean takes more heap than an idle queue does. */
  private static final int MAX_QUEUE_BEANS = 1000;

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final String brokerName;
  private final BrokerAdmin admin;
  private final Administration administration;

  /** The oldest first. */
  private final Map<MessageQueue, ObjectName> byQueue = new LinkedHashMap<>();

  private boolean warned;
  private boolean closed;

  /** Null if the name was taken, in which case all the beans under it are another broker's. */
  private final @Nullable ObjectName own;

  Beans(String brokerName, Administration administration, BrokerAdmin admin) {
    this.administration = administration;
    this.brokerName = ObjectName.quote(brokerName);
    this.admin = admin;
    this.own =
        register("type=Broker,name=" + this.brokerName, new BrokerBean(admin, this::showQueue));
  }

  /** Registers and unregisters until each queue that lasts has a bean, up to the limit. */
  synchronized void show(BooleanSupplier givenUp) {
    List<MessageQueue> queues = own == null ? List.of() : lastingQueues();
    // After the list is taken, since a queue may have been deleted and another made under its name.
    dropDeleted();
    for (MessageQueue queue : queues) {
      if (byQueue.containsKey(queue) || queue.isDeleted() || givenUp.getAsBoolean()) {
        continue;
      }
      if (byQueue.size() < MAX_QUEUE_BEANS || administration.collectsFailures(queue)) {
        add(queue);
      } else if (!warned) {
        warned = true;
        LOG.warn(
            "Only {} queues and subscriptions get a JMX bean. The broker's bean lists them all, and its showQueue gives one to any other.",
            MAX_QUEUE_BEANS);
      }
    }
  }

  private synchronized String showQueue(long queueId) {
    MessageQueue queue =
        lastingQueues().stream().filter(each -> each.id() == queueId).findAny().orElse(null);
    if (queue == null || closed) {
      throw new IllegalArgumentException(
          "There is no queue or durable subscription with id " + queueId + ".");
    }
    dropDeleted();
    if (!byQueue.containsKey(queue)) {
      add(queue);
    }
    return DOMAIN + keysOf(requireNonNull(queue.description()));
  }

  private List<MessageQueue> lastingQueues() {
    return administration.queues().stream()
        .filter(queue -> requireNonNull(queue.description()).isLasting())
        .toList();
  }

  private void dropDeleted() {
    for (MessageQueue queue : List.copyOf(byQueue.keySet())) {
      if (queue.isDeleted()) {
        unregister(byQueue.remove(queue));
      }
    }
  }

  /** At the limit, the oldest bean that is not a dead-letter or expiry queue's makes way. */
  private void add(MessageQueue queue) {
    if (byQueue.size() >= MAX_QUEUE_BEANS) {
      byQueue.keySet().stream()
          .filter(each -> !administration.collectsFailures(each))
          .findFirst()
          .ifPresent(oldest -> unregister(byQueue.remove(oldest)));
    }
    ObjectName name =
        register(keysOf(requireNonNull(queue.description())), new QueueBean(admin, queue));
    if (name != null) {
      byQueue.put(queue, name);
    }
  }

  private String keysOf(QueueDescription queue) {
    String name = ObjectName.quote(queue.name());
    if (queue.kind() == QueueInfo.Kind.QUEUE) {
      return "type=Queue,broker=%s,name=%s".formatted(brokerName, name);
    }
    String clientId = ObjectName.quote(queue.clientId());
    return "type=Subscription,broker=%s,topic=%s,clientId=%s,name=%s"
        .formatted(brokerName, name, clientId, ObjectName.quote(queue.subscription()));
  }

  private @Nullable ObjectName register(String keys, Object bean) {
    try {
      return server.registerMBean(bean, new ObjectName(DOMAIN + keys)).getObjectName();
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
  public synchronized void close() {
    closed = true;
    byQueue.values().forEach(this::unregister);
    byQueue.clear();
    unregister(own);
  }
}
