package io.spillway.protocol;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.spillway.link.BrokerException;
import io.spillway.wire.ProtocolViolationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The way back to one client: it carries frames, and closes the socket with one line in the log if
 * the client misbehaves. Safe for several threads.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
public class ServedSocket<F> {
  private static final Logger LOG = LoggerFactory.getLogger(ServedSocket.class);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Channel channel;
  private final FrameEncoding<F> encoding;
  private final String address;
  private final OutboundFrames<F> out;
  private final ReconnectGrace grace = new ReconnectGrace();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final AtomicLong lastWarningNanos = new AtomicLong(System.nanoTime() - WARNING_NANOS);

  public ServedSocket(Channel channel, FrameEncoding<F> encoding) {
    this.encoding = encoding;
    this.channel = channel;
    this.address = Listener.addressOf(channel);
    this.out = new OutboundFrames<>(channel, encoding);
  }

  public String address() {
    return address;
  }

  public OutboundFrames<F> out() {
    return out;
  }

  public EventLoop loop() {
    return channel.eventLoop();
  }

  public ReconnectGrace grace() {
    return grace;
  }

  public static Throwable causeOf(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  /** Logs a failure that leaves the connection open, at most once in ten seconds. */
  public void warn(String what, BrokerException failure) {
    long now = System.nanoTime();
    long last = lastWarningNanos.get();
    if (now - last >= WARNING_NANOS && lastWarningNanos.compareAndSet(last, now)) {
      LOG.warn("{} the client at {}. {}", what, address, failure.getMessage());
    }
  }

  /** Ends this connection, and no other, after a bad frame or a fault in the broker. */
  public void fail(Throwable thrown) {
    Throwable cause = causeOf(thrown);
    if (cause instanceof ProtocolViolationException) {
      drop(String.valueOf(cause.getMessage()));
    } else if (hangUp()) {
      LOG.error("Closed the connection from {} after a failure in the broker", address, cause);
    }
  }

  /** Closes the socket, and tells the log and the client why. */
  public void drop(String why) {
    drop(
        new BrokerException(
            BrokerException.Reason.UNAVAILABLE,
            "The broker closed the connection, because " + why + "."),
        why);
  }

  /** As {@link #drop(String)}, with words for the log that the client need not see. */
  public void drop(BrokerException failure, String why) {
    if (closed.compareAndSet(false, true)) {
      // A refused login is in the audit log, where its rate is limited.
      if (failure.reason() == BrokerException.Reason.SECURITY) {
        LOG.debug("Closed the connection from {}: {}", address, why);
      } else {
        LOG.warn("Closed the connection from {}: {}", address, why);
      }
      out.closeAfter(encoding.farewell(failure));
    }
  }

  /** Closes the socket silently and through no fault of the client's. False if it was closed. */
  public boolean hangUp() {
    grace.excuse();
    boolean wasOpen = closed.compareAndSet(false, true);
    if (wasOpen) {
      channel.close();
    }
    return wasOpen;
  }

  /** Learns that the socket has closed, and logs that if neither side had said so. */
  public void noteClosed(boolean expected, boolean inFrame) {
    if (closed.compareAndSet(false, true) && (inFrame || !expected)) {
      LOG.warn(
          "Lost the connection from {}{}", address, inFrame ? " in the middle of a frame" : "");
    }
  }

  public boolean isClosed() {
    return closed.get();
  }
}
