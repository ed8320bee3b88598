package io.spillway.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.util.concurrent.ScheduledFuture;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's socket: it reads frames as far as there is room, keeps watch, and ends the
 * connection with one line in the log if the client misbehaves. Its state is owned by its I/O
 * thread.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // Nothing can be done about a write or close that fails.
final class ConnectionHandler extends ChannelInboundHandlerAdapter implements FrameDecoder.Sink {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionHandler.class);
  private static final long WARNING_NANOS = TimeUnit.SECONDS.toNanos(10);

  final ListenerResources resources;
  final RelayLoop loop;
  final Outbound out;
  final Intake intake;
  final String address;
  private final Channel channel;
  private final boolean oneTooMany;
  private final FrameDecoder decoder = new FrameDecoder(this);
  private final Watchdog watchdog;
  private final ServedConnection connection;
  private final Deque<ByteBuf> unread = new ArrayDeque<>(1);
  private final List<ScheduledFuture<?>> timers = new ArrayList<>(2);
  private final AtomicBoolean hungUp = new AtomicBoolean();
  private final AtomicLong lastWarningNanos = new AtomicLong(System.nanoTime() - WARNING_NANOS);
  private long smallFrames;
  private boolean loginArrived;
  private boolean outputFailed;

  ConnectionHandler(ListenerResources resources, Channel channel, boolean oneTooMany) {
    this.resources = resources;
    this.channel = channel;
    this.address = String.valueOf(channel.remoteAddress()).replaceFirst("^/", "");
    this.oneTooMany = oneTooMany;
    this.loop = (RelayLoop) channel.eventLoop();
    this.out = new Outbound(channel);
    this.intake = new Intake(resources, loop, this::readOn);
    this.watchdog = new Watchdog(resources.settings.heartbeatTimeout());
    this.connection = new ServedConnection(this);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    channel.writeAndFlush(Unpooled.wrappedBuffer(Protocol.greeting()));
    if (oneTooMany) {
      refuse(
          new BrokerException(
              BrokerException.Reason.NO_ROOM,
              "The broker has as many connections as it may (maxConnections="
                  + resources.settings.maxConnections()
                  + ")."));
      return;
    }
    long period = watchdog.periodMillis();
    timers.add(loop.scheduleWithFixedDelay(this::keepWatch, period, period, TimeUnit.MILLISECONDS));
    timers.add(
        loop.schedule(
            this::checkLogin, resources.settings.loginTimeout().toMillis(), TimeUnit.MILLISECONDS));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var bytes = (ByteBuf) message;
    watchdog.onRead(bytes.readableBytes());
    unread.add(bytes);
    readOn();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    readOn();
  }

  /** After a failed write, it reads on to the end, since acknowledgements may be waiting there. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelOutputShutdownEvent) {
      outputFailed = true;
      readOn();
    }
  }

  /** A client that does not read its answers gets to ask nothing more. */
  private void readOn() {
    guard(
        () -> {
          while (!unread.isEmpty() && !hungUp.get() && decoder.decode(unread.element())) {
            unread.remove().release();
          }
        });
    connection.startLanes();
    channel.config().setAutoRead(unread.isEmpty() && (outputFailed || channel.isWritable()));
  }

  @Override
  public boolean admit(int headBytes, int payloadBytes) {
    if (!connection.isLoggedIn()) {
      Frame.checkLengths(headBytes, payloadBytes, Protocol.MAX_LOGIN_BYTES, 0);
      return true;
    }
    Frame.checkLengths(
        headBytes,
        payloadBytes,
        Protocol.MAX_HEAD_BYTES,
        resources.broker.settings().maxMessageSize());
    return intake.admit(headBytes, payloadBytes);
  }

  @Override
  public void accept(Frame frame) {
    if (frame.payload().length > 0 && frame.op() != Op.SEND) {
      throw new ProtocolViolationException("a " + frame.op() + " frame has a payload");
    } else if (loginArrived && intake.arrived()) {
      smallFrames += frame.op() == Op.SEND ? 1 : 0;
      connection.accept(frame);
    } else if (frame.op() == Op.LOGIN && !loginArrived) {
      loginArrived = true;
      resources.workers.execute(
          () -> guard(() -> connection.logIn(frame, Certificates.nameOfClient(channel))));
    } else {
      throw frame.unexpected();
    }
  }

  private void checkLogin() {
    if (!loginArrived) {
      drop(
          "it did not log in within loginTimeout="
              + Units.formatDuration(resources.settings.loginTimeout()));
    }
  }

  private void keepWatch() {
    if (!connection.isLoggedIn()) {
      return;
    }
    // While its requests wait for us, it may have settled its loans without our knowing.
    boolean inTheWay = intake.isInTheWay() || (intake.isIdle() && connection.loans.isInTheWay());
    String verdict =
        watchdog.check(
            intake.isInLine(),
            inTheWay,
            smallFrames + out.piecesWritten() + connection.loans.settlements());
    if (verdict != null) {
      drop(verdict);
    } else if (channel.isWritable()) {
      out.send(new FrameWriter(Op.PING, 0));
    }
  }

  /** Logs a failure that leaves the connection open, at most once in ten seconds. */
  void warn(String what, BrokerException failure) {
    long now = System.nanoTime();
    long last = lastWarningNanos.get();
    if (now - last >= WARNING_NANOS && lastWarningNanos.compareAndSet(last, now)) {
      LOG.warn("{} the client at {}. {}", what, address, failure.getMessage());
    }
  }

  /** Runs a task. Whatever it throws costs this connection, and no other. */
  void guard(Runnable task) {
    try {
      task.run();
    } catch (ProtocolViolationException e) {
      drop(String.valueOf(e.getMessage()));
    } catch (RuntimeException | OutOfMemoryError e) {
      if (hangUp()) {
        LOG.error("Closed the connection from {} after a failure in the broker", address, e);
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Throwable root =
        cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause;
    if (root instanceof NotSslRecordException) {
      drop("it does not speak TLS, and this listener needs ssl://"); // Its bytes may be a password.
    } else if (root instanceof IOException && !(root instanceof SSLException)) {
      channel.close(); // A reset is reported like any other end.
    } else {
      drop(Printable.quote(root.toString()));
    }
  }

  /** Closes the connection, and tells the log and the client why. */
  void drop(String why) {
    refuse(
        new BrokerException(
            BrokerException.Reason.UNAVAILABLE,
            "The broker closed the connection, because " + why + "."),
        why);
  }

  void refuse(BrokerException failure) {
    refuse(failure, String.valueOf(failure.getMessage()));
  }

  /** As {@link #drop}, with words for the log that the client need not see. */
  void refuse(BrokerException failure, String why) {
    if (hungUp.compareAndSet(false, true)) {
      LOG.warn("Closed the connection from {}: {}", address, why);
      out.send(new FrameWriter(Op.FAILURE, 0).putFailure(failure));
      loop.execute(channel::close); // After the write, without waiting for it.
    }
  }

  /**
   * Closes the socket without a word and through no fault of the client's, and tells whether it was
   * still open.
   */
  boolean hangUp() {
    connection.departure.excuse();
    boolean first = hungUp.compareAndSet(false, true);
    if (first) {
      channel.close();
    }
    return first;
  }

  boolean hasHungUp() {
    return hungUp.get();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (hungUp.compareAndSet(false, true)
        && (decoder.isInFrame() || (connection.isLoggedIn() && !connection.isEnding()))) {
      LOG.warn(
          "Lost the connection from {}{}",
          address,
          decoder.isInFrame() ? " in the middle of a frame" : "");
    }
    timers.forEach(timer -> timer.cancel(false));
    unread.forEach(ByteBuf::release);
    unread.clear();
    intake.close();
    connection.end(true, () -> {});
  }

  void whenEnded(Runnable action) {
    connection.ended.thenRun(action);
  }

  boolean awaitEnd(long nanos) {
    return connection.ended.copy().completeOnTimeout(false, nanos, TimeUnit.NANOSECONDS).join();
  }
}
