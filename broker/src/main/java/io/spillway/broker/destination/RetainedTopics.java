package io.spillway.broker.destination;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.RetainedMessages;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The topics that retain messages. Each one's queue is stored as a subscription that no client can
 * make: a durable one that is not shared and has no client id. Reading takes no lock; {@link
 * Destinations} guards the changes.
 */
public final class RetainedTopics implements RetainedMessages.Subscribers {
  private static final Logger LOG = LoggerFactory.getLogger(RetainedTopics.class);
  private static final String NAME = "$retained";
  private static final long SWEEP_MILLIS = 1000;
  private static final int STEPS_PER_SWEEP = 20_000;

  /** More than one, so that publishers drop messages faster than they add them. */
  private static final int STEPS_PER_SEND = 4;

  private final Destinations destinations;
  private final Storage storage;
  private final BrokerSettings settings;
  private final QueueFactory factory;
  private final TopicRoutes routes;
  private final boolean enabled;
  private final Map<Address, RetainedMessages> byTopic = new ConcurrentHashMap<>();
  private final ReadWriteLock gate = new ReentrantReadWriteLock();
  private long sweptAtMillis; // Owned by the monitor.

  RetainedTopics(
      Destinations destinations,
      Storage storage,
      BrokerSettings settings,
      QueueFactory factory,
      TopicRoutes routes) {
    this.destinations = destinations;
    this.storage = storage;
    this.settings = settings;
    this.factory = factory;
    this.routes = routes;
    this.enabled = settings.retainsAny(DestinationPattern.of(">"));
  }

  boolean isEnabled() {
    return enabled;
  }

  /** Tells whether a definition is that of a topic's retained messages. */
  public static boolean isRetained(Definition definition) {
    return definition instanceof Definition.Subscription it
        && it.clientId() == null
        && !it.shared();
  }

  /** Adds a topic's own queue, if it retains, as the last of those that get a message. */
  void addTo(List<MessageQueue> queues, Address topic) {
    if (!enabled || topic.isTemporary()) {
      return;
    }
    RetainedMessages retained = byTopic.get(topic);
    if (retained == null && settings.retention(topic.name()).isOn()) {
      retained = create(topic);
    }
    if (retained != null && retained.limits().isOn()) {
      factory.idle().touch(retained.queue());
      trim(retained, STEPS_PER_SEND);
      queues.add(retained.queue());
    }
  }

  private RetainedMessages create(Address topic) {
    synchronized (destinations) {
      RetainedMessages known = byTopic.get(topic);
      return known != null
          ? known
          : register(topic, factory.create(label(topic), describe(topic), definitionOf(topic)));
    }
  }

  MessageQueue restore(long id, Address topic) {
    MessageQueue queue = factory.restore(id, label(topic), describe(topic), definitionOf(topic));
    return register(topic, queue).queue();
  }

  private RetainedMessages register(Address topic, MessageQueue queue) {
    var retained =
        new RetainedMessages(queue, topic, settings.retention(topic.name()), storage, this);
    queue.retainAs(retained);
    byTopic.put(topic, retained);
    return retained;
  }

  void delete(RetainedMessages retained) {
    if (byTopic.remove(retained.topic(), retained)) {
      factory.delete(retained.queue());
    }
  }

  /** Returns what is retained of a topic, or of all those that match a pattern. */
  List<RetainedMessages> matching(Address topic) {
    if (!DestinationPattern.isWildcard(topic.name())) {
      RetainedMessages one = byTopic.get(topic);
      return one == null || !one.limits().isOn() ? List.of() : List.of(one);
    }
    DestinationPattern pattern = DestinationPattern.of(topic.name());
    return byTopic.values().stream()
        .filter(each -> each.limits().isOn() && pattern.matches(each.topic().name()))
        .toList();
  }

  /** Drops what is beyond the limits, and what a topic no longer retains. The monitor runs it. */
  public void sweep(long now) {
    if (byTopic.isEmpty() || Math.abs(now - sweptAtMillis) < SWEEP_MILLIS) {
      return;
    }
    sweptAtMillis = now;
    for (RetainedMessages retained : byTopic.values()) {
      if (retained.limits().isOn()) {
        trim(retained, STEPS_PER_SWEEP);
      } else {
        discard(retained);
      }
    }
  }

  private void discard(RetainedMessages retained) {
    try {
      destinations.deletion().delete(retained.queue());
      LOG.info("{} has been deleted, since its topic no longer retains", retained.queue());
    } catch (RuntimeException e) {
      LOG.debug("{} cannot be deleted yet", retained.queue(), e);
    }
  }

  /** Only the store can fail here, and it reports that by itself. */
  private static void trim(RetainedMessages retained, int maxSteps) {
    try {
      retained.trim(maxSteps);
    } catch (RuntimeException e) {
      LOG.debug("{} stays over its limits until the store works again", retained.queue(), e);
    }
  }

  @Override
  public Lock gate() {
    return gate.readLock();
  }

  /** Returns the lock under which nothing is committed to a topic that retains. */
  Lock exclusiveGate() {
    return gate.writeLock();
  }

  @Override
  public List<MessageQueue> wanting(Address topic, EncodedMessage message) {
    return routes
        .reachedFrom(topic)
        .filter(each -> each.canBeRetroactive() && each.selects(message))
        .map(Subscription::queue)
        .toList();
  }

  @Override
  public boolean anySince(Address topic, long number) {
    return routes.reachedFrom(topic).anyMatch(each -> each.queue().id() > number);
  }

  /** Its name holds the topic's, since an export has each subscription's name once. */
  static Definition.Subscription definitionOf(Address topic) {
    return new Definition.Subscription(
        null, NAME + " " + topic.name(), false, topic, null, false, null, false);
  }

  private static QueueDescription describe(Address topic) {
    return new QueueDescription(QueueInfo.Kind.DURABLE_SUBSCRIPTION, topic.name(), NAME, "", "");
  }

  private static String label(Address topic) {
    return "The queue of retained messages of topic " + Printable.quote(topic.name());
  }
}
