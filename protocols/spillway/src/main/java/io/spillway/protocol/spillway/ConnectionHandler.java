package io.spillway.protocol.spillway;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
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
import io.spillway.protocol.Certificates;
import io.spillway.protocol.Listener;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.Watchdog;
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
final class ConnectionHandler extends ChannelInboundHandlerAdapter implements FrameDecoder.Sink {
  private final ListenerSettings settings;
  private final ClientSocket socket;
  private final InboundAccount inbound;
  private final OutboundAccount outbound;
  private final ServedConnection connection;
  private final Arrival arrival;
  private final FrameDecoder decoder = new FrameDecoder(this);
  private final Watchdog watchdog;
  private final Deque<ByteBuf> unread = new ArrayDeque<>(1);
  private final List<ScheduledFuture<?>> timers = new ArrayList<>(2);
  private @Nullable Channel channel;
  private long sends;
  private boolean loginArrived;
  private boolean outputFailed;

  ConnectionHandler(
      ListenerSettings settings,
      ClientSocket socket,
      InboundAccount inbound,
      OutboundAccount outbound,
      ServedConnection connection,
      Arrival arrival) {
    this.settings = settings;
    this.socket = socket;
    this.inbound = inbound;
    this.outbound = outbound;
    this.connection = connection;
    this.arrival = arrival;
    this.watchdog = new Watchdog(settings.heartbeatTimeout());
    inbound.whenRoomIsGranted(this::readFrames);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    channel = context.channel();
    context.writeAndFlush(Unpooled.wrappedBuffer(Protocol.greeting()));
    if (arrival.overLimit()) {
      String why = Listener.tooManyConnections(settings);
      socket.drop(new BrokerException(BrokerException.Reason.NO_ROOM, why), why);
      return;
    }
    long period = watchdog.periodMillis();
    timers.add(
        context
            .executor()
            .scheduleWithFixedDelay(this::checkAlive, period, period, TimeUnit.MILLISECONDS));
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

  private void readFrames() {
    try {
      while (!unread.isEmpty() && !socket.isClosed() && decoder.decode(unread.element())) {
        unread.remove().release();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      socket.fail(e);
    }
    connection.startSessions();
    // A client that does not read its answers gets to ask nothing more.
    requireNonNull(channel)
        .config()
        .setAutoRead(unread.isEmpty() && (outputFailed || channel.isWritable()));
  }

  @Override
  public boolean admit(int headBytes, int payloadBytes) {
    if (!connection.isLoggedIn()) {
      Frame.checkLengths(headBytes, payloadBytes, Protocol.MAX_LOGIN_BYTES, 0);
      return true;
    }
    return inbound.admit(headBytes, payloadBytes);
  }

  @Override
  public void accept(Frame frame) {
    if (frame.payload().length > 0 && frame.op() != Op.SEND) {
      throw new ProtocolViolationException("a " + frame.op() + " frame has a payload");
    } else if (loginArrived && inbound.arrived()) {
      sends += frame.op() == Op.SEND ? 1 : 0;
      connection.accept(frame);
    } else if (frame.op() == Op.LOGIN && !loginArrived) {
      loginArrived = true;
      connection.logIn(frame, Certificates.nameOfClient(requireNonNull(channel)));
    } else {
      throw frame.unexpected();
    }
  }

  private void checkLogin() {
    if (!loginArrived) {
      socket.drop(
          "it did not log in within loginTimeout=" + Units.formatDuration(settings.loginTimeout()));
    }
  }

  private void checkAlive() {
    if (!connection.isLoggedIn()) {
      return;
    }
    // Requests that have yet to be handled may settle the client's prefetched messages.
    boolean blocksOthers = inbound.blocksOthers() || (inbound.isIdle() && outbound.blocksOthers());
    long progress = sends + socket.out().piecesWritten() + outbound.progress();
    String fault = watchdog.check(inbound.isWaitingForRoom(), blocksOthers, progress);
    if (fault != null) {
      socket.drop(fault);
    } else if (requireNonNull(channel).isWritable()) {
      socket.out().send(new FrameWriter(Op.PING, 0));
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
    socket.noteClosed(!connection.isLoggedIn() || connection.isEnding(), decoder.isInFrame());
    timers.forEach(timer -> timer.cancel(false));
    unread.forEach(ByteBuf::release);
    unread.clear();
    inbound.close();
    connection.end(true);
  }
}
