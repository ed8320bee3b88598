package io.spillway.client;

import io.spillway.link.BranchId;
import io.spillway.link.BrokerException;
import io.spillway.link.XaErrors;
import io.spillway.link.XaLink;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction manager sees of an XA session. The broker keeps the branches and their rules;
 * this only notes which one the session is in. Any thread may call it.
 */
final class SessionXaResource implements XAResource {
  private static final int SCAN_FLAGS = TMSTARTRSCAN | TMENDRSCAN;

  private final ClientSession session;
  private final XaLink xa;

  private volatile @Nullable Xid current;
  private volatile int timeoutSeconds;

  SessionXaResource(ClientSession session, XaLink xa) {
    this.session = session;
    this.xa = xa;
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    try {
      session.link().startBranch(required(xid), flags, timeoutSeconds);
      enter(xid);
      session.deliveries().inbox().onBranchStarted();
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    required(xid);
    if ((flags & TMFAIL) == 0) {
      session.asyncSends().awaitAll();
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
      throw unavailable(e);
    }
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
    try {
      return xa.prepare(required(xid));
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    try {
      xa.commit(required(xid), onePhase);
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    try {
      xa.rollback(required(xid));
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  @Override
  public void forget(Xid xid) throws XAException {
    try {
      xa.forget(required(xid));
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  /** Returns every branch at the start of a scan, so that the rest of the scan is empty. */
  @Override
  public Xid[] recover(int flags) throws XAException {
    if ((flags & ~SCAN_FLAGS) != 0) {
      throw XaErrors.of(XAException.XAER_INVAL, "recover takes only TMSTARTRSCAN and TMENDRSCAN.");
    }
    try {
      return (flags & TMSTARTRSCAN) == 0 ? new Xid[0] : xa.recover().toArray(new Xid[0]);
    } catch (BrokerException e) {
      throw unavailable(e);
    }
  }

  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    try {
      return other instanceof SessionXaResource ours
          && xa.resourceManagerId().equals(ours.xa.resourceManagerId());
    } catch (BrokerException e) {
      throw unavailable(e);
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

  /** This code claims nothing about the branch, so the transaction manager will ask again. */
  private static XAException unavailable(BrokerException cause) {
    return XaErrors.of(XAException.XAER_RMFAIL, cause);
  }
}
