package io.spillway.protocol.spillway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.spillway.link.BrokerException;
import io.spillway.protocol.FrameEncoding;
import io.spillway.protocol.ServedSocket;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The way back to one client, on which its requests are answered. Safe for several threads. */
final class ClientSocket extends ServedSocket<FrameWriter> {
  private static final class Encoding implements FrameEncoding<FrameWriter> {
    @Override
    public int payloadBytes(FrameWriter frame) {
      return frame.payload().length;
    }

    @Override
    public int headBytes(FrameWriter frame) {
      return frame.headLength();
    }

    @Override
    public @Nullable ByteBuf write(FrameWriter frame, boolean large, ByteBuf buffer) {
      buffer.writeBytes(frame.head(), 0, frame.headLength());
      if (large) {
        return Unpooled.wrappedBuffer(frame.payload());
      }
      buffer.writeBytes(frame.payload());
      return null;
    }

    @Override
    public FrameWriter farewell(BrokerException failure) {
      return new FrameWriter(Op.FAILURE, 0).putFailure(failure);
    }
  }

  /** Handles a request, and puts its results in the reply. */
  interface RequestHandler {
    void handle(FrameWriter reply) throws XAException;
  }

  ClientSocket(Channel channel) {
    super(channel, new Encoding());
  }

  /** Runs a handler, and returns its reply or its refusal. */
  static FrameWriter answerTo(Frame request, RequestHandler handler) {
    try {
      FrameWriter reply = FrameWriter.answering(request, Op.REPLY);
      handler.handle(reply);
      return reply;
    } catch (BrokerException | XAException e) {
      return refusalOf(request, e);
    }
  }

  static FrameWriter refusalOf(Frame request, Exception failure) {
    return FrameWriter.answering(request, Op.FAILURE).putFailure(failure);
  }

  /** Rewords a failure for a client that knows no pointers, and so no reason that they bring. */
  static BrokerException forEarlierRelease(BrokerException failure) {
    return failure.isAboutBody()
        ? new BrokerException(
            BrokerException.Reason.UNAVAILABLE, String.valueOf(failure.getMessage()))
        : failure;
  }

  static BrokerException sessionClosed() {
    return new BrokerException(BrokerException.Reason.ILLEGAL_STATE, "The session is closed.");
  }

  /** Runs a handler, and sends its answer if the client wants one. */
  void answer(Frame request, RequestHandler handler) {
    sendAnswer(request, answerTo(request, handler));
  }

  /** Refuses a request for a {@link BrokerException}. Any other failure ends the connection. */
  void refuse(Frame request, Throwable thrown) {
    if (causeOf(thrown) instanceof BrokerException failure) {
      sendAnswer(request, refusalOf(request, failure));
    } else {
      fail(thrown);
    }
  }

  private void sendAnswer(Frame request, FrameWriter answer) {
    if (request.request() != 0 && !isClosed()) {
      out().add(answer);
      out().flushHere();
    }
  }
}
