package io.spillway.ra.connect;

import io.spillway.link.XaErrors;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A session's XA resource, which notes whether the session is in a transaction. Any thread may call
 * it.
 */
public final class Enlistment implements XAResource {
  private final XAResource broker;
  private final Runnable onInterruption;
  private volatile @Nullable Thread enlistedThread;
  private volatile boolean interrupted;

  /** Takes an action to run if another thread fails the branch, before the session leaves it. */
  public Enlistment(XAResource broker, Runnable onInterruption) {
    this.broker = broker;
    this.onInterruption = onInterruption;
  }

  public boolean isActive() {
    return enlistedThread != null;
  }

  /**
   * Tells whether another thread failed the transaction, as on a timeout. The application's next
   * send would then be outside any transaction, and must be refused.
   */
  public boolean wasInterrupted() {
    return interrupted;
  }

  public void forgetInterruption() {
    interrupted = false;
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    broker.start(xid, flags);
    enlistedThread = Thread.currentThread();
    interrupted = false;
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    Thread current = enlistedThread;
    if (flags == TMFAIL && current != null && current != Thread.currentThread()) {
      interrupted = true;
      onInterruption.run();
    }
    try {
      broker.end(xid, flags);
      enlistedThread = null;
    } catch (XAException e) {
      if (XaErrors.endsBranch(e)) {
        enlistedThread = null;
      }
      // The transaction manager caused this rollback through another session in the branch, and
      // Payara would log it as an error every time.
      if (e.errorCode != XAException.XA_RBROLLBACK) {
        throw e;
      }
    }
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    return broker.prepare(xid);
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    broker.commit(xid, onePhase);
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    broker.rollback(xid);
  }

  @Override
  public void forget(Xid xid) throws XAException {
    broker.forget(xid);
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return broker.recover(flags);
  }

  /**
   * True for the same broker and user, so that a container may put two sessions into one branch.
   */
  @Override
  public boolean isSameRM(@Nullable XAResource other) throws XAException {
    return broker.isSameRM(other instanceof Enlistment ours ? ours.broker : other);
  }

  @Override
  public int getTransactionTimeout() throws XAException {
    return broker.getTransactionTimeout();
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    return broker.setTransactionTimeout(seconds);
  }
}
