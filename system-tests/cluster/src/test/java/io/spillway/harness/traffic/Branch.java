package io.spillway.harness.traffic;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.spillway.link.BranchId;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * An XA branch, driven as a transaction manager would: a decision is repeated until it is heard.
 */
final class Branch {
  private static final Duration RETRY = Duration.ofMillis(50);

  private final XAResource resource;
  private final Xid xid =
      new BranchId(1, UUID.randomUUID().toString().getBytes(US_ASCII), new byte[0]);
  private boolean ended;

  private interface Decision {
    void tell() throws XAException;
  }

  private Branch(XAResource resource) {
    this.resource = resource;
  }

  static Branch start(XAResource resource) throws XAException {
    var branch = new Branch(resource);
    resource.start(branch.xid, XAResource.TMNOFLAGS);
    return branch;
  }

  /** Returns false if the branch did nothing. */
  boolean prepare() throws XAException {
    ended = true;
    resource.end(xid, XAResource.TMSUCCESS);
    return resource.prepare(xid) == XAResource.XA_OK;
  }

  void commit() {
    insist(() -> resource.commit(xid, false));
  }

  void rollBack() {
    if (!ended) {
      try {
        resource.end(xid, XAResource.TMFAIL);
      } catch (XAException expected) {
        // The rollback follows in any case.
      }
    }
    insist(() -> resource.rollback(xid));
  }

  /**
   * A branch that the broker does not know may have been finished by an earlier attempt. If it has
   * been lost instead, the checker misses its messages.
   */
  private static void insist(Decision decision) {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        decision.tell();
        return;
      } catch (XAException e) {
        if (e.errorCode == XAException.XAER_NOTA
            || (e.errorCode >= XAException.XA_RBBASE && e.errorCode <= XAException.XA_RBEND)) {
          return;
        }
        if (e.errorCode != XAException.XAER_RMFAIL) {
          throw new IllegalStateException("A decision was refused with " + e.errorCode, e);
        }
        LockSupport.parkNanos(RETRY.toNanos());
      }
    }
  }
}
