package io.spillway.broker.transaction;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.queue.Receipt;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.store.MessageStore;
import io.spillway.store.command.AddMessageCommand;
import java.util.Collection;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Where every send enters: it is checked and routed, then committed alone or in a transaction. */
public final class MessageRouter {

  final Storage storage;
  final BrokerSettings settings;
  final DuplicateIds duplicateIds;
  final DeadLetters deadLetters;
  final Destinations destinations;
  final SessionBudgets budgets;
  final PrepareCredit prepareCredit;

  /**
   * Held by whoever reads back bodies that a session had let go of, so that one batch at a time is
   * in the heap. This lock comes right after a unit of work's.
   */
  final Object readBack = new Object();

  public MessageRouter(
      Storage storage,
      BrokerSettings settings,
      Destinations destinations,
      DuplicateIds duplicateIds) {
    this.storage = storage;
    this.settings = settings;
    this.destinations = destinations;
    this.budgets = new SessionBudgets(settings.memoryLimit());
    this.prepareCredit = new PrepareCredit(storage.diskFloor(), settings.diskFloor());
    this.duplicateIds = duplicateIds;
    this.deadLetters = new DeadLetters(storage, destinations);
  }

  public Storage storage() {
    return storage;
  }

  public BrokerSettings settings() {
    return settings;
  }

  public Destinations destinations() {
    return destinations;
  }

  /** Sends outside any transaction, with the stamp for the {@link SessionLedger} if it has one. */
  public Completion send(
      Address destination,
      EncodedMessage message,
      Client sender,
      SendWaiter waiter,
      @Nullable RoutedMessage stamp) {
    try {
      return sendAlone(destination, message, sender, waiter, stamp);
    } catch (RuntimeException e) {
      throw refused(destination, e);
    }
  }

  private Completion sendAlone(
      Address destination,
      EncodedMessage message,
      Client sender,
      SendWaiter waiter,
      @Nullable RoutedMessage stamp) {
    RoutedMessage send = route(destination, message, sender);
    awaitDisk(send, false, waiter);
    if (message.duplicateId() == null) {
      return commitAlone(stamp == null ? List.of(send) : List.of(send, stamp), waiter);
    }
    var claims = new DuplicateIds.Claims();
    boolean submitted = false;
    try {
      RoutedMessage marker = duplicateIds.claim(claims, destination, message, waiter);
      Completion completion =
          marker == null
              ? storage.log().barrier() // A duplicate counts as sent once its original is durable.
              : commitAlone(
                  stamp == null ? List.of(send, marker) : List.of(send, marker, stamp), waiter);
      submitted = true;
      return completion;
    } finally {
      duplicateIds.decide(claims, submitted);
    }
  }

  /** An asynchronous sender does not wait for its sync, and so could outrun a slow disk. */
  private Completion commitAlone(List<RoutedMessage> sends, SendWaiter waiter) {
    if (sends.get(0).journalled().isEmpty()) {
      return commit(sends, List.of(), waiter);
    }
    if (budgets.unsynced.isExceeded()) {
      storage.log().sync();
    }
    long cost = sends.get(0).cost();
    Completion completion =
        reserve(sends, List.of(), waiter).onDecided(() -> budgets.unsynced.add(-cost)).submit();
    budgets.unsynced.add(cost);
    return completion;
  }

  /** Counts a send that has failed, and returns its failure. */
  RuntimeException refused(Address destination, RuntimeException cause) {
    if (!(cause instanceof WouldBlock)) {
      destinations.count(MessageEvent.REFUSED, destination, 1, String.valueOf(cause.getMessage()));
    }
    return cause;
  }

  /** Counts the sends of a transaction that could not be committed. */
  void countRefused(TransactionStats stats, RuntimeException cause) {
    String reason = String.valueOf(cause.getMessage());
    long elsewhere = stats.total().sent();
    for (TransactionStats.Count count : stats.byQueue()) {
      MessageQueue queue = destinations.registry().find(count.queueId());
      if (queue != null) {
        queue.counters().count(MessageEvent.REFUSED, count.sent(), reason);
        elsewhere -= count.sent();
      }
    }
    destinations
        .registry()
        .totals()
        .count(MessageEvent.REFUSED, elsewhere, "A transaction", reason);
  }

  /** Starts to remove messages that have been taken. If it cannot, they go back as seen. */
  public Completion consume(List<? extends Receipt> messages) {
    try {
      return new CompoundCommit(storage, List.of(), messages, SpaceReservation.NONE).submit();
    } catch (RuntimeException e) {
      new MessageRelease(this, MessageRelease.Seen.YES, ClientRedelivery.NONE)
          .add(messages)
          .start();
      throw e;
    }
  }

  RoutedMessage route(Address destination, EncodedMessage message, Client sender) {
    if (message.size() > settings.maxMessageSize()) {
      throw Refusals.tooLarge(destination, message, settings.maxMessageSize());
    }
    List<MessageQueue> queues = destinations.route(destination, message, sender);
    if (queues.size() > AddMessageCommand.MAX_TARGETS) {
      throw new BrokerException(
          BrokerException.Reason.NO_ROOM,
          "One message can go to at most " + AddMessageCommand.MAX_TARGETS + " subscriptions.");
    }
    return RoutedMessage.of(message, queues);
  }

  /** Waits until the disk is above its floor, if this message needs it or may come to. */
  void awaitDisk(RoutedMessage send, boolean transacted, SendWaiter waiter) {
    DiskFloor floor = storage.diskFloor();
    BooleanSupplier mayGo = () -> floor.admit(send.cost()) || (!transacted && staysInMemory(send));
    if (!mayGo.getAsBoolean()) {
      storage.openStores().values().forEach(MessageStore::wakeMaintenance);
      waiter.until(
          SendWaiter.Resource.DISK, wait -> mayGo.getAsBoolean() ? null : floor.describe());
    }
    if (!send.journalled().isEmpty()) {
      storage.log().checkWritable();
    }
  }

  private static boolean staysInMemory(RoutedMessage send) {
    return send.journalled().isEmpty()
        && send.others().stream().noneMatch(queue -> queue.wouldSpill(send.message()));
  }

  /** Reserves room and submits one compound commit. If this throws, nothing has been done. */
  Completion commit(
      List<RoutedMessage> sends, Collection<? extends Receipt> receipts, SendWaiter waiter) {
    return reserve(sends, receipts, waiter).submit();
  }

  /** Returns a commit whose room is reserved, and that must be submitted. */
  CompoundCommit reserve(
      List<RoutedMessage> sends, Collection<? extends Receipt> receipts, SendWaiter waiter) {
    SpaceReservation reservation =
        needsRoom(sends)
            ? SpaceReservation.acquire(SpaceDemand.of(sends, receipts), waiter)
            : SpaceReservation.NONE;
    return new CompoundCommit(storage, sends, receipts, reservation);
  }

  private static boolean needsRoom(List<RoutedMessage> sends) {
    for (RoutedMessage send : sends) {
      if (anyHasLimit(send.journalled()) || anyHasLimit(send.others())) {
        return true;
      }
    }
    return false;
  }

  private static boolean anyHasLimit(List<MessageQueue> queues) {
    for (int i = 0; i < queues.size(); i++) {
      if (queues.get(i).quota().hasLimit()) {
        return true;
      }
    }
    return false;
  }
}
