package io.spillway.broker.destination;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.config.DestinationPattern;
import io.spillway.config.FailureQueues;
import io.spillway.config.NameTemplate;
import io.spillway.link.BrokerException;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the queues that dead letters and expired messages go to. Safe for several threads. */
public final class FailureRoutes {
  private final Destinations destinations;

  /**
   * The queue that a message is to move to.
   *
   * @param fallback where it goes if there is no room for another destination
   */
  public record Target(String name, String fallback) {}

  FailureRoutes(Destinations destinations) {
    this.destinations = destinations;
  }

  public boolean isDeadLetterQueue(MessageQueue queue) {
    return hasName(queue, deadLetterQueues()::contains);
  }

  public boolean isExpiryQueue(MessageQueue queue) {
    return hasName(queue, expiryQueues()::contains);
  }

  /** Tells whether it is one of the few dead-letter or expiry queues that destinations share. */
  public boolean isShared(MessageQueue queue) {
    return hasName(
        queue, name -> deadLetterQueues().isShared(name) || expiryQueues().isShared(name));
  }

  /** Tells whether what fails in a queue stays there, so that no DLQ.DLQ.orders comes about. */
  public boolean keepsDeadLetters(MessageQueue queue) {
    var template = new NameTemplate(queue.settings().deadLetterQueue());
    return template.isFixed() ? hasName(queue, template.text()::equals) : isDeadLetterQueue(queue);
  }

  private static boolean hasName(MessageQueue queue, Predicate<String> test) {
    QueueDescription description = queue.description();
    return description != null
        && description.kind() == QueueInfo.Kind.QUEUE
        && test.test(description.name());
  }

  public Target deadLetterTarget(MessageQueue source, EncodedMessage message) {
    return targetOf(source.settings().deadLetterQueue(), deadLetterQueues(), source, message);
  }

  /** Returns null if a reload has just taken the queue's expiry queue away. */
  public @Nullable Target expiryTarget(MessageQueue source, EncodedMessage message) {
    String setting = source.settings().expiryQueue();
    return setting == null ? null : targetOf(setting, expiryQueues(), source, message);
  }

  private FailureQueues deadLetterQueues() {
    return destinations.settings().deadLetterQueues();
  }

  private FailureQueues expiryQueues() {
    return destinations.settings().expiryQueues();
  }

  private Target targetOf(
      String setting, FailureQueues kind, MessageQueue source, EncodedMessage message) {
    var template = new NameTemplate(setting);
    QueueDescription description = requireNonNull(source.description());
    if (template.isFixed() || description.kind() == QueueInfo.Kind.TEMPORARY) {
      String shared = template.expand(FailureQueues.TEMPORARY);
      return new Target(shared, shared);
    }
    boolean byWildcard =
        description.kind() != QueueInfo.Kind.QUEUE
            && DestinationPattern.isWildcard(description.name());
    String own =
        template.expand(
            byWildcard ? Destinations.plainName(message.destination()) : description.name());
    String fallback = template.expand(FailureQueues.OTHER);
    return new Target(isUsable(own) && kind.contains(own) ? own : fallback, fallback);
  }

  /** Tells whether a consumer could reach a new queue by this name, and by it nothing else. */
  private static boolean isUsable(String name) {
    return Address.isValidName(name)
        && NameResolver.isPlain(name)
        && !DestinationPattern.isWildcard(name)
        && Destinations.plainName(name).equals(name);
  }

  /** Returns a target's queue, which it creates if need be and adds to a lease. */
  public MessageQueue open(Target target, QueueLease lease) {
    MessageQueue queue;
    do {
      queue = findOrCreate(target);
    } while (!lease.add(List.of(queue)));
    return queue;
  }

  private MessageQueue findOrCreate(Target target) {
    if (!target.name().equals(target.fallback())) {
      try {
        return destinations.namedQueue(target.name(), true);
      } catch (BrokerException e) {
        if (e.reason() != BrokerException.Reason.NO_ROOM) {
          throw e;
        }
      }
    }
    // Even past maxDestinations: there are few of these, and the message would otherwise be stuck.
    return destinations.namedQueue(target.fallback(), false);
  }
}
