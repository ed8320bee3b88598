package io.spillway.broker.admin;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.IoManagerInfo;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.MessagePage;
import io.spillway.admin.Outcome;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.TransactionInfo;
import io.spillway.broker.destination.Destinations;
import io.spillway.broker.destination.User;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.QueueDescription;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.config.NameOptions;
import io.spillway.config.Printable;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.link.AdminErrors;
import io.spillway.message.Address;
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
    change(queue, this::delete);
  }

  private void delete(MessageQueue queue) {
    if (!Listings.descriptionOf(queue).isLasting()) {
      throw Refusal.conflict(queue + " lasts as long as its connection. Close that instead.");
    }
    for (SessionSnapshot.OpenWork work : broker.sessions().openWorkIn(queue.id())) {
      if (work.sent() > 0) {
        throw Refusal.conflict(
            queue + " has yet to get what " + work.holder() + " has sent. Wait for that to end.");
      }
    }
    broker.step(() -> destinations.delete(queue));
    broker.awaitDurable();
  }

  @Override
  public Outcome move(QueueRef queue, Selection which, String toQueue) {
    return onMessages(
        queue, actions -> actions.move(which, broker.moverTo(target(queue, toQueue))));
  }

  private String target(QueueRef from, String given) {
    if (!Destinations.isValidName(given)) {
      throw Refusal.badRequest(
          "A queue's name has from 1 to %s characters, not %s."
              .formatted(Address.MAX_NAME_LENGTH, given.length()));
    }
    String name = Destinations.plainName(given);
    try {
      if (destinations.find(name) == null) {
        name = Destinations.plainName(NameOptions.targetQueue(name));
      }
    } catch (IllegalArgumentException e) {
      throw Refusal.badRequest(
          "Cannot move messages to " + Printable.quote(given) + ". " + e.getMessage());
    }
    user.requireToManage(name);
    if (!destinations.mayUseQueue(name)) {
      throw Refusal.badRequest(
          "There is no queue %s, and none can be created under that name. Give one queue's own name, and declare it if autoCreate is false."
              .formatted(Printable.quote(name)));
    }
    if (resolve(from).equals(destinations.find(name))) {
      throw Refusal.badRequest("The messages are in " + Printable.quote(name) + " already.");
    }
    return name;
  }

  @Override
  public Outcome retry(QueueRef queue, Selection which) {
    return onMessages(queue, actions -> actions.move(which, broker.moverBack(user)));
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return call(() -> broker.jobActionsFor(user).list(selector, from, limit));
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
            throw Refusal.notFound("There is no connection " + connectionId + ".");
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
  public void backup(String directory) {
    changeBroker(() -> broker.backUp(directory));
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
