package io.spillway.client;

import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.link.XaErrors;
import io.spillway.link.XaLink;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * The XAResource of a session. The broker keeps the branches and enforces their rules, and this
 * class only records which branch the session is in. It stays usable after the session and its
 * connection are closed, since closing completes no branch. Any thread may call it.
 */
final class SessionXaResource implements XAResource {
  private static final int SCAN_FLAGS = TMSTARTRSCAN | TMENDRSCAN;

  /** A call to the broker that has no result. */
  private interface Step {
    void on(BrokerLink link) throws XAException;
  }

  private final ClientSession session;
  private final XaLink xa;
  private final XaAccess broker;

  private volatile @Nullable Xid current;
  private volatile int timeoutSeconds;

  SessionXaResource(ClientSession session, XaLink xa) {
    this.session = session;
    this.xa = xa;
    this.broker = session.connection().xa();
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    required(xid);
    if (flags == TMRESUME && session.isClosed()) {
      endAfterClose(xid, TMSUCCESS); // There is no work to resume, so this only checks the branch.
      return;
    }
    try {
      session.link().startBranch(xid, flags, timeoutSeconds);
      enter(xid);
      session.deliveries().inbox().onBranchStarted();
    } catch (BrokerException e) {
      throw XaAccess.unavailable(e);
    }
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    required(xid);
    if (!session.isClosed()) {
      try {
        endInSession(xid, flags);
        return;
      } catch (XAException e) {
        if (!session.isClosed()) {
          throw e; // Otherwise another thread has closed the session under the call.
        }
      }
    }
    endAfterClose(xid, flags == TMSUSPEND ? TMSUCCESS : flags);
  }

  private void endInSession(Xid xid, int flags) throws XAException {
    if ((flags & TMFAIL) == 0) {
      session.asyncSends().awaitAll();
      session.acknowledgements().unread().keepAll();
    }
    try {
      session.link().endBranch(xid, flags);
      leave(xid);
    } catch (XAException e) {
      if (XaErrors.endsBranch(e)) {
        leave(xid);
      }
      throw e;
    } catch (BrokerException e) {
      throw XaAccess.unavailable(e);
    }
  }

  /**
   * Closing removed the session from its branch. A substitute session joins and ends the branch, so
   * that {@code TMFAIL} takes effect and a branch that was rolled back is reported.
   */
  private void endAfterClose(Xid xid, int flags) throws XAException {
    synchronized (session) {
      leave(xid); // A close holds this monitor until the broker has handled it.
    }
    run(
        link -> {
          SessionLink substitute = link.openSession(SessionLink.Mode.DIRECT);
          try {
            substitute.startBranch(xid, TMJOIN, 0);
            substitute.endBranch(xid, flags);
          } finally {
            XaAccess.closeQuietly(substitute::close);
          }
        });
  }

  private void enter(@Nullable Xid xid) {
    current = xid;
    session.acknowledgements().setInBranch(xid != null);
  }

  private void leave(Xid xid) {
    if (BranchId.same(current, xid)) {
      enter(null);
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    return broker.call(link -> link.xa().prepare(required(xid)));
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    run(link -> link.xa().commit(required(xid), onePhase));
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    run(link -> link.xa().rollback(required(xid)));
  }

  @Override
  public void forget(Xid xid) throws XAException {
    run(link -> link.xa().forget(required(xid)));
  }

  private void run(Step step) throws XAException {
    broker.call(
        link -> {
          step.on(link);
          return true;
        });
  }

  /** Returns every branch at the start of a scan, so that the rest of the scan is empty. */
  @Override
  public Xid[] recover(int flags) throws XAException {
    if ((flags & ~SCAN_FLAGS) != 0) {
      throw XaErrors.of(XAException.XAER_INVAL, "recover takes only TMSTARTRSCAN and TMENDRSCAN.");
    }
    return (flags & TMSTARTRSCAN) == 0
        ? new Xid[0]
        : broker.call(link -> link.xa().recover()).toArray(new Xid[0]);
  }

  /** False for another user, who could neither join this one's branches nor recover them. */
  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    try {
      return other instanceof SessionXaResource ours
          && broker.hasUserOf(ours.broker)
          && xa.resourceManagerId().equals(ours.xa.resourceManagerId());
    } catch (BrokerException e) {
      throw XaAccess.unavailable(e);
    }
  }

  @Override
  public int getTransactionTimeout() {
    return timeoutSeconds;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    if (seconds < 0) {
      throw XaErrors.of(XAException.XAER_INVAL, "A transaction timeout cannot be negative.");
    }
    timeoutSeconds = seconds;
    return true;
  }

  private static Xid required(@Nullable Xid xid) throws XAException {
    if (xid == null) {
      throw XaErrors.of(XAException.XAER_INVAL, "The Xid is null.");
    }
    return xid;
  }
}
