package io.spillway.broker.advisory;

import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.BrokerTotals;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.transaction.BrokerSends;
import io.spillway.message.EncodedMessage;
import io.spillway.platform.Scheduler;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The thread that turns events into advisories, and puts them in their subscribers' queues. */
final class Publisher implements AutoCloseable {
  private final Advisories advisories;
  private final Storage storage;
  private final BrokerTotals totals;
  private final AdvisoryMessages messages;
  private final List<Subscriber> subscribers = new ArrayList<>();
  private final Scheduler.Worker worker;
  private KnownSubjects known = new KnownSubjects(this::publish);
  private volatile boolean closed;

  Publisher(Advisories advisories, Storage storage, BrokerTotals totals) {
    this.advisories = advisories;
    this.storage = storage;
    this.totals = totals;
    this.messages = new AdvisoryMessages(storage, advisories::origin);
    this.worker = storage.scheduler().start("spillway-advisory", this::step);
  }

  void wake() {
    worker.wake();
  }

  private long step() {
    Inbox.Batch batch = advisories.takeEvents();
    totals.count(
        MessageEvent.DROPPED,
        batch.lost(),
        "The advisory topics",
        "Events came faster than advisories could be made of them.");
    subscribers.removeIf(subscriber -> subscriber.queue().isDeleted());
    batch.events().forEach(this::handle);
    return Scheduler.UNTIL_WOKEN;
  }

  private void handle(Event event) {
    if (event instanceof Event.Change change) {
      known.apply(change.subject(), change.added());
    } else if (event instanceof Event.Failure failure) {
      subscribers.forEach(subscriber -> deliver(messages.of(failure, subscriber), subscriber));
    } else if (event instanceof Event.Census census) {
      known = subscribers.isEmpty() ? new KnownSubjects(this::publish) : known;
      known.replaceWith(census.subjects());
    } else if (event instanceof Event.Subscribed subscribed && isLive(subscribed.subscriber())) {
      replayTo(subscribed.subscriber());
      subscribers.add(subscribed.subscriber());
    }
  }

  private void replayTo(Subscriber subscriber) {
    for (Subject subject : known.all()) {
      if (isLive(subscriber)) {
        deliver(messages.of(subject, true, known, subscriber), subscriber);
      }
    }
  }

  private void publish(Subject subject, boolean added) {
    for (Subscriber subscriber : subscribers) {
      deliver(messages.of(subject, added, known, subscriber), subscriber);
    }
  }

  private boolean isLive(Subscriber subscriber) {
    return !closed && !subscriber.queue().isDeleted();
  }

  private void deliver(@Nullable EncodedMessage advisory, Subscriber subscriber) {
    if (advisory == null || !isLive(subscriber)) {
      return;
    }
    MessageQueue queue = subscriber.queue();
    try {
      if (subscriber.selects(advisory)) {
        BrokerSends.send(storage, advisory, queue);
      }
    } catch (RuntimeException e) {
      queue.counters().count(MessageEvent.DROPPED, 1, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void close() {
    closed = true;
    worker.close();
  }
}
