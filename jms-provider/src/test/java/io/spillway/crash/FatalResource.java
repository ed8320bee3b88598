package io.spillway.crash;

import java.util.Collections;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Passes every call on, and has the JVM killed at one moment of two-phase commit. It is no dynamic
 * proxy, since those are serializable, and Narayana would then write it to its log.
 */
final class FatalResource implements XAResource {
  private final XAResource real;
  private final String moment;
  private final List<String> calls;

  /**
   * @param moment such as "after prepare 2"
   * @param calls the prepares and commits so far, shared by all resources of the transaction
   */
  FatalResource(XAResource real, String moment, List<String> calls) {
    this.real = real;
    this.moment = moment;
    this.calls = calls;
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    String call = count("prepare");
    reach("before " + call);
    int vote = real.prepare(xid);
    reach("after " + call);
    return vote;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    String call = count("commit");
    reach("before " + call);
    real.commit(xid, onePhase);
    reach("after " + call);
  }

  private String count(String method) {
    calls.add(method);
    return method + " " + Collections.frequency(calls, method);
  }

  private void reach(String now) {
    if (now.equals(moment)) {
      ChildJvm.awaitKill();
    }
  }

  @Override
  public void start(Xid xid, int flags) throws XAException {
    real.start(xid, flags);
  }

  @Override
  public void end(Xid xid, int flags) throws XAException {
    real.end(xid, flags);
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    real.rollback(xid);
  }

  @Override
  public void forget(Xid xid) throws XAException {
    real.forget(xid);
  }

  @Override
  public Xid[] recover(int flags) throws XAException {
    return real.recover(flags);
  }

  @Override
  public boolean isSameRM(XAResource other) throws XAException {
    return real.isSameRM(other instanceof FatalResource fatal ? fatal.real : other);
  }

  @Override
  public int getTransactionTimeout() throws XAException {
    return real.getTransactionTimeout();
  }

  @Override
  public boolean setTransactionTimeout(int seconds) throws XAException {
    return real.setTransactionTimeout(seconds);
  }
}
