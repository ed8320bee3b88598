package io.spillway.broker.transaction;

import static java.util.Objects.requireNonNullElse;

import io.spillway.admin.TransactionInfo;
import io.spillway.broker.destination.Definition;
import io.spillway.broker.destination.User;
import io.spillway.broker.storage.Storage;
import io.spillway.config.Rights;
import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.WouldBlock;
import io.spillway.link.XaErrors;
import io.spillway.store.command.Command;
import io.spillway.store.command.DefineCommand;
import io.spillway.store.command.DeleteCommand;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.jspecify.annotations.Nullable;

/**
 * One XA branch, from its start until it is forgotten. Guarded by its monitor, which comes before
 * its unit of work's.
 *
 * <pre>
 * ACTIVE --prepare--&gt; PREPARED --commit, rollback--&gt; GONE
 *   |                    \--decided by hand--&gt; HEURISTIC --forget--&gt; GONE
 *   \--timeout, failure--&gt; ROLLED_BACK --told to its manager--&gt; GONE
 * </pre>
 */
public final class XaBranch {
  private enum State {
    ACTIVE("has not been prepared"),
    PREPARED("is prepared and undecided"),
    HEURISTIC("was decided by hand"),
    ROLLED_BACK("has been rolled back"),
    GONE("has ended");

    private final String inWords;

    State(String inWords) {
      this.inWords = inWords;
    }
  }

  private final BranchId xid;
  private final @Nullable String owner;
  private final Storage storage;
  private final UnitOfWork work;
  private final Consumer<XaBranch> onGone;
  private final long beganMillis;
  private final long deadlineMillis;
  private final AtomicInteger sessions = new AtomicInteger();
  private volatile State state = State.ACTIVE;
  private volatile boolean finishing;
  private long transactionId;

  /** Why it was rolled back, or how it was decided by hand. */
  private volatile int outcomeCode;

  XaBranch(
      BranchId xid,
      @Nullable String owner,
      Storage storage,
      UnitOfWork work,
      long deadlineMillis,
      Consumer<XaBranch> onGone) {
    this.xid = xid;
    this.owner = owner;
    this.storage = storage;
    this.work = work;
    this.beganMillis = storage.now();
    this.deadlineMillis = deadlineMillis;
    this.onGone = onGone;
  }

  synchronized void restore(long id, int heuristicCode) {
    transactionId = id;
    outcomeCode = heuristicCode;
    state = heuristicCode == 0 ? State.PREPARED : State.HEURISTIC;
  }

  public BranchId xid() {
    return xid;
  }

  /** Tells whether a user began it, or manages the whole broker. */
  boolean isFor(User user) {
    return user.mayUse(owner, Rights.EVERYTHING);
  }

  public UnitOfWork work() {
    return work;
  }

  /** Tells whether its manager has yet to complete or forget it, even after a restart. */
  public boolean isInDoubt() {
    return state == State.PREPARED || state == State.HEURISTIC;
  }

  /** Describes it, without waiting for its monitor; null if it has ended. */
  public @Nullable TransactionInfo describe(long now) {
    TransactionInfo.State shown =
        switch (state) {
          case ACTIVE -> TransactionInfo.State.XA_ACTIVE;
          case PREPARED -> TransactionInfo.State.XA_PREPARED;
          case HEURISTIC ->
              outcomeCode == XAException.XA_HEURCOM
                  ? TransactionInfo.State.XA_COMMITTED_BY_HAND
                  : TransactionInfo.State.XA_ROLLED_BACK_BY_HAND;
          case ROLLED_BACK, GONE -> null;
        };
    TransactionStats.Count count = work.stats().total();
    return shown == null
        ? null
        : new TransactionInfo(
            xid.toString(),
            shown,
            0,
            requireNonNullElse(owner, ""),
            count.sent(),
            count.received(),
            Math.max(0, now - beganMillis));
  }

  /** Tells whether no session can work in it any more. */
  public boolean isOver() {
    return state != State.ACTIVE;
  }

  /** Lets a session work in the branch. */
  public synchronized void enter() throws XAException {
    checkActive();
    if (finishing) {
      throw error(XAException.XAER_PROTO, "is being completed, and so cannot be worked in.");
    }
    sessions.incrementAndGet();
  }

  /** Fails unless a session that has entered can suspend or resume its work. */
  public synchronized void checkActive() throws XAException {
    throwIfRolledBack();
    require(State.ACTIVE, "worked in");
  }

  /** Counts the work of a session that closes as ended, and decides nothing. */
  public void detach() {
    sessions.decrementAndGet();
  }

  /** Ends a session's work in the branch, and says so if the branch can no longer commit. */
  public synchronized void leave(boolean failed) throws XAException {
    sessions.decrementAndGet();
    if (failed) {
      abandon(XAException.XA_RBROLLBACK, "was marked as failed");
    } else {
      throwIfRolledBack();
    }
  }

  /** Rolls the branch back for a session whose work in it may be incomplete. */
  public synchronized void abandonWork() {
    sessions.decrementAndGet();
    abandon(XAException.XA_RBCOMMFAIL, "lost a session that had not ended its work");
  }

  synchronized int prepare(SendWaiter waiter) throws XAException {
    beginToFinish("prepared");
    if (work.isEmpty()) {
      end();
      return XAResource.XA_RDONLY;
    }
    transactionId = endOnFailure(() -> work.prepare(waiter));
    // Prepared even if the sync fails, since a restart may find it so.
    state = State.PREPARED;
    durably(() -> storage.log().commit(definition(0)).await());
    return XAResource.XA_OK;
  }

  synchronized void commitInOnePhase(SendWaiter waiter) throws XAException {
    beginToFinish("committed in one phase");
    Completion completion = endOnFailure(() -> work.commit(waiter));
    end();
    durably(completion::await);
  }

  /** Runs a prepare or commit. One that fails has rolled the work back, and so ends the branch. */
  private <T> T endOnFailure(Supplier<T> step) throws XAException {
    try {
      return step.get();
    } catch (WouldBlock e) {
      throw e;
    } catch (RuntimeException e) {
      end();
      boolean timedOut =
          e instanceof BrokerException failure
              && failure.reason() == BrokerException.Reason.ROLLED_BACK;
      throw XaErrors.of(timedOut ? XAException.XA_RBTIMEOUT : XAException.XA_RBOTHER, e);
    }
  }

  synchronized void commit() throws XAException {
    throwIfHeuristic();
    require(State.PREPARED, "committed in two phases");
    durably(() -> work.commitPrepared(List.of(new DeleteCommand(transactionId))));
    end();
  }

  synchronized void rollback() throws XAException {
    throwIfHeuristic();
    if (state == State.PREPARED) {
      durably(() -> work.rollback(List.of(new DeleteCommand(transactionId))));
    } else if (state != State.ROLLED_BACK) {
      require(State.ACTIVE, "rolled back");
      // A manager that times out rolls back from its own thread, while sessions are still at work.
      durably(() -> abandon(XAException.XA_RBROLLBACK, "was rolled back"));
    }
    end();
  }

  /** Decides a prepared branch without its manager, who is told so when it next asks. */
  synchronized void decideByHand(boolean commit) throws XAException {
    require(State.PREPARED, "decided by hand");
    int code = commit ? XAException.XA_HEURCOM : XAException.XA_HEURRB;
    durably(
        commit
            ? () -> work.commitPrepared(definition(code))
            : () -> work.rollback(definition(code)));
    outcomeCode = code;
    state = State.HEURISTIC;
  }

  synchronized void forget() throws XAException {
    require(State.HEURISTIC, "forgotten");
    durably(() -> storage.log().commit(List.of(new DeleteCommand(transactionId))).await());
    end();
  }

  /** Rolls back an overdue, unprepared branch, and later forgets it if its manager never asks. */
  void checkTimeout(long now, long graceMillis) {
    if (now >= deadlineMillis && state == State.ACTIVE && !finishing) {
      synchronized (this) {
        abandon(XAException.XA_RBTIMEOUT, "timed out");
      }
    } else if (state == State.ROLLED_BACK && now - graceMillis >= deadlineMillis) {
      onGone.accept(this);
    }
  }

  /** Rolls the branch back unless it has been prepared. */
  synchronized void abandon(int code, String why) {
    if (state == State.ACTIVE) {
      state = State.ROLLED_BACK;
      outcomeCode = code;
      work.refuse(
          BrokerException.Reason.ROLLED_BACK,
          "XA branch " + xid + " " + why + ", and its work has been undone.");
      work.rollback();
    }
  }

  private void beginToFinish(String verb) throws XAException {
    if (state == State.ROLLED_BACK) {
      end();
    }
    throwIfRolledBack();
    require(State.ACTIVE, verb);
    if (sessions.get() > 0) {
      throw error(
          XAException.XAER_PROTO,
          "cannot be " + verb + " until every session has ended its work in it.");
    }
    finishing = true;
  }

  private void require(State needed, String verb) throws XAException {
    if (state != needed) {
      int code = state == State.GONE ? XAException.XAER_NOTA : XAException.XAER_PROTO;
      throw error(code, state.inWords + ", and so cannot be " + verb + ".");
    }
  }

  private void throwIfRolledBack() throws XAException {
    if (outcomeCode >= XAException.XA_RBBASE) {
      throw error(outcomeCode, "has been rolled back.");
    }
  }

  private void throwIfHeuristic() throws XAException {
    if (state == State.HEURISTIC) {
      throw error(outcomeCode, "was decided by hand.");
    }
  }

  private XAException error(int code, String problem) {
    return XaErrors.of(code, "XA branch " + xid + " " + problem);
  }

  private List<Command> definition(int heuristicCode) {
    var branch = new Definition.Branch(xid, heuristicCode, owner);
    return List.of(new DefineCommand(transactionId, branch.encode()));
  }

  private void end() {
    state = State.GONE;
    onGone.accept(this);
  }

  /** If the store fails, only a restart can tell what became of the branch. */
  private static void durably(Runnable action) throws XAException {
    try {
      action.run();
    } catch (RuntimeException e) {
      throw XaErrors.of(XAException.XAER_RMFAIL, e);
    }
  }
}
