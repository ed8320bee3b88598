package io.spillway.ra.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillway.link.BranchId;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.LocalTransactionException;
import java.util.UUID;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A local transaction, run as an XA branch that is never prepared. It costs the same one sync, and
 * needs no second session. Guarded by its monitor.
 */
final class OnePhaseTransaction implements LocalTransaction {
  /** "SPLW" in ASCII. */
  private static final int XID_FORMAT = 0x53504c57;

  private final XAResource resource;
  private @Nullable Xid current;

  OnePhaseTransaction(XAResource resource) {
    this.resource = resource;
  }

  @Override
  public synchronized void begin() throws ResourceException {
    if (current != null) {
      throw new LocalTransactionException("A local transaction has begun already.");
    }
    Xid xid =
        new BranchId(XID_FORMAT, UUID.randomUUID().toString().getBytes(UTF_8), new byte[] {1});
    try {
      resource.start(xid, XAResource.TMNOFLAGS);
    } catch (XAException e) {
      throw failed("begin", e);
    }
    current = xid;
  }

  @Override
  public synchronized void commit() throws ResourceException {
    Xid xid = take();
    try {
      resource.end(xid, XAResource.TMSUCCESS);
      resource.commit(xid, true);
    } catch (XAException e) {
      throw failed("commit", e);
    }
  }

  @Override
  public synchronized void rollback() throws ResourceException {
    if (current == null) {
      return; // A container may roll back after a commit that failed.
    }
    Xid xid = take();
    try {
      resource.end(xid, XAResource.TMFAIL);
      resource.rollback(xid);
    } catch (XAException e) {
      if (e.errorCode < XAException.XA_RBBASE && e.errorCode != XAException.XAER_NOTA) {
        throw failed("roll back", e);
      }
    }
  }

  private Xid take() throws ResourceException {
    Xid xid = current;
    if (xid == null) {
      throw new LocalTransactionException("No local transaction has begun.");
    }
    current = null;
    return xid;
  }

  private static ResourceException failed(String verb, XAException cause) {
    return new LocalTransactionException(
        "The local transaction could not " + verb + ". " + cause.getMessage(), cause);
  }
}
