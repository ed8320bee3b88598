package io.spillway.broker.admin;

import io.spillway.admin.AdminException;
import io.spillway.admin.Backup;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.DeadLetterPage;
import io.spillway.admin.Draft;
import io.spillway.admin.Holder;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.Preview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.QueueTotals;
import io.spillway.admin.Selection;
import io.spillway.admin.Sent;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.link.AdminErrors;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * The admin interface of a broker in this process, for one user. Every way in ends here, so this is
 * where rights are checked. Figures need {@code view}; messages and changes need {@code manage}.
 */
final class LocalAdmin implements BrokerAdmin {
  private final Administration broker;
  private final Destinations destinations;
  private final XaBranches branches;
  private final Clients clients;
  private final User user;
  private final TargetNames targets;
  private final Runnable onClose;
  private final AtomicBoolean closed = new AtomicBoolean();

  LocalAdmin(
      Administration broker,
      Destinations destinations,
      XaBranches branches,
      Clients clients,
      User user,
      Runnable onClose) {
    this.broker = broker;
    this.destinations = destinations;
    this.branches = branches;
    this.clients = clients;
    this.user = user;
    this.targets = new TargetNames(destinations, user);
    this.onClose = onClose;
  }

  @Override
  public String problem() {
    checkNotClosed();
    String problem = broker.problem();
    // Any application's health check may ask, but the reason can name the broker's files.
    return problem.isEmpty() || user.rights().allowAnywhere(Right.VIEW)
        ? problem
        : "The store is not taking writes. A user with the right 'view' or 'manage' can see why.";
  }

  @Override
  public Overview overview() {
    return brokerFigures(broker::overview);
  }

  @Override
  public QueuePage queues(QueueQuery query) {
    return figures(() -> broker.listingsFor(user).queues(query));
  }

  @Override
  public QueueInfo queue(QueueRef queue) {
    return figures(() -> broker.listingsFor(user).describe(resolveToView(queue)));
  }

  @Override
  public QueueTotals totals() {
    return figures(() -> broker.totalsFor(user));
  }

  @Override
  public QueuePage failureQueues() {
    return figures(() -> broker.listingsFor(user).failureQueues());
  }

  @Override
  public List<IoManagerInfo> ioManagers() {
    return brokerFigures(broker::ioManagers);
  }

  @Override
  public List<TopicInfo> topics() {
    return figures(() -> broker.listingsFor(user).topics());
  }

  @Override
  public List<ConnectionInfo> connections() {
    return brokerFigures(() -> broker.sessions().connections());
  }

  @Override
  public List<ConsumerInfo> consumers() {
    return figures(() -> broker.listingsFor(user).consumers());
  }

  @Override
  public List<TransactionInfo> transactions() {
    return brokerFigures(() -> broker.sessions().transactions());
  }

  @Override
  public MessagePage browse(QueueRef queue, String selector, String from, int limit) {
    return onQueue(queue, found -> broker.actionsOn(found).browse(selector, from, limit));
  }

  @Override
  public MessageInfo find(QueueRef queue, Selection which) {
    return onQueue(queue, found -> broker.actionsOn(found).find(which));
  }

  @Override
  public List<Holder> holders(QueueRef queue, String holderId, int limit) {
    return onQueue(queue, found -> broker.heldIn(found).list(holderId, limit));
  }

  @Override
  public MessageInfo findHeld(QueueRef queue, String position) {
    return onQueue(queue, found -> broker.heldIn(found).find(position));
  }

  @Override
  public DeadLetterPage deadLetters(QueueRef queue, String from) {
    return onMessages(queue, actions -> actions.groupDeadLetters(from));
  }

  @Override
  public Sent send(Draft message) {
    return call(
        Right.VIEW,
        () -> broker.send(message, targets.forSend(message.destination(), message.topic()), user));
  }

  @Override
  public Preview previewPurge(QueueRef queue, Selection which) {
    return onQueue(queue, found -> broker.previewOf(found).ofPurge(which));
  }

  @Override
  public Preview previewMove(QueueRef queue, Selection which, String toQueue) {
    return onQueue(
        queue, found -> broker.previewOf(found).ofMove(which, targets.forMove(found, toQueue)));
  }

  @Override
  public Preview previewRetry(QueueRef queue, Selection which) {
    return onQueue(queue, found -> broker.previewOf(found).ofRetry(which, user));
  }

  @Override
  public void pause(QueueRef queue) {
    change(queue, this::pause);
  }

  private void pause(MessageQueue queue) {
    try {
      setPaused(queue, true);
    } finally {
      clients.recallPrefetched(queue.id());
    }
  }

  @Override
  public void resume(QueueRef queue) {
    change(queue, found -> setPaused(found, false));
  }

  private void setPaused(MessageQueue queue, boolean paused) {
    broker.step(() -> destinations.setPaused(queue, paused));
    broker.awaitDurable();
  }

  @Override
  public Outcome purge(QueueRef queue, Selection which) {
    return onMessages(queue, actions -> actions.purge(which));
  }

  @Override
  public void delete(QueueRef queue) {
    deleteIfAtMost(queue, Long.MAX_VALUE);
  }

  @Override
  public void deleteIfAtMost(QueueRef queue, long messages) {
    change(queue, found -> delete(found, messages));
  }

  private void delete(MessageQueue queue, long maxMessages) {
    if (!Listings.descriptionOf(queue).isLasting()) {
      throw Refusal.conflict(queue + " lasts as long as its connection. Close that instead.");
    }
    for (SessionSnapshot.OpenWork work : broker.sessions().openWorkIn(queue.id())) {
      if (work.sent() > 0) {
        throw Refusal.conflict(
            queue + " has yet to get what " + work.holder() + " has sent. Wait for that to end.");
      }
    }
    broker.step(
        maxMessages == Long.MAX_VALUE
            ? () -> destinations.deletion().delete(queue)
            : () -> destinations.deletion().deleteIfAtMost(queue, maxMessages));
    broker.awaitDurable();
  }

  @Override
  public Outcome move(QueueRef queue, Selection which, String toQueue) {
    return onMessages(
        queue,
        actions -> actions.move(which, broker.moverTo(targets.forMove(actions.queue(), toQueue))));
  }

  @Override
  public Outcome retry(QueueRef queue, Selection which) {
    return onMessages(
        queue, actions -> actions.move(which, broker.moverBack(actions.queue(), user)));
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return call(() -> broker.jobActionsFor(user).list(selector, from, limit));
  }

  @Override
  public long countJobs(String selector) {
    return call(() -> broker.jobActionsFor(user).count(selector));
  }

  @Override
  public Outcome cancelJobs(String selector) {
    return call(
        () -> {
          Outcome outcome = broker.jobActionsFor(user).cancel(selector);
          broker.awaitDurable();
          return outcome;
        });
  }

  @Override
  public void closeConnection(long connectionId) {
    changeBroker(
        () -> {
          if (!clients.evict(connectionId)) {
            throw Refusal.notFound(
                "There is no connection "
                    + connectionId
                    + ". It has closed, or the broker has restarted.");
          }
        });
  }

  @Override
  public void decide(String xid, boolean commit) {
    changeBranch(xid, id -> branches.decideByHand(id, commit));
  }

  @Override
  public void forget(String xid) {
    changeBranch(xid, branches::forgetByHand);
  }

  private interface BranchAction {
    void run(Xid xid) throws XAException;
  }

  private void changeBranch(String xid, BranchAction action) {
    changeBroker(() -> broker.step(() -> runOnBranch(xid, action)));
  }

  private void runOnBranch(String xid, BranchAction action) {
    try {
      for (XaBranch branch : branches.all()) {
        if (branch.xid().toString().equalsIgnoreCase(xid)) {
          action.run(branch.xid());
          return;
        }
      }
      throw Refusal.notFound("There is no XA branch " + Printable.quote(xid) + ".");
    } catch (XAException e) {
      String message = String.valueOf(e.getMessage());
      throw e.errorCode == XAException.XAER_RMFAIL
          ? Refusal.unavailable(message)
          : Refusal.conflict(message);
    }
  }

  @Override
  public Backup makeBackup(String directory) {
    return onBroker(() -> broker.backUp(directory));
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      onClose.run();
    }
  }

  private void change(QueueRef queue, Consumer<MessageQueue> action) {
    onQueue(
        queue,
        found -> {
          action.accept(found);
          return found;
        });
  }

  private <T> T onMessages(QueueRef queue, Function<QueueActions, T> action) {
    return onQueue(queue, found -> action.apply(broker.actionsOn(found)));
  }

  private void changeBroker(Runnable action) {
    onBroker(
        () -> {
          action.run();
          return action;
        });
  }

  private <T> T onQueue(QueueRef queue, Function<MessageQueue, T> action) {
    return call(() -> action.apply(resolve(queue)));
  }

  /** The right comes first, so that a refusal does not tell which names exist. */
  private MessageQueue resolve(QueueRef ref) {
    if (ref.id() == 0) {
      user.requireToManage(ref.name());
      return named(ref.name());
    }
    return withId(ref.id(), Right.MANAGE, user::manages);
  }

  private MessageQueue resolveToView(QueueRef ref) {
    if (ref.id() == 0) {
      user.require(Right.VIEW, ref.name());
      return named(ref.name());
    }
    return withId(ref.id(), Right.VIEW, user::views);
  }

  private MessageQueue named(String name) {
    MessageQueue queue = destinations.find(name);
    if (queue == null) {
      throw Refusal.notFound("There is no queue " + Printable.quote(name) + ".");
    }
    return queue;
  }

  private MessageQueue withId(long id, Right right, Predicate<QueueDescription> isAllowed) {
    MessageQueue queue = destinations.registry().find(id);
    if (queue == null
        || queue.description() == null
        || !isAllowed.test(Listings.descriptionOf(queue))) {
      user.require(right, Rights.EVERYTHING);
      throw Refusal.notFound("There is no queue or subscription with id " + id + ".");
    }
    return queue;
  }

  private <T> T onBroker(Supplier<T> action) {
    return call(() -> everywhere(Right.MANAGE, action));
  }

  private <T> T brokerFigures(Supplier<T> action) {
    return figures(() -> everywhere(Right.VIEW, action));
  }

  private <T> T everywhere(Right right, Supplier<T> action) {
    user.require(right, Rights.EVERYTHING);
    return action.get();
  }

  private <T> T figures(Supplier<T> action) {
    return call(Right.VIEW, action);
  }

  private <T> T call(Supplier<T> action) {
    return call(Right.MANAGE, action);
  }

  private <T> T call(Right right, Supplier<T> action) {
    checkNotClosed();
    if (!user.rights().allowAnywhere(right)) {
      throw new AdminException(
          AdminException.Reason.FORBIDDEN, user + " lacks the right " + right.quoted() + ".");
    }
    broker.checkOpen();
    try {
      return action.get();
    } catch (RuntimeException e) {
      throw AdminErrors.from(e);
    }
  }

  private void checkNotClosed() {
    if (closed.get()) {
      throw AdminErrors.closed();
    }
  }
}
