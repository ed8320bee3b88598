package io.spillway.broker.transaction;

import io.spillway.broker.destination.Definition;
import io.spillway.broker.destination.User;
import io.spillway.broker.paging.Timers;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClientRedelivery;
import io.spillway.config.Units;
import io.spillway.link.BranchId;
import io.spillway.link.XaErrors;
import io.spillway.link.XaLink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/** Every XA branch of a broker, which any connection may complete. Safe for several threads. */
public final class XaBranches {
  /** A branch takes about 2 KB, so all of them together take an eighth of {@code memoryLimit}. */
  private static final long MEMORY_LIMIT_PER_BRANCH_BYTES = 16 << 10;

  private static final long BRANCHES_ALWAYS_ALLOWED = 1024;

  private final MessageRouter router;
  private final Storage storage;
  private final BrokerSettings settings;
  private final Map<BranchId, XaBranch> branches = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public XaBranches(MessageRouter router) {
    this.router = router;
    this.storage = router.storage();
    this.settings = router.settings();
  }

  /** Brings back a branch that was prepared before a restart. */
  public void restore(long transactionId, Definition.Branch definition) {
    UnitOfWork work = router.newUnitOfWork();
    if (definition.heuristicCode() == 0) {
      work.restore(transactionId);
    }
    var branch =
        new XaBranch(
            definition.xid(), definition.owner(), storage, work, Timers.NEVER, this::remove);
    branch.restore(transactionId, definition.heuristicCode());
    branches.put(definition.xid(), branch);
  }

  /** Starts a new branch. */
  public XaBranch begin(Xid xid, int timeoutSeconds, User user) throws XAException {
    long timeout =
        timeoutSeconds > 0
            ? TimeUnit.SECONDS.toMillis(timeoutSeconds)
            : settings.transactionTimeout().toMillis();
    BranchId id = idOf(xid);
    checkRoomForBranch();
    long deadline = storage.now() + timeout;
    var branch =
        new XaBranch(id, user.name(), storage, router.newUnitOfWork(), deadline, this::remove);
    if (branches.putIfAbsent(id, branch) != null) {
      throw XaErrors.of(XAException.XAER_DUPID, "XA branch " + id + " exists already.");
    }
    return branch;
  }

  private void checkRoomForBranch() throws XAException {
    long memoryLimit = settings.memoryLimit();
    long most = Math.max(BRANCHES_ALWAYS_ALLOWED, memoryLimit / MEMORY_LIMIT_PER_BRANCH_BYTES);
    if (branches.size() >= most) {
      throw XaErrors.of(
          XAException.XAER_RMERR,
          "There are %d XA branches already, which is as many as memoryLimit=%s allows. Complete some first."
              .formatted(most, Units.formatSize(memoryLimit)));
    }
  }

  /** Finds a branch that a user may work in or complete. */
  public XaBranch find(Xid xid, User user) throws XAException {
    XaBranch branch = find(xid);
    if (!branch.isFor(user)) {
      // Not XAER_NOTA, from which a transaction manager would conclude that the branch is complete.
      String id = branch.xid().toString();
      String why = "XA branch " + id + " belongs to another user.";
      throw XaErrors.of(XAException.XAER_PROTO, user.noteRefusal("use-branch", id, why));
    }
    return branch;
  }

  private XaBranch find(Xid xid) throws XAException {
    BranchId id = idOf(xid);
    XaBranch branch = branches.get(id);
    if (branch == null) {
      confirmLeadership();
      throw XaErrors.of(XAException.XAER_NOTA, "There is no XA branch " + id + ".");
    }
    return branch;
  }

  /** Checks and copies an id. */
  public BranchId idOf(Xid xid) throws XAException {
    checkOpen();
    BranchId id = BranchId.of(xid);
    if (id == null) {
      throw XaErrors.of(
          XAException.XAER_INVAL,
          "An Xid must not be null, and its two parts may have at most 64 bytes each.");
    }
    return id;
  }

  /** Returns a user's branches that are prepared, or decided by hand and not yet forgotten. */
  private List<Xid> inDoubt(User user) throws XAException {
    checkOpen();
    List<Xid> found =
        branches.values().stream()
            .filter(branch -> branch.isFor(user) && branch.isInDoubt())
            .<Xid>map(XaBranch::xid)
            .toList();
    confirmLeadership();
    return found;
  }

  /**
   * A manager takes a branch that is not listed for complete, though a later leader may have it.
   */
  private void confirmLeadership() throws XAException {
    try {
      storage.log().confirmLeadership();
    } catch (RuntimeException e) {
      throw XaErrors.of(XAException.XAER_RMFAIL, e);
    }
  }

  /** Commits or rolls back a prepared branch without its transaction manager. */
  public void decideByHand(Xid xid, boolean commit) throws XAException {
    find(xid).decideByHand(commit);
  }

  /** Forgets a branch that was decided by hand, for a transaction manager that never will. */
  public void forgetByHand(Xid xid) throws XAException {
    find(xid).forget();
  }

  public List<XaBranch> all() {
    return List.copyOf(branches.values());
  }

  /** Returns the view of these branches for one connection, whose waits for room it can abort. */
  public XaLink linkFor(
      String resourceManagerId, SendWaiter waiter, User user, Supplier<ClientRedelivery> policy) {
    return new XaLink() {
      @Override
      public String resourceManagerId() {
        return resourceManagerId;
      }

      @Override
      public int prepare(Xid xid) throws XAException {
        try {
          return find(xid, user).prepare(waiter);
        } finally {
          waiter.endAttempt();
        }
      }

      @Override
      public void commit(Xid xid, boolean onePhase) throws XAException {
        try {
          if (onePhase) {
            find(xid, user).commitInOnePhase(waiter);
          } else {
            find(xid, user).commit();
          }
        } finally {
          waiter.endAttempt();
        }
      }

      @Override
      public void rollback(Xid xid) throws XAException {
        XaBranch branch = find(xid, user);
        branch.work().adoptRedelivery(policy.get());
        branch.rollback();
      }

      @Override
      public void forget(Xid xid) throws XAException {
        find(xid, user).forget();
      }

      @Override
      public List<Xid> recover() throws XAException {
        return inDoubt(user);
      }
    };
  }

  public void checkTimeouts(long now) {
    long graceMillis = settings.transactionTimeout().toMillis();
    branches.values().forEach(branch -> branch.checkTimeout(now, graceMillis));
  }

  /** Rolls back every branch that is not prepared, and takes no more calls. */
  public void close() {
    closed = true;
    for (XaBranch branch : branches.values()) {
      if (!branch.isOver()) {
        branch.work().markLost(); // A restart is not the application's doing, and costs no attempt.
        branch.abandon(XAException.XA_RBCOMMFAIL, "was open when the broker closed");
      }
    }
  }

  private void checkOpen() throws XAException {
    if (closed) {
      throw XaErrors.of(XAException.XAER_RMFAIL, "The broker has been closed.");
    }
  }

  private void remove(XaBranch branch) {
    branches.remove(branch.xid(), branch);
  }
}
