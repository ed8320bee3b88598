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
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The admin interface of a broker in this process, for one user. Every way in ends here, so this is
 * where rights are checked, and where each change is logged with who asked for it.
 */
final class LocalAdmin implements BrokerAdmin {
  private static final Logger LOG = LoggerFactory.getLogger(BrokerAdmin.class);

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
    return problem.isEmpty() || user.rights().allowAnywhere(Right.MANAGE)
        ? problem
        : "The store is not taking writes. A user with the right 'manage' can see why.";
  }

  @Override
  public Overview overview() {
    return onBroker(broker::overview);
  }

  @Override
  public QueuePage queues(QueueQuery query) {
    return call(() -> broker.listingsFor(user).queues(query));
  }

  @Override
  public QueueInfo queue(QueueRef queue) {
    return onQueue(queue, found -> broker.listingsFor(user).describe(found));
  }

  @Override
  public List<IoManagerInfo> ioManagers() {
    return onBroker(broker::ioManagers);
  }

  @Override
  public List<TopicInfo> topics() {
    return call(() -> broker.listingsFor(user).topics());
  }

  @Override
  public List<ConnectionInfo> connections() {
    return onBroker(() -> broker.sessions().connections());
  }

  @Override
  public List<ConsumerInfo> consumers() {
    return call(() -> broker.listingsFor(user).consumers());
  }

  @Override
  public List<TransactionInfo> transactions() {
    return onBroker(() -> broker.sessions().transactions());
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
    change(queue, "pause", this::pause);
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
    change(queue, "resume", found -> setPaused(found, false));
  }

  private void setPaused(MessageQueue queue, boolean paused) {
    broker.step(() -> destinations.setPaused(queue, paused));
    broker.awaitDurable();
  }

  @Override
  public Outcome purge(QueueRef queue, Selection which) {
    return change(queue, "purge", which, actions -> actions.purge(which));
  }

  @Override
  public void delete(QueueRef queue) {
    change(queue, "delete", this::delete);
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
    String verb = "move to " + Printable.quote(toQueue);
    return change(
        queue, verb, which, actions -> actions.move(which, broker.moverTo(target(queue, toQueue))));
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
    return change(queue, "retry", which, actions -> actions.move(which, broker.moverBack(user)));
  }

  @Override
  public MessagePage jobs(String selector, String from, int limit) {
    return call(() -> broker.jobActionsFor(user).list(selector, from, limit));
  }

  @Override
  public Outcome cancelJobs(String selector) {
    return call(
        () -> {
          LOG.info("{} asked to cancel the jobs that match {}", user, Printable.quote(selector));
          Outcome outcome = broker.jobActionsFor(user).cancel(selector);
          broker.awaitDurable();
          return outcome;
        });
  }

  @Override
  public void closeConnection(long connectionId) {
    changeBroker(
        "close connection " + connectionId,
        () -> {
          if (!clients.evict(connectionId)) {
            throw Refusal.notFound("There is no connection " + connectionId + ".");
          }
        });
  }

  @Override
  public void decide(String xid, boolean commit) {
    changeBranch(commit ? "commit" : "roll back", xid, id -> branches.decideByHand(id, commit));
  }

  @Override
  public void forget(String xid) {
    changeBranch("forget", xid, branches::forgetByHand);
  }

  private interface BranchAction {
    void run(Xid xid) throws XAException;
  }

  private void changeBranch(String verb, String xid, BranchAction action) {
    changeBroker(
        verb + " XA branch " + Printable.quote(xid),
        () -> broker.step(() -> runOnBranch(xid, action)));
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
    changeBroker("back up to " + Printable.quote(directory), () -> broker.backUp(directory));
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      onClose.run();
    }
  }

  private void change(QueueRef queue, String verb, Consumer<MessageQueue> action) {
    onQueue(
        queue,
        found -> {
          LOG.info("{} asked to {} {}", user, verb, found);
          action.accept(found);
          return found;
        });
  }

  private Outcome change(
      QueueRef queue, String verb, Selection which, Function<QueueActions, Outcome> action) {
    return onQueue(
        queue,
        found -> {
          String selection = Printable.quote(which.toString());
          LOG.info("{} asked to {}, from {}, {}", user, verb, found, selection);
          return action.apply(broker.actionsOn(found));
        });
  }

  private void changeBroker(String what, Runnable action) {
    onBroker(
        () -> {
          LOG.info("{} asked to {}", user, what);
          action.run();
          return what;
        });
  }

  private <T> T onQueue(QueueRef queue, Function<MessageQueue, T> action) {
    return call(() -> action.apply(resolve(queue)));
  }

  /** The right comes first, so that a refusal does not tell which names exist. */
  private MessageQueue resolve(QueueRef ref) {
    if (ref.id() == 0) {
      user.requireToManage(ref.name());
      MessageQueue queue = destinations.find(ref.name());
      if (queue == null) {
        throw Refusal.notFound("There is no queue " + Printable.quote(ref.name()) + ".");
      }
      return queue;
    }
    MessageQueue queue = destinations.registry().find(ref.id());
    if (queue == null
        || queue.description() == null
        || !user.manages(Listings.descriptionOf(queue))) {
      user.require(Right.MANAGE, Rights.EVERYTHING);
      throw Refusal.notFound("There is no queue or subscription with id " + ref.id() + ".");
    }
    return queue;
  }

  private <T> T onBroker(Supplier<T> action) {
    return call(
        () -> {
          user.require(Right.MANAGE, Rights.EVERYTHING);
          return action.get();
        });
  }

  private <T> T call(Supplier<T> action) {
    checkNotClosed();
    if (!user.rights().allowAnywhere(Right.MANAGE)) {
      throw new AdminException(
          AdminException.Reason.FORBIDDEN, user + " lacks the right 'manage'.");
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
