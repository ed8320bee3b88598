package io.spillway.broker;

import io.spillway.broker.destination.User;
import io.spillway.broker.transaction.XaBranch;
import io.spillway.broker.transaction.XaBranches;
import io.spillway.link.BranchId;
import io.spillway.link.XaErrors;
import java.util.HashMap;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** The XA branch that a session works in, and those it has suspended. Guarded by its monitor. */
final class BranchAssociation {
  private final XaBranches branches;
  private final User user;
  private final Map<BranchId, XaBranch> suspended = new HashMap<>();
  private volatile @Nullable XaBranch active;
  private boolean sendIsMissing;

  BranchAssociation(XaBranches branches, User user) {
    this.user = user;
    this.branches = branches;
  }

  @Nullable XaBranch active() {
    return active;
  }

  synchronized void start(Xid xid, int flags, int timeoutSeconds) throws XAException {
    BranchId id = branches.idOf(xid);
    if (flags != XAResource.TMNOFLAGS
        && flags != XAResource.TMJOIN
        && flags != XAResource.TMRESUME) {
      throw XaErrors.of(
          XAException.XAER_INVAL, "start takes TMNOFLAGS, TMJOIN or TMRESUME, not " + flags + ".");
    }
    XaBranch current = active;
    if (current != null) {
      boolean again = flags == XAResource.TMNOFLAGS && current.xid().equals(id);
      throw XaErrors.of(
          again ? XAException.XAER_DUPID : XAException.XAER_PROTO,
          "This session is still working in XA branch " + current.xid() + ".");
    }
    XaBranch branch =
        flags == XAResource.TMNOFLAGS
            ? branches.begin(id, timeoutSeconds, user)
            : branches.find(id, user);
    if ((flags == XAResource.TMRESUME) != branch.equals(suspended.get(id))) {
      throw XaErrors.of(
          XAException.XAER_PROTO,
          "XA branch " + id + " can be resumed if and only if this session has suspended it.");
    }
    if (flags == XAResource.TMRESUME) {
      branch.checkActive();
    } else {
      branch.enter();
    }
    suspended.remove(id);
    active = branch;
  }

  synchronized void end(Xid xid, int flags) throws XAException {
    BranchId id = branches.idOf(xid);
    if (flags != XAResource.TMSUCCESS
        && flags != XAResource.TMFAIL
        && flags != XAResource.TMSUSPEND) {
      throw XaErrors.of(
          XAException.XAER_INVAL, "end takes TMSUCCESS, TMFAIL or TMSUSPEND, not " + flags + ".");
    }
    XaBranch branch = active;
    if (branch != null && branch.xid().equals(id)) {
      active = null;
      sendIsMissing = false;
    } else if (flags != XAResource.TMSUSPEND && suspended.containsKey(id)) {
      branch = suspended.remove(id);
    } else {
      branches.find(id, user);
      throw XaErrors.of(
          XAException.XAER_PROTO, "This session is not working in XA branch " + id + ".");
    }
    if (flags == XAResource.TMSUSPEND) {
      branch.checkActive(); // The session still counts, so the branch cannot be prepared yet.
      suspended.values().removeIf(XaBranch::isOver);
      suspended.put(id, branch);
    } else {
      branch.leave(flags == XAResource.TMFAIL);
    }
  }

  /** Notes that a send failed after its client had taken it to be part of the active branch. */
  synchronized void noteMissingSend() {
    sendIsMissing = active != null;
  }

  /**
   * Ends the session's work in its branches.
   *
   * @param byApplication true leaves the active branch to its transaction manager, or its timeout;
   *     false rolls it back, since some of its work may never have arrived
   */
  synchronized void close(boolean byApplication) {
    XaBranch branch = active;
    active = null;
    suspended.values().forEach(XaBranch::detach);
    suspended.clear();
    if (branch == null) {
      return;
    }
    if (byApplication && !sendIsMissing) {
      branch.detach();
    } else {
      branch.abandonWork();
    }
  }
}
