package io.spillway.protocol.spillway;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.WouldBlock;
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

/** One remote session's sends and their credit. Owned by the session's executor. */
final class ServedSends {
  private static final int CREDIT_STEP_BYTES = Protocol.SEND_WINDOW_BYTES / 4;

  private final int sessionNumber;
  private final PendingReplies replies;

  /** Bytes that have arrived and have not been given back as credit. The event loop adds to it. */
  private final AtomicInteger uncreditedBytes = new AtomicInteger();

  private int handledBytes;

  /** Why a pipelined send found no room. Those already behind it would only wait as long again. */
  private @Nullable BrokerException noRoom;

  /** The last failure of a streamed send that the client has been told of. */
  private @Nullable BrokerException reported;

  /** Why a send failed that the client takes to be part of its transaction. */
  private @Nullable BrokerException missingSend;

  ServedSends(int sessionNumber, PendingReplies replies) {
    this.sessionNumber = sessionNumber;
    this.replies = replies;
  }

  /** Counts a send as it arrives, on the event loop. */
  void checkCredit(Frame frame) {
    if (uncreditedBytes.getAndAdd(creditFor(frame)) > 2 * Protocol.SEND_WINDOW_BYTES) {
      throw new ProtocolViolationException("it sent more than it had credit for");
    }
  }

  private static int creditFor(Frame frame) {
    int size = frame.payload().length;
    return size > Protocol.SMALL_PAYLOAD_BYTES ? 0 : size + Protocol.SEND_OVERHEAD_BYTES;
  }

  /** Returns the call that a frame asks for, which may throw {@link WouldBlock}. */
  Runnable decode(Frame frame, HostSession host) {
    boolean pipelined = frame.readFlag();
    long number = frame.readLong();
    EncodedMessage message = frame.readMessage();
    noRoom = pipelined ? noRoom : null;
    return () -> {
      try {
        send(frame, host, message, number, pipelined);
      } catch (BrokerException e) {
        noRoom = pipelined && e.reason() == BrokerException.Reason.NO_ROOM ? e : null;
        refuse(frame, host, e);
      }
      grantCredit(frame, number);
    };
  }

  private void send(
      Frame frame, HostSession host, EncodedMessage message, long number, boolean pipelined) {
    if (noRoom != null) {
      host.noteRefused(number);
      throw noRoom;
    }
    Address destination = message.destination();
    Completion completion =
        number == 0 ? host.send(destination, message) : host.send(destination, message, number);
    if (frame.request() != 0) {
      boolean mayPipeline = pipelined || host.allowsPipelining(destination);
      replies.add(frame, completion, FrameWriter.answering(frame, Op.REPLY).putFlag(mayPipeline));
    }
  }

  private void grantCredit(Frame frame, long number) {
    handledBytes += creditFor(frame);
    if (handledBytes >= CREDIT_STEP_BYTES) {
      uncreditedBytes.addAndGet(-handledBytes);
      replies.add(new FrameWriter(Op.CREDIT, sessionNumber).putInt(handledBytes).putLong(number));
      handledBytes = 0;
    }
  }

  private void refuse(Frame frame, HostSession host, BrokerException failure) {
    boolean inTransaction = frame.request() == 0 && host.isInTransaction();
    if (inTransaction
        && missingSend == null
        && failure.reason() != BrokerException.Reason.ROLLED_BACK) {
      missingSend = failure;
      host.noteMissingSend();
    }
    if (frame.request() != 0 || !failure.equals(reported)) {
      reported = frame.request() == 0 ? failure : reported;
      replies.add(ClientSocket.refusalOf(frame, failure).putFlag(inTransaction));
    }
  }

  Completion commit(HostSession host, long number) {
    BrokerException cause = missingSend;
    if (cause != null) {
      rollback(host);
      throw new BrokerException(
          cause.reason() == BrokerException.Reason.NO_ROOM
              ? cause.reason()
              : BrokerException.Reason.ROLLED_BACK,
          "The transaction was rolled back, because one of its sends failed. "
              + cause.getMessage());
    }
    return host.commit(number);
  }

  void rollback(HostSession host) {
    missingSend = null;
    host.rollback();
  }

  void endBranch(HostSession host, Xid xid, int flags) throws XAException {
    BrokerException cause = missingSend;
    try {
      host.endBranch(xid, cause == null ? flags : XAResource.TMFAIL);
    } finally {
      missingSend = host.isInTransaction() ? cause : null;
    }
    if (cause != null && flags != XAResource.TMFAIL) {
      throw XaErrors.of(
          XAException.XA_RBOTHER,
          "The XA branch was rolled back, because one of its sends failed. " + cause.getMessage());
    }
  }
}
