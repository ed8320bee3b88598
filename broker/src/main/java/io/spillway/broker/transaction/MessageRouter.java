package io.spillway.broker.transaction;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.BrokerTotals;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.store.command.AddMessageCommand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where every send enters: it is checked and routed, then committed alone or in a transaction. */
public final class MessageRouter {

  private final Storage storage;
  private final BrokerSettings settings;
  private final Destinations destinations;
  private final DuplicateIds duplicateIds;
  private final SessionBudgets budgets;
  private final PrepareCredit prepareCredit;
  private final Acknowledger acknowledger;

  public MessageRouter(
      Storage storage,
      BrokerSettings settings,
      Destinations destinations,
      DuplicateIds duplicateIds) {
    this.storage = storage;
    this.settings = settings;
    this.destinations = destinations;
    this.duplicateIds = duplicateIds;
    this.budgets = new SessionBudgets(settings.memoryLimit());
    this.prepareCredit = new PrepareCredit(storage.diskFloor(), settings.diskFloor());
    this.acknowledger = new Acknowledger(storage, new DeadLetters(storage, destinations));
  }

  /** Returns an empty unit of work, whose sends go through this router. */
  public UnitOfWork newUnitOfWork() {
    var pending = new PendingWork(storage, destinations.registry(), settings, budgets);
    return new UnitOfWork(this, pending, duplicateIds, prepareCredit);
  }

  public Acknowledger acknowledger() {
    return acknowledger;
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
      return stamp == null && send.isPlain()
          ? commitSingle(send)
          : commitAlone(stamp == null ? List.of(send) : List.of(send, stamp), waiter);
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

  private Completion commitSingle(RoutedMessage send) {
    awaitEarlierSends();
    Completion completion = new SingleSend(storage, send, budgets.unsynced()).submit();
    budgets.unsynced().add(send.cost());
    return completion;
  }

  private Completion commitAlone(List<RoutedMessage> sends, SendWaiter waiter) {
    if (sends.get(0).journalled().isEmpty()) {
      return CompoundCommit.reserve(storage, sends, List.of(), waiter).submit();
    }
    awaitEarlierSends();
    long cost = sends.get(0).cost();
    Completion completion =
        CompoundCommit.reserve(storage, sends, List.of(), waiter)
            .onDecided(() -> budgets.unsynced().add(-cost))
            .submit();
    budgets.unsynced().add(cost);
    return completion;
  }

  /** An asynchronous sender does not wait for its sync, and so could outrun a slow disk. */
  private void awaitEarlierSends() {
    if (budgets.unsynced().isExceeded()) {
      storage.log().sync();
    }
  }

  /** Counts a failed send, unless it is only to be made again, and returns the exception. */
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
    BrokerTotals totals = destinations.registry().totals();
    totals.count(MessageEvent.REFUSED, elsewhere, "A transaction", reason);
  }

  RoutedMessage route(Address destination, EncodedMessage message, Client sender) {
    if (message.size() > settings.maxMessageSize()) {
      throw Refusals.tooLarge(destination, message, settings.maxMessageSize());
    }
    List<MessageQueue> queues = destinations.route(destination, message, sender);
    if (queues.size() > AddMessageCommand.MAX_TARGETS) {
      throw BrokerErrors.noRoom(
          "One message can go to at most " + AddMessageCommand.MAX_TARGETS + " subscriptions.");
    }
    return RoutedMessage.of(message, queues);
  }

  /** Waits until the disk is above its floor, if this message needs it or may come to. */
  void awaitDisk(RoutedMessage send, boolean transacted, SendWaiter waiter) {
    if (!hasDiskFor(send, transacted)) {
      storage.wakeMaintenance();
      waiter.until(
          SendWaiter.Resource.DISK,
          wait -> hasDiskFor(send, transacted) ? null : storage.diskFloor().describe());
    }
    if (!send.journalled().isEmpty()) {
      storage.log().checkWritable();
    }
  }

  private boolean hasDiskFor(RoutedMessage send, boolean transacted) {
    return storage.diskFloor().admit(send.cost()) || (!transacted && staysInMemory(send));
  }

  private static boolean staysInMemory(RoutedMessage send) {
    return send.journalled().isEmpty()
        && send.unjournalled().stream().noneMatch(queue -> queue.wouldSpill(send.message()));
  }
}
