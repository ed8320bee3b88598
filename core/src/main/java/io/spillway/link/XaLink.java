package io.spillway.link;

import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * Completes XA branches, whichever connection began them. Each method is that of {@code
 * XAResource}.
 */
public interface XaLink {
  /** Equal for two links if and only if they reach the same broker. */
  String resourceManagerId();

  int prepare(Xid xid) throws XAException;

  void commit(Xid xid, boolean onePhase) throws XAException;

  void rollback(Xid xid) throws XAException;

  void forget(Xid xid) throws XAException;

  /** Returns the branches that are prepared or were decided by hand. */
  List<Xid> recover() throws XAException;
}
