package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNull;

import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.SendRoutes;
import io.spillway.broker.destination.User;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.paging.QueueEntry;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.statistics.BrokerTotals;
import io.spillway.broker.statistics.MessageEvent;
import io.spillway.broker.storage.DiskFloor;
import io.spillway.broker.storage.Storage;
import io.spillway.broker.storage.StorageTier;
import io.spillway.config.BrokerSettings;
import io.spillway.link.Completion;
import io.spillway.link.Refusals;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.Schedule;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.index.MessageKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where every send enters: it is checked and routed, then committed alone or in a transaction. */
public final class MessageRouter {

  private final Storage storage;
  private final BrokerSettings settings;
  private final Destinations destinations;
  private final SendRoutes routes;
  private final DuplicateIds duplicateIds;
  private final SessionBudgets budgets;
  private final PrepareCredit prepareCredit;
  private final Acknowledger acknowledger;

  /** The sender of a job's copies. The job's own sender had its rights checked at the send. */
  private final Client broker;

  private final SendWaiter noWait = new SendWaiter(Duration.ZERO);
  private @Nullable JobIntake jobs;

  /** Takes the messages that have a schedule, which are stored and not routed. */
  public interface JobIntake {
    /** Checks a job and its sender's rights, and returns what is to be stored for it. */
    RoutedMessage accept(Address destination, EncodedMessage message, Client sender);
  }

  public MessageRouter(
      Storage storage,
      BrokerSettings settings,
      Destinations destinations,
      SendRoutes routes,
      DuplicateIds duplicateIds) {
    this.storage = storage;
    this.settings = settings;
    this.destinations = destinations;
    this.routes = routes;
    this.duplicateIds = duplicateIds;
    this.budgets = new SessionBudgets(settings.memoryLimit());
    this.prepareCredit = new PrepareCredit(storage.diskFloor(), settings.diskFloor());
    this.acknowledger = new Acknowledger(storage, new DeadLetters(storage, destinations));
    this.broker = new Client(-1, null, User.trusted(null, settings.virtualTopics()));
  }

  /** Sets who takes jobs. It is called once, while the broker starts. */
  public void onJob(JobIntake intake) {
    jobs = intake;
  }

  /** Returns an empty unit of work, whose sends go through this router. */
  public UnitOfWork newUnitOfWork() {
    var pending = new PendingWork(storage, destinations, settings, budgets);
    return new UnitOfWork(this, pending, duplicateIds, prepareCredit);
  }

  public Acknowledger acknowledger() {
    return acknowledger;
  }

  SessionBudgets budgets() {
    return budgets;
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

  public SendRoutes routes() {
    return routes;
  }

  /** Sends outside any transaction, with its record for the {@link SessionLedger} if it has one. */
  public Completion send(
      Address destination,
      EncodedMessage message,
      Client sender,
      SendWaiter waiter,
      @Nullable RoutedMessage ledgerRecord) {
    try {
      Completion sent = ledgerRecord == null ? tryShortPath(destination, message, sender) : null;
      if (sent != null) {
        return sent;
      }
      try (var scope = new SendScope(waiter)) {
        return sendAlone(route(destination, message, sender, scope), waiter, ledgerRecord);
      }
    } catch (RuntimeException e) {
      throw refused(destination, e);
    }
  }

  /** Sends a message that one queue takes as it is and with no wait; else returns null. */
  private @Nullable Completion tryShortPath(
      Address destination, EncodedMessage message, Client sender) {
    if (message.size() > settings.maxInlineSize()
        || message.delayed()
        || message.duplicateId() != null
        || settings.populateUserId()) {
      return null;
    }
    MessageQueue queue = routes.unforwardedQueueFor(destination, sender);
    if (queue == null
        || !queue.isDurable()
        || queue.quota().hasLimit()
        || !storage.diskFloor().admit(RoutedMessage.costOf(message, 1))
        || !queue.leases().begin()) {
      return null;
    }
    try {
      if (!message.persistent()) {
        return tryToCache(queue, message) ? Completion.DONE : null;
      }
      awaitEarlierSends();
      return new SingleSend(storage, queue, message, budgets.unsynced()).submit();
    } finally {
      queue.leases().end();
    }
  }

  /** A non-persistent message that fits in its queue's memory needs no commit. */
  private boolean tryToCache(MessageQueue queue, EncodedMessage message) {
    storage.retries().checkNoDeliveryWaits(queue.manager());
    long key = MessageKey.of(message.priority(), storage.allocateSequences(1));
    return queue.tryToCache(new QueueEntry(key, message, 0, StorageTier.MEMORY));
  }

  private Completion sendAlone(
      List<SendPart> parts, SendWaiter waiter, @Nullable RoutedMessage ledgerRecord) {
    for (SendPart part : parts) {
      awaitDisk(part.send(), false, waiter);
    }
    if (parts.get(0).send().message().duplicateId() == null) {
      return commitAlone(parts, List.of(), ledgerRecord, waiter);
    }
    var claims = new DuplicateIds.Claims();
    boolean submitted = false;
    try {
      DuplicateIds.Admitted admitted = duplicateIds.claim(claims, parts, waiter);
      Completion completion =
          admitted.parts().isEmpty()
              ? storage.log().barrier() // A duplicate counts as sent once its original is durable.
              : commitAlone(admitted.parts(), admitted.markers(), ledgerRecord, waiter);
      submitted = true;
      return completion;
    } finally {
      duplicateIds.decide(claims, submitted);
    }
  }

  /**
   * Starts one commit that removes a job, sends its copy and stores its next states. If it throws,
   * nothing has been done.
   *
   * @param forQuota the wait at a full queue. It never waits for anything else.
   */
  public void fire(
      InFlightMessage job,
      @Nullable EncodedMessage copy,
      List<EncodedMessage> next,
      SendWaiter forQuota) {
    try (var scope = new SendScope(noWait)) {
      List<RoutedMessage> sends = new ArrayList<>();
      if (copy != null) {
        partsOf(copy.destination(), copy, broker, scope).forEach(part -> sends.add(part.send()));
      }
      next.forEach(state -> sends.add(RoutedMessage.of(state, List.of(job.queue()))));
      sends.forEach(send -> awaitDisk(send, false, noWait));
      CompoundCommit.reserve(storage, sends, List.of(job), forQuota).submit();
    }
  }

  private Completion commitAlone(
      List<SendPart> parts,
      List<RoutedMessage> markers,
      @Nullable RoutedMessage ledgerRecord,
      SendWaiter waiter) {
    List<RoutedMessage> sends = new ArrayList<>(parts.size() + 1);
    for (SendPart part : parts) {
      sends.add(part.send());
    }
    long cost = journalledCostOf(sends);
    sends.addAll(markers);
    if (ledgerRecord != null) {
      sends.add(ledgerRecord);
    }
    if (cost == 0) {
      return CompoundCommit.reserve(storage, sends, List.of(), waiter).submit();
    }
    awaitEarlierSends();
    Completion completion =
        CompoundCommit.reserve(storage, sends, List.of(), waiter)
            .onDecided(() -> budgets.unsynced().add(-cost))
            .submit();
    budgets.unsynced().add(cost);
    return completion;
  }

  private static long journalledCostOf(List<RoutedMessage> sends) {
    long cost = 0;
    for (RoutedMessage send : sends) {
      cost += send.journalled().isEmpty() ? 0 : send.cost();
    }
    return cost;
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

  /** Returns a send's parts, of which there is at least one. */
  List<SendPart> route(
      Address destination, EncodedMessage message, Client sender, SendScope scope) {
    if (message.size() > settings.maxInlineSize()) {
      throw message.size() > settings.maxMessageSize()
          ? Refusals.tooLarge(destination, message, settings.maxMessageSize())
          : Refusals.tooLargeForHeap(destination, message.size(), settings.maxInlineSize());
    }
    if (Schedule.isJob(message)) {
      RoutedMessage job = requireNonNull(jobs).accept(destination, message, sender);
      Address checked = job.message().destination();
      return List.of(new SendPart(checked, checked, job));
    }
    return partsOf(destination, routes.asSentBy(sender.user(), message), sender, scope);
  }

  private List<SendPart> partsOf(
      Address destination, EncodedMessage message, Client sender, SendScope scope) {
    List<SendRoutes.Route> found = routes.route(destination, message, sender, scope);
    return found.size() == 1
        ? List.of(partOf(found.get(0)))
        : found.stream().map(this::partOf).toList();
  }

  private SendPart partOf(SendRoutes.Route route) {
    List<MessageQueue> queues = route.queues();
    if (queues.isEmpty() && route.destination().isQueue()) {
      String reason = "No forwarding rule took it, and its queue keeps none (mode=forwardOnly).";
      destinations.count(MessageEvent.DROPPED, route.destination(), 1, reason);
    }
    if (queues.size() > AddMessageCommand.MAX_TARGETS) {
      throw BrokerErrors.noRoom(
          "One message can go to at most " + AddMessageCommand.MAX_TARGETS + " subscriptions.");
    }
    return new SendPart(
        route.sentTo(), route.destination(), RoutedMessage.of(route.message(), queues));
  }

  /** Waits until the disk is above its floor, if this message needs it or may come to. */
  void awaitDisk(RoutedMessage send, boolean transacted, SendWaiter waiter) {
    if (lackOfDisk(send, transacted) != null) {
      storage.wakeMaintenance();
      waiter.until(SendWaiter.Resource.DISK, wait -> lackOfDisk(send, transacted));
    }
    if (!send.journalled().isEmpty()) {
      storage.log().checkWritable();
    }
  }

  /** Says which disk has no room; null if all have. Every store's index is on the journal's. */
  private @Nullable String lackOfDisk(RoutedMessage send, boolean transacted) {
    if (!storage.diskFloor().admit(send.cost()) && (transacted || !staysInMemory(send))) {
      return storage.diskFloor().describe();
    }
    DiskFloor full =
        send.firstFullManager(
            queue ->
                (!transacted && !queue.wouldSpill(send.message()))
                    || queue.manager().admitSpill(send.cost()));
    return full == null ? null : full.describe();
  }

  private static boolean staysInMemory(RoutedMessage send) {
    return send.journalled().isEmpty()
        && send.unjournalled().stream().noneMatch(queue -> queue.wouldSpill(send.message()));
  }
}
