package io.spillway.server.net;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.XaErrors;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** One remote session's sends. Owned by its lane, but for the count of credit. */
final class ServedSends {
  private static final int CREDIT_STEP_BYTES = Protocol.SEND_WINDOW_BYTES / 4;

  private final ServedSession session;
  private final ConnectionHandler handler;
  private final PendingReplies replies;
  private final AtomicInteger uncreditedBytes = new AtomicInteger();
  private int handledBytes;

  /** Why a pipelined send found no room. Those already behind it would only wait as long again. */
  private @Nullable BrokerException noRoom;

  /** The last failure of a streamed send that the client has been told of. */
  private @Nullable BrokerException reported;

  /** Why a send failed that the client took to be part of its transaction. */
  private @Nullable BrokerException missing;

  ServedSends(ServedSession session, PendingReplies replies) {
    this.replies = replies;
    this.session = session;
    this.handler = session.handler;
  }

  /** Counts a send as it arrives, on the I/O thread. */
  void checkCredit(Frame frame) {
    if (uncreditedBytes.getAndAdd(creditFor(frame)) > 2 * Protocol.SEND_WINDOW_BYTES) {
      throw new ProtocolViolationException("it sent more than it had credit for");
    }
  }

  private static int creditFor(Frame frame) {
    int size = frame.payload().length;
    return size > Protocol.SMALL_PAYLOAD_BYTES ? 0 : size + Protocol.SEND_OVERHEAD_BYTES;
  }

  /** Tells whether the client knows that only the disk could make a send wait. */
  static boolean isPipelined(Frame frame) {
    return frame.peekFlag();
  }

  void send(Frame frame) {
    boolean pipelined = frame.readFlag();
    long number = frame.readLong();
    EncodedMessage message = frame.readMessage();
    if (!pipelined) {
      replies.answerAll();
      noRoom = null;
    }
    try {
      submit(frame, message, number, pipelined);
    } catch (BrokerException e) {
      noRoom = pipelined && e.reason() == BrokerException.Reason.NO_ROOM ? e : null;
      refuse(frame, e);
    }
    handledBytes += creditFor(frame);
    if (handledBytes >= CREDIT_STEP_BYTES) {
      replies.answerAll();
      uncreditedBytes.addAndGet(-handledBytes);
      handler.out.send(
          new FrameWriter(Op.CREDIT, session.number).putInt(handledBytes).putLong(number));
      handledBytes = 0;
    }
  }

  private void submit(Frame frame, EncodedMessage message, long number, boolean pipelined) {
    HostSession host = session.host();
    if (noRoom != null) {
      host.noteRefused(number);
      throw noRoom;
    }
    Address destination = message.destination();
    Completion completion =
        number == 0 ? host.send(destination, message) : host.send(destination, message, number);
    if (frame.request() != 0) {
      boolean takesStream = pipelined || host.takesStream(destination);
      replies.add(frame, completion, FrameWriter.answering(frame, Op.REPLY).putFlag(takesStream));
    }
  }

  private void refuse(Frame frame, BrokerException failure) {
    boolean inTransaction = frame.request() == 0 && session.host().isInTransaction();
    if (inTransaction
        && missing == null
        && failure.reason() != BrokerException.Reason.ROLLED_BACK) {
      missing = failure;
      session.host().noteMissingSend();
    }
    if (frame.request() != 0 || !failure.equals(reported)) {
      reported = frame.request() == 0 ? failure : reported;
      replies.answerAll();
      if (!handler.hasHungUp()) {
        handler.out.send(Answers.refusal(frame, failure).putFlag(inTransaction));
      }
    }
  }

  Completion commit(long number) {
    BrokerException cause = missing;
    if (cause != null) {
      rollback();
      throw new BrokerException(
          cause.reason() == BrokerException.Reason.NO_ROOM
              ? cause.reason()
              : BrokerException.Reason.ROLLED_BACK,
          "The transaction was rolled back, because one of its sends failed. "
              + cause.getMessage());
    }
    return session.host().commit(number);
  }

  void rollback() {
    missing = null;
    session.host().rollback();
  }

  void endBranch(Xid xid, int flags) throws XAException {
    BrokerException cause = missing;
    try {
      session.host().endBranch(xid, cause == null ? flags : XAResource.TMFAIL);
    } finally {
      missing = session.host().isInTransaction() ? cause : null;
    }
    if (cause != null && flags != XAResource.TMFAIL) {
      throw XaErrors.of(
          XAException.XA_RBOTHER,
          "The XA branch was rolled back, because one of its sends failed. " + cause.getMessage());
    }
  }
}
