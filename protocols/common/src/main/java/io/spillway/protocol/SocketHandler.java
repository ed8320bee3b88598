package io.spillway.protocol;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelOutputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.link.BrokerException;
import io.spillway.protocol.ServedProtocol.Arrival;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The Netty handler of one client's socket. It reads frames as far as there is memory for them,
 * passes them on, and checks that the client is alive. Owned by the socket's event loop.
 */
@SuppressWarnings(
    "FutureReturnValueIgnored") // Nothing can be done about a write or close that fails.
public abstract class SocketHandler extends ChannelInboundHandlerAdapter {
  private final ListenerSettings settings;
  private final ServedSocket<?> socket;
  private final InboundAccount inbound;
  private final OutboundAccount outbound;
  private final Arrival arrival;
  private final Watchdog watchdog;
  private final Deque<ByteBuf> unread = new ArrayDeque<>(1);
  private final List<ScheduledFuture<?>> timers = new ArrayList<>(2);
  private @Nullable Channel channel;
  private boolean outputFailed;
  private boolean staysUnused;

  protected SocketHandler(
      ListenerSettings settings,
      ServedSocket<?> socket,
      InboundAccount inbound,
      OutboundAccount outbound,
      Arrival arrival) {
    this.settings = settings;
    this.socket = socket;
    this.inbound = inbound;
    this.outbound = outbound;
    this.arrival = arrival;
    this.watchdog = new Watchdog(settings.heartbeatTimeout());
    inbound.whenRoomIsGranted(this::readFrames);
  }

  /** Takes bytes until they run out, and returns true, or until a frame has to wait. */
  protected abstract boolean decode(ByteBuf bytes);

  /** Starts on the frames that have been decoded, which so share a turn. */
  protected abstract void afterRead();

  protected abstract boolean hasLoginArrived();

  protected abstract boolean isLoggedIn();

  /** Asked once, when the time for a login has run out: may the client stay without one? */
  protected boolean mayStayUnused() {
    return false;
  }

  /** Counts the messages that have arrived, which show that the client is at work. */
  protected abstract long sends();

  /** Sends whatever keeps a client answering, unless its protocol has timers of its own. */
  protected void sendHeartbeat() {}

  /** Tells whether silence means that the client has gone. */
  protected boolean expectsHeartbeats() {
    return true;
  }

  /** Tells whether the client reads its answers. One that does not gets to ask nothing more. */
  protected boolean takesAnswers() {
    return channel().isWritable();
  }

  protected abstract void onClosed();

  protected final Channel channel() {
    return requireNonNull(channel);
  }

  /** Runs a task on the event loop, again and again until the socket closes. */
  protected final void repeat(long periodMillis, Runnable task) {
    timers.add(
        channel()
            .eventLoop()
            .scheduleWithFixedDelay(task, periodMillis, periodMillis, TimeUnit.MILLISECONDS));
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    channel = context.channel();
    if (arrival.overLimit()) {
      String why = Listener.tooManyConnections(settings);
      socket.drop(new BrokerException(BrokerException.Reason.NO_ROOM, why), why);
      return;
    }
    repeat(watchdog.periodMillis(), this::checkAlive);
    timers.add(
        context
            .executor()
            .schedule(this::checkLogin, arrival.loginMillisLeft(), TimeUnit.MILLISECONDS));
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var bytes = (ByteBuf) message;
    watchdog.onRead(bytes.readableBytes());
    unread.add(bytes);
    readFrames();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    readFrames();
  }

  /** After a failed write, reading goes on to the end, since acknowledgements may be waiting. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelOutputShutdownEvent) {
      outputFailed = true;
      readFrames();
    }
  }

  /** Goes on reading, after a frame has had to wait. */
  protected final void readFrames() {
    try {
      while (!unread.isEmpty() && !socket.isClosed() && decode(unread.element())) {
        unread.remove().release();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      socket.fail(e);
    }
    afterRead();
    channel().config().setAutoRead(unread.isEmpty() && (outputFailed || takesAnswers()));
  }

  private void checkLogin() {
    staysUnused = !hasLoginArrived() && mayStayUnused();
    if (!hasLoginArrived() && !staysUnused) {
      socket.drop(
          "it did not log in within loginTimeout=" + Units.formatDuration(settings.loginTimeout()));
    }
  }

  private void checkAlive() {
    if (!isLoggedIn() && (!staysUnused || hasLoginArrived())) {
      return;
    }
    // Requests that have yet to be handled may settle the client's prefetched messages.
    boolean blocksOthers = inbound.blocksOthers() || (inbound.isIdle() && outbound.blocksOthers());
    long progress = sends() + socket.out().piecesWritten() + outbound.progress();
    watchdog.onRead(expectsHeartbeats() ? 0 : 1);
    String fault = watchdog.check(inbound.isWaitingForRoom(), blocksOthers, progress);
    if (fault != null) {
      socket.drop(fault);
    } else if (channel().isWritable()) {
      sendHeartbeat();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Throwable root =
        cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause;
    if (root instanceof NotSslRecordException) {
      socket.drop("it has stopped speaking TLS"); // The exception would show the client's bytes.
    } else if (root instanceof IOException && !(root instanceof SSLException)) {
      context.close(); // A reset is reported like any other end.
    } else {
      socket.drop(Printable.quote(root.toString()));
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    timers.forEach(timer -> timer.cancel(false));
    unread.forEach(ByteBuf::release);
    unread.clear();
    inbound.close();
    onClosed();
  }
}
