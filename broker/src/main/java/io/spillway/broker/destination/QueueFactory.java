package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.QueueIdentity;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.BrokerSettings;
import io.spillway.config.NameTemplate;
import io.spillway.config.QueueSettings;
import io.spillway.config.WhenFull;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.store.command.DefineCommand;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the queues behind every kind of destination, up to {@code maxDestinations}. */
public final class QueueFactory {
  private static final int DEFINITION_OVERHEAD_BYTES = 256;

  private final Storage storage;
  private final QueueRegistry registry;
  private final NameBudget names;
  private final IdleQueues idle;

  /** The settings in force. They change under the lock of {@link Destinations}. */
  private volatile BrokerSettings settings;

  private QueueSettings withoutPatterns;

  /** Queues with equal settings share them. Only the patterns in the settings make them differ. */
  private final Map<QueueSettings, QueueSettings> distinctSettings = new ConcurrentHashMap<>();

  /** The number of the broker's own queues, which are all made while it starts. */
  private int hiddenQueues;

  /** The id of the queue that {@link #defineAsTemporary} is defining, or 0. */
  private volatile long definedAsTemporary;

  public QueueFactory(Storage storage, QueueRegistry registry, BrokerSettings settings) {
    this.registry = registry;
    this.storage = storage;
    this.settings = settings;
    this.names = new NameBudget(settings.memoryLimit());
    this.idle = new IdleQueues(this::settings);
    this.withoutPatterns = settings.forTopic("");
  }

  BrokerSettings settings() {
    return settings;
  }

  /**
   * Gives other settings to new queues, and to those that exist. Returns those of them that keep a
   * setting until they are made again.
   */
  List<MessageQueue> reload(BrokerSettings next, Predicate<MessageQueue> isNonDurableSubscription) {
    settings = next;
    withoutPatterns = next.forTopic("");
    distinctSettings.clear();
    List<MessageQueue> behind = new ArrayList<>();
    for (MessageQueue queue : registry.all()) {
      QueueDescription description = queue.description();
      if (description != null) {
        QueueSettings wanted =
            isNonDurableSubscription.test(queue)
                ? settingsForNonDurable(description)
                : settingsFor(description, queue.retained() != null);
        QueueSettings possible = wanted.replacing(queue.settings());
        queue.setSettings(shared(possible));
        idle.forgetIfItMustStay(queue);
        if (!possible.equals(wanted)) {
          behind.add(queue);
        }
      }
    }
    return behind;
  }

  IdleQueues idle() {
    return idle;
  }

  /** Makes a new, empty queue, with the settings for a destination's name. */
  MessageQueue create(String label, QueueDescription description, Definition definition) {
    checkLimits(label, description);
    return restore(storage.allocateSequences(1), label, description, definition);
  }

  /** As {@link #create}, for a subscription that ends with its consumers. */
  MessageQueue createNonDurable(String label, QueueDescription description) {
    checkLimits(label, description);
    names.charge(description);
    QueueSettings own = settingsForNonDurable(description);
    return make(storage.allocateSequences(1), label, own, new Definition.Temporary(), description);
  }

  /** Its subscribers miss messages whenever they are away, so what expires here is not kept. */
  private QueueSettings settingsForNonDurable(QueueDescription description) {
    QueueSettings given = settings.forTopic(description.name());
    boolean advisory = Advisory.isTopic(Address.topic(description.name()));
    return shared(advisory ? given.forAdvisories() : given.withoutExpiryQueue());
  }

  /** Charges for the name of a temporary topic, which has no queue. */
  void reserveName(String label, QueueDescription description) {
    names.check(label, description);
    names.charge(description);
  }

  void releaseName(QueueDescription description) {
    names.release(description);
  }

  private void checkLimits(String label, QueueDescription description) {
    checkRoomFor(label, registry.all().size() - hiddenQueues);
    names.check(label, description);
  }

  /** Fails unless the disk has room for a definition that is written while its queue is empty. */
  void checkDiskFor(String label, Definition definition) {
    DiskFloor floor = storage.diskFloor();
    if (settings.persistent()
        && !floor.admitOptionalWrite(DEFINITION_OVERHEAD_BYTES + definition.encode().remaining())) {
      throw BrokerErrors.noRoom(label + " cannot be created. " + floor.describeWellBelow() + ".");
    }
  }

  void checkRoomFor(String label, int existing) {
    if (existing >= settings.maxDestinations()) {
      throw BrokerErrors.noRoom(
          "%s cannot be created: the broker has as many destinations and subscriptions as it may (maxDestinations=%s)."
              .formatted(label, settings.maxDestinations()));
    }
  }

  /** Makes a queue whatever the limits, as for an id that a store knows. */
  MessageQueue restore(long id, String label, QueueDescription description, Definition definition) {
    names.charge(description);
    QueueSettings own = settingsFor(description, RetainedTopics.isRetained(definition));
    MessageQueue queue = make(id, label, own, definition, description);
    idle.watch(queue);
    return queue;
  }

  private QueueSettings settingsFor(QueueDescription description, boolean retained) {
    QueueSettings given = settingsFor(description);
    return retained ? shared(given.forRetained()) : given;
  }

  private QueueSettings settingsFor(QueueDescription description) {
    String name = description.name();
    if (description.kind() != QueueInfo.Kind.QUEUE) {
      return shared(settings.forTopic(name));
    }
    QueueSettings given = settings.forDestination(name);
    String expiryQueue = given.expiryQueue();
    // What expires in its own expiry queue has nowhere further to go, and a template must not make
    // an expiry queue for an expiry queue.
    boolean isLast =
        expiryQueue != null
            && (new NameTemplate(expiryQueue).isFixed()
                ? name.equals(expiryQueue)
                : settings.expiryQueues().contains(name));
    return shared(isLast ? given.withoutExpiryQueue() : given);
  }

  @SuppressWarnings("ReferenceEquality") // A record's first hashCode would slow a start.
  private QueueSettings shared(QueueSettings queueSettings) {
    return queueSettings == withoutPatterns
        ? queueSettings
        : distinctSettings.computeIfAbsent(queueSettings, key -> key);
  }

  /** Tells the journal of a new subscription that no restart brings back until it is redefined. */
  void defineAsTemporary(MessageQueue queue) {
    definedAsTemporary = queue.id();
    try {
      queue.defineIn(StorageTier.JOURNAL);
    } finally {
      definedAsTemporary = 0;
    }
  }

  /** Pauses or resumes a queue. If it is durable, the journal gets its new definition. */
  void setPaused(MessageQueue queue, boolean paused, Definition definition) {
    queue.setPaused(paused); // First, so that deliveries stop even if the disk has failed.
    if (queue.isDurable() && !queue.isDeleted()) {
      queue.defineIn(StorageTier.JOURNAL); // Or its first message would write the plain definition.
      storage.log().commit(List.of(new DefineCommand(queue.id(), definition.encode())));
    }
  }

  void delete(MessageQueue queue) {
    names.release(requireNonNull(queue.description()));
    idle.forget(queue);
    queue.delete();
  }

  /** Makes a queue of the broker's own, which has no limits. */
  public MessageQueue hidden(long id, Definition definition) {
    var unlimited =
        new QueueSettings(
            512,
            64,
            Long.MAX_VALUE,
            Long.MAX_VALUE,
            WhenFull.WAIT,
            Integer.MAX_VALUE,
            Duration.ZERO,
            1,
            Duration.ZERO,
            "",
            false,
            null,
            Duration.ZERO,
            null);
    hiddenQueues++;
    return make(id, labelOf(definition), unlimited, definition, null);
  }

  private static String labelOf(Definition hidden) {
    if (hidden instanceof Definition.Jobs) {
      return "The queue of scheduled jobs";
    }
    return hidden instanceof Definition.DuplicateIds ? "The duplicate ids" : "The session ledger";
  }

  private MessageQueue make(
      long id,
      String label,
      QueueSettings queueSettings,
      Definition definition,
      @Nullable QueueDescription description) {
    boolean durable = settings.persistent() && !(definition instanceof Definition.Temporary);
    // An ordinary queue's definition is only its name, so it need not take heap of its own.
    Function<QueueIdentity, ByteBuffer> encoder =
        definition instanceof Definition.Queue
            ? queue -> new Definition.Queue(requireNonNull(queue.description()).name()).encode()
            : queue ->
                (id == definedAsTemporary ? new Definition.Temporary() : definition).encode();
    return registry.create(
        new QueueIdentity(id, label, encoder, durable, queueSettings, description));
  }
}
