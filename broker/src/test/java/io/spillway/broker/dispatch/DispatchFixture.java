package io.spillway.broker.dispatch;

import io.spillway.broker.paging.PagingFixture;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.selector.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;

/** One queue's consumers over a real cache and backlog, with no delays, expiry or large commits. */
abstract class DispatchFixture extends PagingFixture implements Dispatcher.Source {
  private static final int MAX_STEPS = 10_000;

  /** The names of the consumers that have been woken, in order. */
  final List<String> woken = new ArrayList<>();

  Consumers consumers;
  private long depth;
  private long lastSessionId;

  @BeforeEach
  void open() {
    openPaging("highWatermark=10&lowWatermark=2");
    consumers = new Consumers(storage, new DeliveryHorizon(backlog));
  }

  record Received(QueueEntry entry, @Nullable MessageGroup group) {
    long key() {
      return entry.key();
    }
  }

  /** Opens a consumer in a session of its own. */
  QueueConsumer consumer(String name, @Nullable String selector, boolean exclusive) {
    var consumer =
        new QueueConsumer(
            ++lastSessionId,
            selector == null ? null : Selector.compile(selector),
            exclusive,
            () -> woken.add(name));
    consumers.add(consumer);
    return consumer;
  }

  QueueConsumer consumer(String name) {
    return consumer(name, null, false);
  }

  /** Enqueues a message, and returns its key. */
  long send(int priority, Map<String, ?> properties) {
    QueueEntry entry = entry(priority, properties);
    depth++;
    announce(entry);
    return entry.key();
  }

  long send(Map<String, ?> properties) {
    return send(4, properties);
  }

  void announce(QueueEntry entry) {
    place(entry);
    lookups.add(entry, false);
    consumers.announce(entry);
    consumers.wakeOne();
  }

  void giveBack(Received message) {
    backlog.clearInFlight(message.key());
    consumers.settled(message.group());
    announce(message.entry());
  }

  /** Returns null if the consumer gets no message. */
  Received receive(QueueConsumer consumer, Want want) {
    for (int step = 0; step < MAX_STEPS; step++) {
      consumers.standDown(consumer);
      var dispatcher =
          new Dispatcher(
              this, cache, backlog, lookups, timers, consumers, consumer, size -> true, NOW);
      QueueEntry entry = dispatcher.next(want);
      if (entry != null) {
        takeOut(entry);
        return new Received(entry, consumers.delivered(consumer, entry, NOW));
      }
      if (!dispatcher.isUnfinished()) {
        return null;
      }
    }
    throw new AssertionError("The search never ends");
  }

  /** Asks for a message, and to be woken if there is none. */
  Received receive(QueueConsumer consumer) {
    return receive(consumer, Want.WAITING);
  }

  @Override
  public long depth() {
    return depth;
  }

  @Override
  public boolean releaseDue(long now) {
    return false;
  }

  @Override
  public boolean mergeBefore(long key) {
    return false;
  }

  @Override
  public boolean expire(QueueEntry entry) {
    throw new AssertionError("No message expires here");
  }
}
