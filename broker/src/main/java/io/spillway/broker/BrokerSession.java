package io.spillway.broker;

import io.spillway.broker.admin.Clients;
import io.spillway.broker.advisory.SessionProducers;
import io.spillway.broker.body.LargeSends;
import io.spillway.broker.destination.Attachment;
import io.spillway.broker.destination.Attachments;
import io.spillway.broker.destination.Client;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.dispatch.Browser;
import io.spillway.broker.dispatch.PrefetchGauge;
import io.spillway.broker.queue.AckTimer;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.transaction.Assignments;
import io.spillway.broker.transaction.MessageRouter;
import io.spillway.broker.transaction.RoutedMessage;
import io.spillway.broker.transaction.SendWaiter;
import io.spillway.broker.transaction.SessionLedger;
import io.spillway.broker.transaction.UnitOfWork;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.config.AckSync;
import io.spillway.config.ClientRedelivery;
import io.spillway.link.AssignedConsumer;
import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostSession;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
import io.spillway.link.XaErrors;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.selector.Selector;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The broker's side of one session. Its monitor guards only its set of consumers. */
final class BrokerSession implements HostSession {
  /** How many steps of a scan a network call makes before it yields its thread. */
  static final long STEPS_PER_TURN = 8;

  private final Broker broker;
  private final BrokerConnection connection;
  private final MessageRouter router;
  private final Destinations destinations;
  private final PrefetchRegistry prefetchers;
  private final Mode mode;
  private final long id;
  private final UnitOfWork localWork;
  private final BranchAssociation association;
  private final SendWaiter waiter;
  private final SessionProducers producers;
  private final LargeSends largeSends;
  private final SessionLedger.@Nullable Entry ledger;

  /** What closes each consumer. */
  private final IdentityHashMap<Attachment, Runnable> consumers = new IdentityHashMap<>(2);

  /** The consumers that hold their messages themselves. Operators read it with no lock. */
  private final Map<Attachment, BrokerAssignedConsumer> assigned = new ConcurrentHashMap<>(0);

  /** Read by operators, who must not wait behind a consumer that is waiting for a sync. */
  private volatile int consumerCount;

  private volatile boolean closed;

  BrokerSession(
      Broker broker,
      BrokerConnection connection,
      Mode mode,
      MessageRouter router,
      PrefetchRegistry prefetchers,
      SessionLedger.@Nullable Entry ledger) {
    this.router = router;
    this.destinations = router.destinations();
    this.prefetchers = prefetchers;
    this.ledger = ledger;
    this.broker = broker;
    this.connection = connection;
    this.mode = mode;
    this.id = broker.nextSessionId();
    this.producers = new SessionProducers(broker.advisories(), id);
    this.localWork = router.newUnitOfWork();
    localWork.setRedelivery(connection.redelivery());
    this.association = new BranchAssociation(broker.branches(), connection.client().user());
    var blocking = new SendWaiter(broker.settings().sendTimeout());
    this.waiter = connection.isRemote() ? blocking.nonBlocking() : blocking;
    this.largeSends = connection.bodies().newSession();
  }

  @Override
  public void checkDestination(Address address) {
    checkOpen();
    router.routes().checkSend(address, connection.client());
  }

  @Override
  public void noteProducer(long number, Address destination) {
    producers.add(number, connection.client(), destination, router.routes());
  }

  @Override
  public void forgetProducer(long number) {
    producers.remove(number);
  }

  @Override
  public SessionProgress progress() {
    return ledger == null ? SessionProgress.NONE : ledger.progress();
  }

  @Override
  public boolean isResumed() {
    return ledger != null && ledger.isResumed();
  }

  @Override
  public void markStaging() {
    localWork.markLost();
  }

  @Override
  public boolean holdsDeliveries() {
    return localWork.stats().total().received() > 0 || work().stats().total().received() > 0;
  }

  @Override
  public boolean allowsPipelining(Address destination) {
    boolean temporary = router.routes().reachesTemporary(destination);
    if (temporary || mode == Mode.TRANSACTED) {
      return !temporary; // A transaction meets limits only at its commit.
    }
    return !router.routes().mayMeetLimit(destination);
  }

  @Override
  public Completion send(Address destination, EncodedMessage message, long number) {
    if (ledger == null) {
      return send(destination, message);
    }
    return Failures.call(
        () ->
            ledger.record(
                number,
                message.persistent(),
                ledgerRecord -> sendWithLedgerRecord(destination, message, ledgerRecord)));
  }

  @Override
  public void interruptWait() {
    waiter.interrupt();
  }

  @Override
  public void noteRefused(long number) {
    if (ledger != null) {
      ledger.noteFailed(number);
    }
  }

  @Override
  public Completion send(Address destination, EncodedMessage message) {
    return sendWithLedgerRecord(destination, message, null);
  }

  Completion sendWithLedgerRecord(
      Address destination, EncodedMessage message, @Nullable RoutedMessage ledgerRecord) {
    try {
      checkOpen();
      return largeSends.concerns(message)
          ? largeSends.send(
              destination, message, stored -> route(destination, stored, ledgerRecord))
          : route(destination, message, ledgerRecord);
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    } finally {
      waiter.endAttempt();
    }
  }

  private Completion route(
      Address destination, EncodedMessage message, @Nullable RoutedMessage ledgerRecord) {
    if (!isInTransaction()) {
      return router.send(destination, message, connection.client(), waiter, ledgerRecord);
    }
    work().send(destination, message, connection.client(), waiter);
    return Completion.DONE;
  }

  @Override
  public synchronized ConsumerLink openConsumer(ConsumerSpec spec, Runnable onReady) {
    Attachment attachment = attach(spec, HeapAccount.UNLIMITED, onReady);
    var consumer = new BrokerConsumer(prefetchers, this, attachment);
    consumers.put(attachment, consumer::close);
    consumerCount = consumers.size();
    return consumer;
  }

  @Override
  public synchronized PrefetchConsumer openPrefetchConsumer(
      ConsumerSpec spec, Runnable onReady, Runnable onRecall, HeapAccount heap) {
    Attachment attachment = attach(spec, heap, onReady);
    AckTimer timer = destinations.registry().monitor().ackTimer();
    var prefetcher =
        new BrokerPrefetchConsumer(
            prefetchers, this, attachment, router.acknowledger(), timer, onRecall);
    consumers.put(attachment, prefetcher::close);
    consumerCount = consumers.size();
    return prefetcher;
  }

  @Override
  public synchronized AssignedConsumer openAssignedConsumer(
      ConsumerSpec spec, Runnable onReady, HeapAccount heap) {
    Attachment attachment = attach(spec, heap, onReady);
    var consumer =
        new BrokerAssignedConsumer(this, attachment, new Assignments(router, id), onReady);
    assigned.put(attachment, consumer);
    consumers.put(attachment, consumer::close);
    consumerCount = consumers.size();
    return consumer;
  }

  private Attachment attach(ConsumerSpec spec, HeapAccount heap, Runnable onReady) {
    checkOpen();
    Selector selector = Failures.compile(spec.selector());
    Client client = connection.client().asSubscriber(spec.global());
    var request =
        new Attachments.Request(spec, selector, client, id, heap, new PrefetchGauge(), onReady);
    Attachment attachment = Failures.call(() -> destinations.attachments().attach(request));
    connection.prefetches().add(attachment.prefetch());
    return attachment;
  }

  void detach(Attachment attachment) {
    synchronized (this) {
      if (consumers.remove(attachment) == null) {
        return;
      }
      assigned.remove(attachment);
      connection.prefetches().remove(attachment.prefetch());
      consumerCount = consumers.size();
    }
    Failures.run(() -> destinations.attachments().detach(attachment));
  }

  @Override
  public BrowserLink openBrowser(Address address, @Nullable String selector) {
    var browser = new Browser(Failures.compile(selector));
    MessageQueue queue = queueToBrowse(address);
    recallPrefetched(address).join();
    return () -> {
      checkOpen();
      return Failures.call(() -> queue.browse(browser, Long.MAX_VALUE));
    };
  }

  @Override
  public BrowserLink openBrowser(
      Address address, @Nullable String selector, long fromKey, LongPredicate admit) {
    var browser = new Browser(Failures.compile(selector), fromKey, admit);
    return () -> Failures.call(() -> queueToBrowse(address).browse(browser, STEPS_PER_TURN));
  }

  @Override
  public CompletableFuture<Void> recallPrefetched(Address address) {
    return prefetchers.recall(queueToBrowse(address).id());
  }

  @Override
  public boolean isInTransaction() {
    return mode == Mode.TRANSACTED || association.active() != null;
  }

  private MessageQueue queueToBrowse(Address address) {
    checkOpen();
    return Failures.call(() -> destinations.queueToBrowse(address, connection.client()));
  }

  @Override
  public Completion acknowledge(Delivery delivery, Acknowledgement kind) {
    checkOpen();
    try {
      return applyAckSync(kind, localWork.acknowledge(delivery));
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
  }

  /** Acknowledges prefetched messages, which the session never had to hold. */
  Completion acknowledgePrefetched(List<InFlightMessage> messages) {
    return UnsyncedAcknowledgement.of(router.acknowledger().acknowledge(messages));
  }

  @Override
  public Completion acknowledgeAll() {
    checkOpen();
    return applyAckSync(
        Acknowledgement.EXPLICIT, Failures.call(() -> localWork.acknowledgeAll(waiter)));
  }

  Completion applyAckSync(Acknowledgement kind, Completion completion) {
    AckSync ackSync = broker.settings().ackSync();
    return ackSync == AckSync.ALWAYS
            || (ackSync == AckSync.EXPLICIT && kind == Acknowledgement.EXPLICIT)
        ? completion
        : UnsyncedAcknowledgement.of(completion);
  }

  @Override
  public void release(Delivery delivery, boolean seen) {
    Failures.run(() -> work().release(delivery, seen));
  }

  @Override
  public void transfer(Delivery delivery, SessionLink to) {
    Failures.run(() -> localWork.transfer(delivery, ((BrokerSession) to).work()));
  }

  @Override
  public Completion commit(long transactionNumber) {
    try {
      checkOpen();
      return ledger == null
          ? localWork.commit(waiter, null)
          : ledger.record(
              transactionNumber, true, ledgerRecord -> localWork.commit(waiter, ledgerRecord));
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    } finally {
      waiter.endAttempt();
    }
  }

  @Override
  public void rollback() {
    checkOpen();
    Failures.run(localWork::rollback);
  }

  @Override
  public void startBranch(Xid xid, int flags, int timeoutSeconds) throws XAException {
    if (closed) {
      throw XaErrors.of(XAException.XAER_RMFAIL, "The session is closed.");
    }
    association.start(xid, flags, timeoutSeconds);
    if (!connection.redelivery().equals(ClientRedelivery.NONE)) {
      work().setRedelivery(connection.redelivery());
    }
  }

  @Override
  public void noteMissingSend() {
    association.noteMissingSend();
  }

  @Override
  public void endBranch(Xid xid, int flags) throws XAException {
    try {
      association.end(xid, flags);
    } catch (XAException e) {
      // The broker took the session out of its branch, so the manager has made no mistake.
      throw closed && isLost()
          ? XaErrors.of(XAException.XAER_RMFAIL, connection.closedError("session"))
          : e;
    }
  }

  @Override
  public void abortWaits() {
    waiter.abort();
  }

  @Override
  public void close() {
    abortWaits();
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      steps.addAll(consumers.values());
    }
    if (isLost() && !connection.isDead()) {
      localWork.markLost();
      work().markLost();
    }
    localWork.refuse(BrokerException.Reason.ILLEGAL_STATE, "The session is closed.");
    steps.add(largeSends::close);
    steps.add(producers::close);
    steps.add(localWork::rollback);
    steps.add(() -> association.close(!isLost() && !broker.isClosed()));
    steps.add(() -> connection.forget(this));
    if (ledger != null) {
      steps.add(() -> ledger.leave(isLost() || broker.isClosed()));
    }
    Failures.runAll(steps);
  }

  long id() {
    return id;
  }

  long nowMillis() {
    return broker.nowMillis();
  }

  int consumerCount() {
    return consumerCount;
  }

  /** Returns what it holds outside any XA branch, and then what each assigned consumer holds. */
  Stream<Clients.Session> describe() {
    return Stream.concat(
        Stream.of(new Clients.Session(id, mode == Mode.TRANSACTED, localWork, 0, 0)),
        assigned.values().stream().map(BrokerAssignedConsumer::describe));
  }

  boolean isDead() {
    return connection.isDead();
  }

  boolean isLost() {
    return connection.isLost();
  }

  /** Returns where sends and deliveries count just now. */
  UnitOfWork work() {
    XaBranch branch = association.active();
    return branch != null ? branch.work() : localWork;
  }

  void checkOpen() {
    if (closed) {
      throw connection.closedError("session");
    }
  }
}
