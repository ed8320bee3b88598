package io.spillway.broker.advisory;

import io.spillway.admin.QueueInfo;
import io.spillway.broker.destination.AdvisorySubscription;
import io.spillway.broker.destination.Attachment;
import io.spillway.broker.destination.Attachments;
import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.DestinationObserver;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.QueueRegistry;
import io.spillway.broker.statistics.FailureObserver;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.Rights;
import io.spillway.link.TemporaryFeed;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.EncodedMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Hears of all that advisories report. Without a subscriber it only keeps a list of what is open.
 * With one, it also leaves an event in the publisher's inbox, and so never makes its caller wait or
 * fail. Guarded by its monitor, which may be taken under any lock of the broker's.
 */
public final class Advisories
    implements DestinationObserver, QueueRegistry.Observer, FailureObserver, AutoCloseable {
  private static final long MAX_PRODUCER_BYTES = Runtime.getRuntime().maxMemory() / 64;
  private static final int PRODUCER_BYTES = 256;

  private final Storage storage;
  private final QueueRegistry queues;
  private final Map<Long, Subject> open = new LinkedHashMap<>();
  private final IdentityHashMap<Attachment, List<Subject>> consumers = new IdentityHashMap<>();
  private final Map<Address, Subject> temporaries = new HashMap<>();
  private final TemporaryLog temporaryLog = new TemporaryLog();
  private final Inbox inbox = new Inbox();
  private volatile Origin origin;
  private volatile int failureSubscribers;
  private final Map<Long, Subscriber> subscribers = new HashMap<>(); // By queue id.
  private @Nullable Publisher publisher;
  private long lastId;
  private long producerBytes;
  private boolean closed;

  /** Keeps a connection or a producer listed until it is closed, which may be done twice. */
  public interface Listing extends AutoCloseable {
    @Override
    void close();
  }

  public Advisories(Storage storage, QueueRegistry queues, BrokerSettings settings) {
    this.storage = storage;
    this.queues = queues;
    this.origin = new Origin("spillway", "vm://spillway");
    for (String topic : settings.topics()) {
      add(new Subject.TopicUse(++lastId, Address.topic(topic)));
    }
  }

  /** Names the broker, as an embedded one. */
  public synchronized void setName(String name) {
    origin = new Origin(name, "vm://" + name);
  }

  public synchronized void setUrl(String url) {
    origin = new Origin(origin.name(), url);
  }

  Origin origin() {
    return origin;
  }

  /** How advisories name their broker. */
  record Origin(String name, String url) {}

  // Connections, producers and consumers

  public synchronized Listing connected(Client client, String protocol, String address) {
    Subject connection = add(new Subject.Connection(++lastId, client, protocol, address));
    return () -> remove(connection);
  }

  /** Lists a producer, unless the producers that are listed take all the heap that they may. */
  synchronized Optional<Listing> producerOpened(
      Client client, long sessionId, Address destination) {
    if (producerBytes + bytesOf(destination) > MAX_PRODUCER_BYTES) {
      return Optional.empty();
    }
    producerBytes += bytesOf(destination);
    Subject producer = add(new Subject.Producer(++lastId, client, sessionId, destination));
    return Optional.of(() -> remove(producer));
  }

  private static long bytesOf(Address destination) {
    return PRODUCER_BYTES + 2L * destination.name().length();
  }

  @Override
  public synchronized void consumerOpened(
      Attachment attachment, List<Address> sources, Attachments.Request request) {
    List<Subject> subjects = new ArrayList<>(sources.size());
    for (Address source : sources) {
      if (!Advisory.isTopic(source)) {
        subjects.add(
            add(
                new Subject.Consumer(
                    ++lastId, request.client(), request.sessionId(), source, request.spec())));
      }
    }
    consumers.put(attachment, subjects);
  }

  @Override
  public synchronized void consumerClosed(Attachment attachment) {
    List<Subject> subjects = consumers.remove(attachment);
    if (subjects != null) {
      subjects.forEach(this::remove);
    }
  }

  private Subject add(Subject subject) {
    open.put(subject.id(), subject);
    tell(subject, true);
    return subject;
  }

  private synchronized void remove(Subject subject) {
    if (open.remove(subject.id()) != null) {
      producerBytes -= subject instanceof Subject.Producer it ? bytesOf(it.destination()) : 0;
      tell(subject, false);
    }
  }

  private void tell(Subject subject, boolean added) {
    if (!subscribers.isEmpty()) {
      inbox.offer(subject, added);
      wake();
    }
  }

  // Destinations

  @Override
  public void temporaryCreated(Address address, Client owner) {
    synchronized (this) {
      temporaries.put(
          address, add(new Subject.Destination(++lastId, address, owner.connectionId())));
    }
    temporaryLog.created(address);
  }

  @Override
  public void temporaryDeleted(Address address) {
    synchronized (this) {
      Subject temporary = temporaries.remove(address);
      if (temporary != null) {
        remove(temporary);
      }
    }
    temporaryLog.deleted(address);
  }

  /** Opens a feed, which is empty for a client that may send to no other's temporary anyway. */
  public TemporaryFeed watchTemporaries(Client client, Runnable onChange) {
    return temporaryLog.open(
        () -> client.user().rights().allow(Rights.Right.SEND, Rights.TEMPORARY), onChange);
  }

  @Override
  public synchronized void created(MessageQueue queue) {
    tellOf(queue, true);
  }

  @Override
  public synchronized void deleted(MessageQueue queue) {
    Subscriber leaving = subscribers.remove(queue.id());
    if (leaving == null) {
      tellOf(queue, false);
      return;
    }
    failureSubscribers = failureSubscribers - (leaving.wantsFailures() ? 1 : 0);
    if (subscribers.isEmpty()) {
      inbox.restart(List.of()); // The publisher need know nothing now.
    }
    wake();
  }

  private void tellOf(MessageQueue queue, boolean added) {
    Subject subject = subscribers.isEmpty() ? null : subjectOf(queue);
    if (subject != null) {
      tell(subject, added);
    }
  }

  /** Queues have ids of their own, which are negated to keep them apart from other subjects'. */
  private static @Nullable Subject subjectOf(MessageQueue queue) {
    QueueDescription description = queue.description();
    if (description == null || description.kind() == QueueInfo.Kind.TEMPORARY) {
      return null;
    }
    return description.kind() == QueueInfo.Kind.QUEUE
        ? new Subject.Destination(-queue.id(), Address.queue(description.name()), 0)
        : new Subject.TopicUse(-queue.id(), Address.topic(description.name()));
  }

  // Messages

  @Override
  public boolean isWatching() {
    return failureSubscribers > 0;
  }

  @Override
  public void failed(QueueDescription queue, MessageEvent event, EncodedMessage message) {
    Address sentTo = message.destination();
    if (Advisory.isTopic(sentTo)) {
      return;
    }
    Address source =
        switch (queue.kind()) {
          case QUEUE -> Address.queue(queue.name());
          case TEMPORARY -> Address.named(queue.name(), sentTo.isQueue());
          // A subscription may be to a wildcard.
          case SUBSCRIPTION, DURABLE_SUBSCRIPTION -> Address.topic(Destinations.plainName(sentTo));
        };
    var facts = new MessageFacts(message);
    var failure = new Event.Failure(source, event == MessageEvent.EXPIRED, facts.properties());
    synchronized (this) {
      if (!subscribers.isEmpty()) {
        inbox.offer(failure, facts.bytes() + 2L * source.name().length());
        wake();
      }
    }
  }

  // Subscribers

  @Override
  public synchronized void subscribed(AdvisorySubscription subscription) {
    if (closed) {
      return;
    }
    if (publisher == null) {
      publisher = new Publisher(this, storage, queues.totals());
    }
    if (subscribers.isEmpty()) {
      inbox.restart(census());
    }
    var subscriber = new Subscriber(subscription);
    subscribers.put(subscription.queue().id(), subscriber);
    failureSubscribers = failureSubscribers + (subscriber.wantsFailures() ? 1 : 0);
    inbox.add(new Event.Subscribed(subscriber));
    wake();
  }

  /** A queue that is being created or deleted may be in both this and a later event. */
  private List<Subject> census() {
    List<Subject> subjects = new ArrayList<>();
    for (MessageQueue queue : queues.all()) {
      Subject subject = subjectOf(queue);
      if (subject != null) {
        subjects.add(subject);
      }
    }
    subjects.addAll(open.values());
    return subjects;
  }

  /** Returns the events that are waiting. If some were lost, a census at the end makes up. */
  synchronized Inbox.Batch takeEvents() {
    if (inbox.hasLostChanges()) {
      inbox.add(new Event.Census(census()));
    }
    return inbox.take();
  }

  private void wake() {
    if (publisher != null) {
      publisher.wake();
    }
  }

  @Override
  public void close() {
    Publisher running;
    synchronized (this) {
      closed = true;
      subscribers.clear();
      failureSubscribers = 0;
      running = publisher;
      publisher = null;
    }
    if (running != null) {
      running.close();
    }
  }
}
