package io.spillway.broker.destination;

import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.config.DestinationPattern;
import io.spillway.link.BrokerException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Keeps each wildcard consumer at the queues that match it. Guarded by {@link Destinations}. */
final class WildcardConsumers implements NamedQueues.Observer {
  private final Destinations destinations;
  private final NamedQueues queues;

  /** The oldest first, which is their order at a new queue that is exclusive. */
  private final Map<CompositeAttachment, Request> requests = new LinkedHashMap<>();

  /**
   * What one consumer has asked for.
   *
   * @param newConsumer makes its consumer for a queue, from what is to wake that
   */
  record Request(
      List<DestinationPattern> patterns,
      User user,
      BiFunction<MessageQueue, Runnable, QueueConsumer> newConsumer) {}

  WildcardConsumers(Destinations destinations, NamedQueues queues) {
    this.destinations = destinations;
    this.queues = queues;
  }

  /** Adds a consumer to the queues that match, now and later. It fails if it has no heap. */
  void add(CompositeAttachment attachment, Request request) {
    requests.put(attachment, request);
    joinAll(attachment);
  }

  void remove(CompositeAttachment attachment) {
    requests.remove(attachment);
    attachment.setRejoin(null);
  }

  private void joinAll(CompositeAttachment attachment) {
    synchronized (destinations) {
      Request request = requests.get(attachment);
      if (request != null) {
        queues.forEach((name, queue) -> join(attachment, request, name, queue));
      }
      attachment.setRejoin(null);
    }
  }

  private void join(
      CompositeAttachment attachment, Request request, String name, MessageQueue queue) {
    if (reaches(request, name)) {
      attachment.add(queue, wake -> request.newConsumer().apply(queue, wake).byWildcard());
    }
  }

  private boolean reaches(Request request, String name) {
    for (DestinationPattern pattern : request.patterns()) {
      // A consumer that got its own dead letters would fail on them for ever.
      if (pattern.matches(name) && !destinations.settings().failsInto(pattern, name)) {
        return request.user().mayConsume(name);
      }
    }
    return false;
  }

  /** Has each consumer leave and join queues, as new rights and dead-letter queues have it. */
  void reload() {
    if (!requests.isEmpty()) {
      queues.forEach(this::leaveIfUnreached);
      queues.forEach(this::created);
    }
  }

  private void leaveIfUnreached(String name, MessageQueue queue) {
    requests.forEach(
        (attachment, request) -> {
          if (attachment.hasByWildcard(queue) && !reaches(request, name)) {
            attachment.remove(queue);
          }
        });
  }

  @Override
  public void created(String name, MessageQueue queue) {
    requests.forEach(
        (attachment, request) -> {
          try {
            join(attachment, request, name, queue);
          } catch (BrokerException e) {
            // The queue's creator is not to blame. The consumer is told when it next asks.
            attachment.setRejoin(() -> joinAll(attachment));
          }
        });
  }

  @Override
  public void deleted(MessageQueue queue) {
    requests.keySet().forEach(attachment -> attachment.remove(queue));
  }
}
