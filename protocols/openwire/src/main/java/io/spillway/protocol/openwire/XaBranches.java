package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SendSequence;
import io.spillway.link.XaErrors;
import io.spillway.link.XaLink;
import io.spillway.protocol.BrokerThreads.Pool;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Transaction;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.apache.activemq.command.DataArrayResponse;
import org.apache.activemq.command.DataStructure;
import org.apache.activemq.command.IntegerResponse;
import org.apache.activemq.command.Response;
import org.apache.activemq.command.TransactionInfo;
import org.apache.activemq.command.XATransactionId;
import org.jspecify.annotations.Nullable;

/**
 * A client's XA commands. The client says only that work in a branch begins or ends, whether it
 * starts, joins, resumes or suspends it. Owned by the client's executor.
 */
final class XaBranches {
  /** A reply counts its items in a short. A manager asks again once it has completed these. */
  private static final int MAX_RECOVERED = Short.MAX_VALUE;

  private final Login login;
  private final Transactions transactions;
  private final XaReplays replays;
  private final Map<BranchId, Association> associations = new HashMap<>();

  /** The connection's work in one branch, in which several of its sessions may take part. */
  private static final class Association {
    final Transaction transaction;
    int sessions = 1;
    boolean entered;
    @Nullable XAException refusal;
    @Nullable SendSequence record;

    Association(Transaction transaction) {
      this.transaction = transaction;
    }
  }

  private interface Call {
    Response make(XaLink xa) throws XAException;
  }

  /** What a call has come to. One of the two is null. */
  private record Outcome(@Nullable Response response, @Nullable XAException failure) {}

  XaBranches(Login login, Transactions transactions) {
    this.login = login;
    this.transactions = transactions;
    this.replays = new XaReplays(login);
  }

  void handle(Request request, TransactionInfo info) throws XAException {
    if (info.getType() == TransactionInfo.RECOVER) {
      Pending<Outcome> recovery = onXaThread(XaBranches::recover);
      login.lines().run(this, request, request.orRefuse(() -> answer(request, recovery.get())));
      return;
    }
    if (!(Transactions.keyOf(info.getTransactionId()) instanceof BranchId xid)) {
      throw XaErrors.of(
          XAException.XAER_INVAL,
          "An Xid must not be null, and its two parts may have at most 64 bytes each.");
    }
    Request.Step step =
        switch (info.getType()) {
          case TransactionInfo.BEGIN -> () -> begin(request, xid, info.getCommandId());
          case TransactionInfo.END -> () -> request.answer(end(xid));
          default -> completion(request, xid, info.getType());
        };
    login.lines().run(xid, request, request.orRefuse(step));
  }

  /** Nobody waits for an answer, so a refusal is kept for the end. */
  private void begin(Request request, BranchId xid, int commandId) {
    Association known = associations.get(xid);
    if (known != null) {
      known.sessions++;
      request.answer();
      return;
    }
    var association = new Association(transactions.begin(xid));
    associations.put(xid, association);
    try {
      association.record = replays.open(xid, commandId);
      if (replays.isRepeat(xid, association.record)) {
        association.transaction.markRepeated();
      } else {
        enter(association.transaction.host(), xid);
        association.entered = true;
      }
    } catch (XAException e) {
      association.refusal = e;
      association.transaction.doom(String.valueOf(e.getMessage()));
    } catch (BrokerException e) {
      association.transaction.doom(String.valueOf(e.getMessage()));
    }
    request.answer();
  }

  private void enter(HostSession host, BranchId xid) throws XAException {
    try {
      // If a restart has undone the branch's earlier work, the rest must not commit without it.
      if (!replays.wasRepeated(xid)) {
        host.startBranch(xid, XAResource.TMNOFLAGS, 0);
        return;
      }
    } catch (XAException e) {
      if (e.errorCode != XAException.XAER_DUPID) {
        throw e;
      }
    }
    host.startBranch(xid, XAResource.TMJOIN, 0);
  }

  private Completion end(BranchId xid) throws XAException {
    Association association = associations.get(xid);
    if (association == null || --association.sessions > 0) {
      return Completion.DONE;
    }
    Transaction transaction = association.transaction;
    String fault = transaction.fault();
    leave(xid, fault == null ? XAResource.TMSUCCESS : XAResource.TMFAIL);
    if (association.refusal != null) {
      throw association.refusal;
    }
    if (fault != null) {
      throw XaErrors.of(XAException.XA_RBOTHER, "The XA branch was rolled back. " + fault);
    }
    Completion recorded =
        association.entered ? XaReplays.noteArrived(association.record) : Completion.DONE;
    // A replay brings the sends again, but not the acknowledgements.
    return transaction.acknowledges() ? recorded : Completion.DONE;
  }

  private void leave(BranchId xid, int flags) throws XAException {
    Association association = associations.remove(xid);
    if (association == null) {
      return;
    }
    try {
      if (association.entered) {
        association.transaction.host().endBranch(xid, flags);
      }
    } finally {
      transactions.end(xid);
    }
  }

  // Completing a branch, which waits for a sync on a thread of its own

  private Request.Step completion(Request request, BranchId xid, byte type) {
    var outcome = new Pending<Outcome>(() -> start(callFor(xid, type)));
    return () -> {
      if (type == TransactionInfo.ROLLBACK) {
        leave(xid, XAResource.TMFAIL); // A manager may roll back without ending the work first.
      }
      Outcome known = outcome.get();
      boolean prepared =
          known.response() instanceof IntegerResponse vote && vote.getResult() == XAResource.XA_OK;
      // A replay goes on to the commit, even if its prepare finds the branch gone.
      if (type != TransactionInfo.PREPARE || !(prepared || replays.wasRepeated(xid))) {
        replays.noteCompleted(xid);
      }
      answer(request, known);
    };
  }

  private Call callFor(BranchId xid, byte type) {
    boolean repeated = replays.wasRepeated(xid);
    return switch (type) {
      case TransactionInfo.PREPARE ->
          xa ->
              new IntegerResponse(
                  repeated && xa.recover().contains(xid) ? XAResource.XA_OK : xa.prepare(xid));
      case TransactionInfo.COMMIT_ONE_PHASE -> ending(xa -> xa.commit(xid, true), false);
      case TransactionInfo.COMMIT_TWO_PHASE -> ending(xa -> xa.commit(xid, false), repeated);
      case TransactionInfo.ROLLBACK -> ending(xa -> xa.rollback(xid), repeated);
      case TransactionInfo.FORGET -> ending(xa -> xa.forget(xid), false);
      default -> throw ServedClient.unsupported("that command for an XA branch");
    };
  }

  private interface Ending {
    void make(XaLink xa) throws XAException;
  }

  private static Call ending(Ending ending, boolean mayHaveEnded) {
    return xa -> {
      try {
        ending.make(xa);
      } catch (XAException e) {
        if (!mayHaveEnded || e.errorCode != XAException.XAER_NOTA) {
          throw e;
        }
      }
      return new Response();
    };
  }

  private static Response recover(XaLink xa) throws XAException {
    return new DataArrayResponse(
        xa.recover().stream()
            .limit(MAX_RECOVERED)
            .map(XATransactionId::new)
            .toArray(DataStructure[]::new));
  }

  private Pending<Outcome> onXaThread(Call call) {
    return new Pending<>(() -> start(call));
  }

  private CompletableFuture<Outcome> start(Call call) {
    XaLink xa = login.link().xa();
    var outcome = new AtomicReference<Outcome>();
    Runnable attempt =
        () -> {
          try {
            outcome.set(new Outcome(call.make(xa), null));
          } catch (XAException e) {
            outcome.set(new Outcome(null, e));
          }
        };
    return login
        .host()
        .threads()
        .call(Pool.XA, attempt)
        .thenApply(made -> requireNonNull(outcome.get()));
  }

  private static void answer(Request request, Outcome outcome) throws XAException {
    if (outcome.failure() != null) {
      throw outcome.failure();
    }
    request.answer(Completion.DONE, requireNonNull(outcome.response()));
  }

  void releaseAccounts() {
    replays.releaseAccounts();
  }
}
