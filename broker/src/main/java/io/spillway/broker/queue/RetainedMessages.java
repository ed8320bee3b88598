package io.spillway.broker.queue;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.statistics.QueueStatistics;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.Retention;
import io.spillway.message.Address;
import io.spillway.message.BodyPointer;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import io.spillway.store.body.BodyStore;
import io.spillway.store.command.Command;
import io.spillway.store.index.MessageKey;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The latest messages of one topic, kept for subscribers that come later. They lie in a queue that
 * has no consumer, and whose oldest messages are dropped after the newer ones have arrived. Safe
 * for several threads.
 */
public final class RetainedMessages {
  private final MessageQueue queue;
  private final Address topic;
  private final Retention limits;
  private final Storage storage;
  private final Subscribers subscribers;

  /** Held while copying too, since a message that was dropped meanwhile would leave a gap. */
  private final Lock trimming = new ReentrantLock();

  /** No message is too old before this time. Guarded by {@link #trimming}. */
  private long freshUntilMillis;

  /** The subscriptions of the topics that retain. */
  public interface Subscribers {
    /** Returns the lock under which no subscription that gets retained messages can begin. */
    Lock gate();

    /** Returns those that would get a message if it were sent now. */
    List<MessageQueue> wanting(Address topic, EncodedMessage message);

    /** Tells whether any has begun since a number was taken from the storage. */
    boolean anySince(Address topic, long number);
  }

  public RetainedMessages(
      MessageQueue queue,
      Address topic,
      Retention limits,
      Storage storage,
      Subscribers subscribers) {
    this.queue = queue;
    this.topic = topic;
    this.limits = limits;
    this.storage = storage;
    this.subscribers = subscribers;
  }

  public MessageQueue queue() {
    return queue;
  }

  public Address topic() {
    return topic;
  }

  public Retention limits() {
    return limits;
  }

  public Subscribers subscribers() {
    return subscribers;
  }

  /** Takes up to so many steps towards its limits, unless it is being copied. */
  public void trim(long maxSteps) {
    if (trimming.tryLock()) {
      try {
        long step = 0;
        while (step < maxSteps && trimOne()) {
          step++;
        }
      } finally {
        trimming.unlock();
      }
    }
  }

  /** Tells whether there may be more to do. */
  private boolean trimOne() {
    synchronized (queue) {
      long now = storage.now();
      if (!queue.isLive()
          || (!isOverLimit(now) && (limits.time().isZero() || now < freshUntilMillis))) {
        return false;
      }
      return queue
          .scan(null, 0, MessageKey.NONE)
          .discardOldestIf(
              oldest -> {
                boolean dropped = isOverLimit(now) || isTooOld(oldest, now);
                freshUntilMillis = dropped ? 0 : endOf(oldest);
                return dropped;
              });
    }
  }

  /** A delayed message counts once it is due, or it would push out the one that is current. */
  private boolean isOverLimit(long now) {
    QueueStatistics held = queue.statistics();
    return (limits.bytes() > 0 && held.bytes() > limits.bytes())
        || (limits.messages() > 0
            && held.depth() > limits.messages()
            && held.depth() - queue.maintenance().countDelayed(now) > limits.messages());
  }

  private boolean isTooOld(EncodedMessage message, long now) {
    return !limits.time().isZero() && endOf(message) <= now;
  }

  private long endOf(EncodedMessage message) {
    long millis = limits.time().toMillis();
    return Math.min(message.deliveryTime(), Long.MAX_VALUE - millis) + millis;
  }

  /**
   * Copies to a new subscription the messages that were committed before a sequence. They keep
   * their keys, and so come before those that it has been sent since. Its consumer must not ask for
   * any until this has returned and the log has been synced.
   */
  public void copyTo(MessageQueue subscription, @Nullable Selector selector, long endSequence) {
    trimming.lock();
    try {
      // Enough for what it holds now, so that publishers cannot keep this from ending.
      trim(2 * queue.statistics().depth() + MessageKey.BUCKETS);
      for (QueueScan scan = queue.scan(selector, 0, MessageKey.NONE); !scan.isAtEnd(); ) {
        long now = storage.now();
        List<QueueEntry> copies = new ArrayList<>();
        for (QueueScan.Found found : scan.look(Long.MAX_VALUE)) {
          QueueEntry entry = found.entry();
          if (MessageKey.sequence(entry.key()) < endSequence && !isTooOld(entry.message(), now)) {
            StorageTier tier = tierOf(entry.message(), subscription);
            copies.add(new QueueEntry(entry.key(), entry.message(), 0, tier));
          }
        }
        addWithBodies(copies, subscription);
      }
    } finally {
      trimming.unlock();
    }
  }

  private static StorageTier tierOf(EncodedMessage message, MessageQueue subscription) {
    if (subscription.isDurable() && message.persistent()) {
      return StorageTier.JOURNAL;
    }
    return message.hasBodyPointer() ? StorageTier.SPILL : StorageTier.MEMORY;
  }

  /** Leaves out a message that has just expired or been purged, and whose body has gone with it. */
  private void addWithBodies(List<QueueEntry> copies, MessageQueue subscription) {
    List<BodyStore.Hold> holds = new ArrayList<>();
    try {
      List<QueueEntry> whole = new ArrayList<>();
      for (QueueEntry copy : copies) {
        BodyPointer body = copy.message().bodyPointer();
        BodyStore.Hold hold = body == null ? BodyStore.Hold.NONE : storage.bodies().tryToHold(body);
        if (hold != null) {
          holds.add(hold);
          whole.add(copy);
        }
      }
      add(whole, subscription);
    } finally {
      holds.forEach(BodyStore.Hold::close);
    }
  }

  private static List<Command> addsFor(
      StorageTier tier, List<QueueEntry> copies, MessageQueue subscription) {
    return copies.stream()
        .filter(copy -> copy.tier() == tier)
        .<Command>map(
            copy -> copy.toAdd(subscription.id(), MessageQueue.notBefore(copy.message()), 0))
        .toList();
  }

  private void add(List<QueueEntry> copies, MessageQueue subscription) {
    List<Command> adds = addsFor(StorageTier.JOURNAL, copies, subscription);
    List<Command> spilled = addsFor(StorageTier.SPILL, copies, subscription);
    long bytes = copies.stream().mapToLong(QueueEntry::cost).sum();
    boolean staysInMemory =
        adds.isEmpty() && copies.stream().noneMatch(it -> subscription.wouldSpill(it.message()));
    DiskFloor floor = adds.isEmpty() ? subscription.manager().floor() : storage.diskFloor();
    if (!staysInMemory && !floor.admit(bytes)) {
      throw BrokerErrors.noRoom(
          "%s cannot be given the retained messages. %s."
              .formatted(subscription, floor.describe()));
    }
    // In one step, or reading ahead could find them on disk before they are placed.
    synchronized (subscription) {
      if (!adds.isEmpty()) {
        storage.log().commit(adds);
      }
      if (!spilled.isEmpty()) {
        subscription.defineIn(StorageTier.SPILL);
        storage.log(StorageTier.SPILL, subscription.manager()).commit(spilled);
      }
      subscription.enqueue(copies);
      subscription.maintenance().trimCache();
    }
  }
}
