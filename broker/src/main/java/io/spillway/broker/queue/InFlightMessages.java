package io.spillway.broker.queue;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.dispatch.Consumers;
import io.spillway.broker.dispatch.DeliveryHorizon;
import io.spillway.broker.dispatch.GroupOwner;
import io.spillway.broker.dispatch.MessageGroup;
import io.spillway.broker.dispatch.MessageGroups;
import io.spillway.broker.dispatch.QueueConsumer;
import io.spillway.broker.flow.CountAndBytes;
import io.spillway.broker.paging.Backlog;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.paging.StoredEntry;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.QueueSettings;
import io.spillway.link.Completion;
import io.spillway.message.BodyPointer;
import io.spillway.store.command.Command;
import io.spillway.store.command.ReturnMessageCommand;
import io.spillway.store.index.IndexEntry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The messages that have been delivered from one queue and not yet settled, and each way of
 * settling them. Guarded by the queue's monitor, which the public methods take.
 */
public final class InFlightMessages {
  private final MessageQueue queue;
  private final Storage storage;
  private final QueueContents contents;
  private final Backlog backlog;
  private final DeliveryHorizon horizon;
  private final Consumers consumers;
  private @Nullable DeliveredBodies bodies; // Null while there are none, as in most queues.

  // These include the messages that large transactions hold on disk.
  private long count;
  private long bytes;

  /** How many of them no store has. */
  private long onlyInMemory;

  InFlightMessages(
      MessageQueue queue,
      Storage storage,
      QueueContents contents,
      Backlog backlog,
      DeliveryHorizon horizon,
      Consumers consumers) {
    this.queue = queue;
    this.storage = storage;
    this.contents = contents;
    this.backlog = backlog;
    this.horizon = horizon;
    this.consumers = consumers;
  }

  long count() {
    return count;
  }

  long onlyInMemory() {
    return onlyInMemory;
  }

  /** Reads a message for an operator, and changes nothing. Returns null if it has gone. */
  public @Nullable QueueEntry peek(Receipt message) {
    if (message instanceof InFlightMessage whole) {
      return whole.entry();
    }
    synchronized (queue) {
      StoredEntry stored = queue.isOpen() ? backlog.find(message.key()) : null;
      return stored == null ? null : backlog.load(stored);
    }
  }

  long bytes() {
    return bytes;
  }

  /** Tells whether a waiting message may go to a consumer. If not, the consumer looks again. */
  boolean mayDeliver(QueueEntry entry) {
    LastValues lastValues = queue.lastValues();
    boolean confirmed = lastValues == null || lastValues.confirm(entry);
    if (!confirmed) {
      consumers.announce(entry.key(), entry.key() + 1);
    }
    return confirmed;
  }

  /** Returns the commit that must be durable before a message is handed over. */
  Completion commitBefore(QueueEntry entry, long now) {
    LastValues lastValues = queue.lastValues();
    return lastValues == null || entry.tier() == StorageTier.JOURNAL
        ? horizon.extendTo(entry, now)
        : lastValues.lastRemoval();
  }

  /** Waits for that commit, with the queue's monitor free. If it fails, the message goes back. */
  InFlightMessage afterSync(InFlightMessage message, Completion commit) {
    try {
      if (!commit.isDone()) {
        storage.log().sync();
      }
      storage.log().awaitLease();
      return message;
    } catch (RuntimeException e) {
      giveBack(List.of(message), false);
      throw e;
    }
  }

  /** Moves a waiting message into flight for a consumer. */
  InFlightMessage deliver(QueueConsumer consumer, QueueEntry entry, long now) {
    takeOut(entry);
    BodyPointer body = entry.message().bodyPointer();
    if (body != null) {
      bodies = bodies != null ? bodies : new DeliveredBodies();
      bodies.hold(entry.key(), body, storage.bodies());
    }
    MessageGroup group = consumers.delivered(consumer, entry, now);
    return new InFlightMessage(queue, entry, horizon.deliveryCount(entry), group, now);
  }

  /** Moves a waiting or delayed message into flight for the broker, which is to move it. */
  InFlightMessage claim(QueueEntry entry, long now) {
    takeOut(entry);
    return new InFlightMessage(queue, entry, 0, null, now);
  }

  private void takeOut(QueueEntry entry) {
    contents.takeOut(entry);
    add(1, entry.message().fullSize());
    onlyInMemory += entry.tier() == StorageTier.MEMORY ? 1 : 0;
  }

  void add(long messages, long size) {
    count += messages;
    bytes += size;
    if (count == 0) {
      contents.shrinkIfIdle();
    }
  }

  void releaseMemory(long cost) {
    storage.memory().release(cost);
  }

  private void settle(Receipt message) {
    forget(message);
    add(-1, -message.size());
  }

  private void forget(Receipt message) {
    releaseMemory(message.cost());
    if (bodies != null && !bodies.release(message.key())) {
      bodies = null;
    }
    if (message.tier() != StorageTier.MEMORY) {
      backlog.clearInFlight(message.key());
    } else {
      onlyInMemory--;
    }
    consumers.settled(message.group());
    LastValues lastValues = queue.lastValues();
    if (lastValues != null) {
      lastValues.settled(message);
    }
  }

  // Acknowledging

  /** Notes that an acknowledged message has been removed from its store, if it was in one. */
  public void removed(Receipt message) {
    synchronized (queue) {
      settle(message);
      countRemoved(1, message.size());
    }
  }

  /** As {@link #removed(Receipt)}, for several messages of this queue. */
  public void removed(List<? extends Receipt> messages) {
    synchronized (queue) {
      long size = 0;
      for (Receipt message : messages) {
        settle(message);
        size += message.size();
      }
      countRemoved(messages.size(), size);
    }
  }

  private void countRemoved(long messages, long size) {
    if (queue.isLive()) {
      contents.countRemoved(messages, size);
      queue.maintenance().schedule();
    }
  }

  // Giving back

  /** Has other consumers come before a session's, which has let the {@code ackTimeout} run out. */
  public void stall(long sessionId) {
    synchronized (queue) {
      consumers.stall(sessionId, storage.now() + queue.settings().ackTimeout().toMillis());
    }
  }

  /**
   * Drops a message that a newer value has replaced while it was in flight, and tells if it has.
   */
  public boolean dropIfSuperseded(Receipt message) {
    LastValues lastValues = queue.lastValues();
    if (lastValues == null) {
      return false;
    }
    synchronized (queue) {
      boolean superseded = queue.isLive() && lastValues.isSuperseded(message);
      if (superseded) {
        removed(message);
      }
      return superseded;
    }
  }

  private <T extends Receipt> List<T> dropSuperseded(List<T> messages) {
    return queue.lastValues() == null
        ? messages
        : messages.stream().filter(message -> !dropIfSuperseded(message)).toList();
  }

  /** Has messages flagged as redelivered from now on, without using up a delivery attempt. */
  public void markMaybeDelivered(List<? extends Receipt> messages) {
    synchronized (queue) {
      messages.forEach(message -> horizon.markMaybeDelivered(message.key()));
    }
  }

  /** Puts messages back in their places, with one more attempt used up if they were seen. */
  public void giveBack(List<InFlightMessage> messages, boolean seen) {
    giveBack(messages, seen, queue.settings());
  }

  /** As {@link #giveBack(List, boolean)}, with the redelivery delays of a client's own policy. */
  public void giveBack(List<InFlightMessage> given, boolean seen, QueueSettings policy) {
    synchronized (queue) {
      List<InFlightMessage> messages = dropSuperseded(given);
      if (!queue.isLive()) {
        messages.forEach(this::settle);
        return;
      }
      long now = storage.now();
      Set<StorageTier> unrecorded = EnumSet.noneOf(StorageTier.class);
      for (StorageTier tier : seen ? backlog.tiers() : List.<StorageTier>of()) {
        if (!recordAttempts(tier, messages, policy, now)) {
          unrecorded.add(tier);
        }
      }
      // The last goes first, since the front of a bucket is cheap to add to.
      for (int i = messages.size() - 1; i >= 0; i--) {
        QueueEntry entry = messages.get(i).entry();
        int deliveries = entry.deliveries() + (seen ? 1 : 0);
        settle(messages.get(i));
        contents.place(
            new QueueEntry(entry.key(), entry.message(), deliveries, entry.tier()),
            seen && !unrecorded.contains(entry.tier()) ? notBefore(policy, deliveries, now) : 0);
      }
      contents.trimAndWake();
      countGivenBack(messages, seen);
    }
  }

  /** Tells whether the store took the new counts. If not, the messages go back with no delay. */
  private boolean recordAttempts(
      StorageTier tier, List<InFlightMessage> messages, QueueSettings policy, long now) {
    List<Command> returns = new ArrayList<>();
    for (InFlightMessage message : messages) {
      if (message.tier() == tier) {
        int deliveries = message.entry().deliveries() + 1;
        returns.add(
            new ReturnMessageCommand(
                queue.id(), message.key(), deliveries, notBefore(policy, deliveries, now)));
      }
    }
    try {
      commitReturns(tier, returns);
      return true;
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(InFlightMessages.class)
          .warn("{} could not save a delivery count. {}", queue, e.getMessage());
      return false;
    }
  }

  private static long notBefore(QueueSettings policy, int deliveries, long now) {
    if (policy.redeliveryDelay().isZero()) {
      return 0;
    }
    double millis =
        policy.redeliveryDelay().toMillis()
            * Math.pow(policy.redeliveryMultiplier(), deliveries - 1);
    return now + (long) Math.min(millis, (double) policy.maxRedeliveryDelay().toMillis());
  }

  /**
   * Puts a message back with a new delay, and with no delivery attempt used up. If this throws, it
   * is still in flight.
   */
  public void postpone(InFlightMessage message, long notBefore) {
    synchronized (queue) {
      if (message.tier() != StorageTier.MEMORY) {
        int deliveries = message.entry().deliveries();
        commitReturns(
            message.tier(),
            List.of(new ReturnMessageCommand(queue.id(), message.key(), deliveries, notBefore)));
      }
      unclaim(message, notBefore);
    }
  }

  /** Puts a {@linkplain #claim claimed} message back as it was, with what is left of its delay. */
  void unclaim(InFlightMessage message, long notBefore) {
    if (dropIfSuperseded(message)) {
      return;
    }
    if (notBefore > storage.now() && queue.isLive()) {
      settle(message);
      contents.place(message.entry(), notBefore);
      queue.maintenance().schedule();
    } else {
      giveBack(List.of(message), false);
    }
  }

  /**
   * As {@link #giveBack(List, boolean)}, with no delay and without reading the messages. If it
   * throws they are all still in flight, and it may be called again.
   */
  public void giveBackPointers(List<MessagePointer> given, boolean seen) {
    synchronized (queue) {
      if (queue.isLive()) {
        StorageTier.STORES.forEach(tier -> recordReturns(tier, given, seen));
      }
      List<MessagePointer> messages = dropSuperseded(given);
      if (queue.isLive()) {
        // Consumers look only once the monitor is free, and so after the messages are settled.
        messages.forEach(message -> contents.placeStored(message.key(), message.expiration()));
        countGivenBack(messages, seen);
      }
      messages.forEach(this::settle);
    }
  }

  private void recordReturns(StorageTier tier, List<MessagePointer> messages, boolean seen) {
    List<Command> returns = new ArrayList<>();
    for (MessagePointer message : messages) {
      if (message.tier() == tier && (seen || message.heldInIndex())) {
        int deliveries = message.deliveries() + (seen ? 1 : 0);
        returns.add(new ReturnMessageCommand(queue.id(), message.key(), deliveries, 0));
      }
    }
    commitReturns(tier, returns);
  }

  private void commitReturns(StorageTier tier, List<Command> returns) {
    if (!returns.isEmpty()) {
      storage.log(tier, queue.manager()).commitReturns(returns);
    }
  }

  private void countGivenBack(List<? extends Receipt> messages, boolean seen) {
    String reason = "It was not acknowledged, and will be delivered again.";
    queue.counters().count(MessageEvent.REDELIVERED, seen ? messages.size() : 0, reason);
    queue.maintenance().schedule();
  }

  /** Reads the messages, which take the pointers' places. If it throws, nothing has changed. */
  public List<InFlightMessage> load(List<MessagePointer> messages) {
    synchronized (queue) {
      List<InFlightMessage> loaded = new ArrayList<>(messages.size());
      long extraBytes = 0;
      for (MessagePointer message : messages) {
        QueueEntry entry = backlog.load(requireNonNull(backlog.find(message.key()), "It has gone"));
        int deliveryCount = horizon.deliveryCount(entry);
        loaded.add(
            new InFlightMessage(
                queue, entry, deliveryCount, message.group(), message.deliveredAtMillis()));
        extraBytes += entry.cost() - message.cost();
      }
      storage.memory().charge(extraBytes);
      return loaded;
    }
  }

  // Held on disk by a large or prepared transaction

  /**
   * Notes that a store now knows which transaction holds a message, so that memory need not.
   *
   * @param owners that transaction's holds on groups, which last until {@link #releaseGroups}
   */
  public void heldOnDisk(Receipt message, Set<GroupOwner> owners) {
    synchronized (queue) {
      MessageGroup group = message.group();
      if (group != null) {
        consumers.holds().holdOnDisk(group, owners);
      }
      LastValues lastValues = queue.lastValues();
      if (lastValues != null) {
        lastValues.heldOnDisk(message);
      }
      forget(message);
    }
  }

  /** Notes that messages which a transaction held on disk have been replaced by newer values. */
  public void supersededOnDisk(CountAndBytes amount) {
    synchronized (queue) {
      add(-amount.count(), -amount.bytes());
      countRemoved(amount.count(), amount.bytes());
    }
  }

  /** Undoes {@link #heldOnDisk}, and returns pointers to the messages. */
  public List<MessagePointer> takeBackFromDisk(StorageTier tier, List<IndexEntry> held) {
    synchronized (queue) {
      long now = storage.now();
      held.forEach(entry -> backlog.markInFlight(entry.key()));
      storage.memory().charge((long) MessagePointer.COST * held.size());
      return held.stream().map(entry -> MessagePointer.toHeld(queue, tier, entry, now)).toList();
    }
  }

  /** Counts the messages that a prepared branch has held since before a restart. */
  public void restore(CountAndBytes held) {
    synchronized (queue) {
      add(held.count(), held.bytes());
    }
  }

  /**
   * Keeps later messages from overtaking one that a prepared branch has held since before a
   * restart.
   *
   * @param owners as for {@link #heldOnDisk}
   */
  public void restoreHold(StorageTier tier, IndexEntry held, Set<GroupOwner> owners) {
    synchronized (queue) {
      long group = groupOf(new StoredEntry(held, tier));
      boolean exclusive = queue.settings().exclusive();
      if (exclusive || group != MessageGroup.NO_ID) {
        consumers.holds().restore(group, exclusive, owners);
      }
    }
  }

  private long groupOf(StoredEntry entry) {
    try {
      return MessageGroups.idOf(backlog.load(entry).message());
    } catch (RuntimeException e) {
      return MessageGroup.NO_ID; // This must not stop a start. The next consumer gets the error.
    }
  }

  /** Ends the holds on groups of a transaction that no longer has any message on disk here. */
  public void releaseGroups(Set<GroupOwner> owners) {
    synchronized (queue) {
      owners.forEach(owner -> consumers.holds().endTransaction(owner));
      owners.clear();
      contents.shrinkIfIdle();
    }
  }
}
