package io.spillway.remote;

import io.spillway.link.BrokerException;
import io.spillway.link.XaErrors;
import io.spillway.link.XaLink;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.List;
import java.util.function.Supplier;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;

/**
 * Completes XA branches on a remote broker. A call whose reply is lost is not repeated: it fails as
 * unavailable, and the transaction manager's recovery finds out what happened.
 */
final class RemoteXa implements XaLink {
  private final Supplier<ClientTransport> transport;
  private volatile String storeId;

  RemoteXa(Supplier<ClientTransport> transport) {
    this.transport = transport;
    this.storeId = transport.get().loginReply().storeId();
  }

  @Override
  public String resourceManagerId() {
    return storeId;
  }

  @Override
  public int prepare(Xid xid) throws XAException {
    return call(transport(), frame(Op.XA_PREPARE, 0, xid)).readInt();
  }

  @Override
  public void commit(Xid xid, boolean onePhase) throws XAException {
    call(transport(), frame(Op.XA_COMMIT, 0, xid).putFlag(onePhase));
  }

  @Override
  public void rollback(Xid xid) throws XAException {
    call(transport(), frame(Op.XA_ROLLBACK, 0, xid));
  }

  @Override
  public void forget(Xid xid) throws XAException {
    call(transport(), frame(Op.XA_FORGET, 0, xid));
  }

  @Override
  public List<Xid> recover() {
    return transport().send(new FrameWriter(Op.XA_RECOVER, 0)).awaitItems().stream()
        .map(Frame::readXid)
        .toList();
  }

  private ClientTransport transport() {
    ClientTransport current = transport.get();
    storeId = current.loginReply().storeId();
    return current;
  }

  static FrameWriter frame(Op op, int session, Xid xid) throws XAException {
    if (xid.getGlobalTransactionId() == null) {
      throw XaErrors.of(XAException.XAER_INVAL, "The Xid has no global transaction id.");
    }
    return new FrameWriter(op, session).putXid(xid);
  }

  static Frame call(ClientTransport transport, FrameWriter request) throws XAException {
    try {
      return transport.call(request);
    } catch (BrokerException e) {
      if (e.getCause() instanceof XAException refusal) {
        throw XaErrors.of(refusal.errorCode, String.valueOf(refusal.getMessage()));
      }
      throw e;
    }
  }
}
