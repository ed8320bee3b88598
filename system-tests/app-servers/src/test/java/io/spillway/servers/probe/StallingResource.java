package io.spillway.servers.probe;

import java.util.concurrent.Semaphore;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jboss.tm.FirstResource;

/** Prepares after Spillway or commits before it, and stops there, so Spillway is left prepared. */
class StallingResource implements XAResource {
  private final String phase;

  private StallingResource(String phase) {
    this.phase = phase;
  }

  static XAResource in(String phase) {
    return phase.equals("commit") ? new First() : new StallingResource(phase);
  }

  @Override
  public int prepare(Xid xid) {
    stallIn("prepare");
    return XA_OK;
  }

  @Override
  public void commit(Xid xid, boolean onePhase) {
    stallIn("commit");
  }

  private void stallIn(String reached) {
    if (phase.equals(reached)) {
      System.out.println("Stalled in " + phase);
      new Semaphore(0).acquireUninterruptibly();
    }
  }

  @Override
  public void start(Xid xid, int flags) {}

  @Override
  public void end(Xid xid, int flags) {}

  @Override
  public void rollback(Xid xid) {}

  @Override
  public void forget(Xid xid) {}

  @Override
  public Xid[] recover(int flags) {
    return new Xid[0];
  }

  @Override
  public boolean isSameRM(XAResource other) {
    return other == this;
  }

  @Override
  public int getTransactionTimeout() {
    return 0;
  }

  @Override
  public boolean setTransactionTimeout(int seconds) {
    return false;
  }

  private static final class First extends StallingResource implements FirstResource {
    First() {
      super("commit");
    }
  }
}
