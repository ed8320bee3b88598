package io.spillway.broker.destination;

import io.spillway.broker.queue.Description;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueIdentity;
import io.spillway.broker.queue.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.QueueSettings;
import io.spillway.config.WhenFull;
import io.spillway.link.BrokerException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Makes the queues behind every kind of destination, up to {@code maxDestinations}. */
public final class QueueFactory {
  private final Storage storage;
  private final BrokerSettings settings;

  public QueueFactory(Storage storage, BrokerSettings settings) {
    this.storage = storage;
    this.settings = settings;
  }

  /** Makes a new, empty queue, with the settings for a destination's name. */
  MessageQueue create(String label, Description description, Definition definition) {
    checkRoomFor(label, storage.monitor().queues().size());
    return restore(storage.takeNumbers(1), label, description, definition);
  }

  void checkRoomFor(String label, int existing) {
    if (existing >= settings.maxDestinations()) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          label
              + " cannot be created: the broker has as many destinations and subscriptions as it may (maxDestinations="
              + settings.maxDestinations()
              + ").");
    }
  }

  /** Makes the queue for an id that a store knows. */
  MessageQueue restore(long id, String label, Description description, Definition definition) {
    return make(id, label, settings.forDestination(description.name()), definition, description);
  }

  /** Makes a queue of the broker's own, which has no limits. */
  public MessageQueue hidden(long id, Definition definition) {
    String label =
        definition instanceof Definition.DuplicateIds ? "The duplicate ids" : "The session ledger";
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
            false);
    return make(id, label, unlimited, definition, null);
  }

  private MessageQueue make(
      long id,
      String label,
      QueueSettings queueSettings,
      Definition definition,
      @Nullable Description description) {
    boolean durable = settings.persistent() && !(definition instanceof Definition.Temporary);
    return MessageQueue.create(
        storage,
        new QueueIdentity(id, label, definition.encode(), durable, queueSettings, description));
  }
}
