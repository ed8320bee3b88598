package io.spillway.server.migrate;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.QueueInfo;
import io.spillway.config.CompositeDestination;
import io.spillway.config.DestinationPattern;
import io.spillway.config.Printable;
import io.spillway.jms.SpillwayQueue;
import io.spillway.link.MigrationClient;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides which queue or subscription of the target stands for each of the source's. */
final class Placements {
  private static final String MARK = "JMS_Spillway_";

  private final SourceBroker source;
  private final TargetBroker target;
  private final Map<String, String> newNames;
  private long lettersWithoutOrigin;

  Placements(SourceBroker source, TargetBroker target, Map<String, String> newNames) {
    this.source = source;
    this.target = target;
    this.newNames = newNames;
  }

  String renamed(String queue) {
    return newNames.getOrDefault(queue, queue);
  }

  /** Returns null if it becomes a subscription. One that could be either follows the target. */
  private @Nullable String queueFor(Backlog backlog) {
    String name = backlog.queue() == null ? null : renamed(backlog.queue());
    return name != null && (backlog.subscription() == null || target.queue(name) != null)
        ? name
        : null;
  }

  /** Returns what the target had for a backlog when it was last read. */
  @Nullable QueueInfo find(Backlog backlog) {
    String queue = queueFor(backlog);
    return queue != null
        ? target.queue(queue)
        : target.subscription(requireNonNull(backlog.subscription()));
  }

  /** Creates a backlog's queue or subscription if need be, and tells whether it did. */
  boolean ensure(Backlog backlog) throws JMSException, MigrationException {
    String queue = queueFor(backlog);
    QueueInfo existing = find(backlog);
    if (queue == null) {
      String topic = requireNonNull(backlog.subscription()).topic();
      requirePlain(topic);
      if (existing == null) {
        target.createSubscription(source.define(backlog));
      } else if (!existing.name().equals(topic)) {
        throw new MigrationException(
            "The target has a subscription of that name to "
                + Printable.quote(existing.name())
                + ".");
      }
    } else if (existing == null) {
      requirePlain(queue);
      target.createQueue(queue);
    }
    return existing == null;
  }

  private static void requirePlain(String name) throws MigrationException {
    if (CompositeDestination.isComposite(name) || name.matches("(?s).*(::|://|\\?).*")) {
      throw new MigrationException(
          "Spillway would read its name as a list, an address or options. Declare a queue of that name, or give it another with --rename.");
    }
  }

  /** Returns where a backlog's messages go, after {@link #ensure}. */
  Transfer.Placement of(Backlog backlog, Session session) throws JMSException {
    String queue = queueFor(backlog);
    if (queue != null) {
      Queue destination = new SpillwayQueue(queue);
      // A refusal must come before the source counts a delivery.
      session.createProducer(destination).close();
      return (original, copy) -> {
        SourceBroker.Origin origin = source.originOf(backlog, original);
        if (origin != null) {
          mark(copy, origin);
        }
        return destination;
      };
    }
    QueueInfo subscription = requireNonNull(find(backlog));
    var pattern = DestinationPattern.of(subscription.name());
    return (original, copy) -> {
      // A wildcard subscription's messages keep the topics that they were published to.
      String published = nameOf(original.getJMSDestination());
      String topic =
          pattern.matches(published) && !published.matches("(?s).*(::|,).*")
              ? published
              : subscription.name();
      return session.createTopic(MigrationClient.addressOf(topic, subscription.id()));
    };
  }

  private static String nameOf(@Nullable Destination destination) throws JMSException {
    if (destination instanceof Topic topic) {
      return topic.getTopicName();
    }
    return destination instanceof Queue queue ? queue.getQueueName() : "";
  }

  /**
   * Gives a dead letter the properties that Spillway's own have, by which a retry finds its way.
   */
  private void mark(Message copy, SourceBroker.Origin origin) throws JMSException {
    Backlog failedIn = origin.failedIn();
    String queue = failedIn == null ? null : queueFor(failedIn);
    copy.setStringProperty(
        MARK + "OriginalDestination", queue != null ? queue : origin.destination());
    copy.setLongProperty(MARK + "OriginalExpiration", origin.expiration());
    copy.setStringProperty(MARK + "DeadLetterReason", origin.reason());
    if (queue != null) {
      copy.setStringProperty(MARK + "OriginalQueue", queue);
    } else if (failedIn != null) {
      Backlog.Durable subscription = requireNonNull(failedIn.subscription());
      copy.setStringProperty(MARK + "OriginalSubscription", subscription.name());
      copy.setStringProperty(
          MARK + "OriginalClientId", Objects.toString(subscription.clientId(), ""));
    } else {
      lettersWithoutOrigin++;
    }
  }

  long lettersWithoutOrigin() {
    return lettersWithoutOrigin;
  }
}
