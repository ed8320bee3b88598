package io.spillway.protocol.spillway;

import io.spillway.link.XaLink;
import io.spillway.protocol.spillway.ClientSocket.RequestHandler;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import javax.transaction.xa.Xid;

/** The requests of a transaction manager, which belong to no session. */
final class XaRequests {
  private XaRequests() {}

  /** A prepare or commit may find no room and be made again, so the frame is read beforehand. */
  static RequestHandler decode(Frame frame, XaLink xa, ClientSocket socket) {
    return switch (frame.op()) {
      case XA_PREPARE -> {
        Xid xid = frame.readXid();
        yield reply -> reply.putInt(xa.prepare(xid));
      }
      case XA_COMMIT -> {
        Xid xid = frame.readXid();
        boolean onePhase = frame.readFlag();
        yield reply -> xa.commit(xid, onePhase);
      }
      case XA_ROLLBACK -> reply -> xa.rollback(frame.readXid());
      case XA_FORGET -> reply -> xa.forget(frame.readXid());
      case XA_RECOVER ->
          reply -> {
            for (Xid xid : xa.recover()) {
              socket.out().add(FrameWriter.answering(frame, Op.ITEM).putXid(xid));
            }
          };
      default -> throw frame.unexpected();
    };
  }
}
