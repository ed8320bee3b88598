package io.spillway.protocol.spillway;

import io.netty.channel.Channel;
import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import javax.transaction.xa.XAException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way back to one client: it answers requests, and closes the socket with one line in the log
 * if the client misbehaves. Safe for several threads.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
final class ClientSocket {
  private static final Logger LOG = LoggerFactory.getLogger(ClientSocket.class);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Handles a request, and puts its results in the reply. */
  interface RequestHandler {
    void handle(FrameWriter reply) throws XAException;
  }

  private final Channel channel;
  private final String address;
  private final OutboundFrames out;
  private final ReconnectGrace grace = new ReconnectGrace();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicLong lastWarningNanos = new AtomicLong(System.nanoTime() - WARNING_NANOS);

  ClientSocket(Channel channel) {
    this.channel = channel;
    this.address = String.valueOf(channel.remoteAddress()).replaceFirst("^/", "");
    this.out = new OutboundFrames(channel);
  }

  String address() {
    return address;
  }

  OutboundFrames out() {
    return out;
  }

  ReconnectGrace grace() {
    return grace;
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
      out.send(answer);
    }
  }

  static Throwable causeOf(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  /** Logs a failure that leaves the connection open, at most once in ten seconds. */
  void warn(String what, BrokerException failure) {
    long now = System.nanoTime();
    long last = lastWarningNanos.get();
    if (now - last >= WARNING_NANOS && lastWarningNanos.compareAndSet(last, now)) {
      LOG.warn("{} the client at {}. {}", what, address, failure.getMessage());
    }
  }

  /** Ends this connection, and no other, after a bad frame or a fault in the broker. */
  void fail(Throwable thrown) {
    Throwable cause = causeOf(thrown);
    if (cause instanceof ProtocolViolationException) {
      drop(String.valueOf(cause.getMessage()));
    } else if (hangUp()) {
      LOG.error("Closed the connection from {} after a failure in the broker", address, cause);
    }
  }

  /** Closes the socket, and tells the log and the client why. */
  void drop(String why) {
    drop(
        new BrokerException(
            BrokerException.Reason.UNAVAILABLE,
            "The broker closed the connection, because " + why + "."),
        why);
  }

  /** As {@link #drop(String)}, with words for the log that the client need not see. */
  void drop(BrokerException failure, String why) {
    if (closed.compareAndSet(false, true)) {
      LOG.warn("Closed the connection from {}: {}", address, why);
      out.send(new FrameWriter(Op.FAILURE, 0).putFailure(failure));
      channel.eventLoop().execute(channel::close); // After the write, without waiting for it.
    }
  }

  /** Closes the socket silently and through no fault of the client's. False if it was closed. */
  boolean hangUp() {
    grace.excuse();
    boolean wasOpen = closed.compareAndSet(false, true);
    if (wasOpen) {
      channel.close();
    }
    return wasOpen;
  }

  /** Learns that the socket has closed, and logs that if neither side had said so. */
  void noteClosed(boolean expected, boolean inFrame) {
    if (closed.compareAndSet(false, true) && (inFrame || !expected)) {
      LOG.warn(
          "Lost the connection from {}{}", address, inFrame ? " in the middle of a frame" : "");
    }
  }

  boolean isClosed() {
    return closed.get();
  }
}
