package io.spillway.protocol.spillway;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.spillway.config.ListenerSettings;
import io.spillway.protocol.Certificates;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.SocketHandler;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;

/** Reads one client's frames, and passes them to its connection. Owned by the event loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a write that fails.
final class ConnectionHandler extends SocketHandler implements FrameDecoder.Sink {
  private static final int PINGS_PER_LEADER_TIMEOUT = 4;

  private final long leaderTimeoutMillis;
  private final ClientSocket socket;
  private final InboundAccount inbound;
  private final ServedConnection connection;
  private final FrameDecoder decoder = new FrameDecoder(this);
  private long sends;
  private boolean loginArrived;

  ConnectionHandler(
      ListenerSettings settings,
      ClientSocket socket,
      InboundAccount inbound,
      OutboundAccount outbound,
      ServedConnection connection,
      Arrival arrival) {
    super(settings, socket, inbound, outbound, arrival);
    this.leaderTimeoutMillis = settings.leaderTimeout().toMillis();
    this.socket = socket;
    this.inbound = inbound;
    this.connection = connection;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    context.writeAndFlush(Unpooled.wrappedBuffer(Protocol.greeting()));
    super.channelActive(context);
    if (leaderTimeoutMillis > 0) {
      repeat(leaderTimeoutMillis / PINGS_PER_LEADER_TIMEOUT, this::sendHeartbeat);
    }
  }

  @Override
  protected boolean decode(ByteBuf bytes) {
    return decoder.decode(bytes);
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
    if (frame.payload().length > 0 && frame.op() != Op.SEND && frame.op() != Op.UPLOAD_PIECE) {
      throw new ProtocolViolationException("a " + frame.op() + " frame has a payload");
    } else if (loginArrived && inbound.arrived()) {
      sends += frame.payload().length > 0 ? 1 : 0;
      connection.accept(frame);
    } else if (frame.op() == Op.LOGIN && !loginArrived) {
      loginArrived = true;
      connection.logIn(frame, Certificates.nameOfClient(channel()));
    } else {
      throw frame.unexpected();
    }
  }

  @Override
  protected void afterRead() {
    connection.startSessions();
  }

  @Override
  protected boolean hasLoginArrived() {
    return loginArrived;
  }

  @Override
  protected boolean isLoggedIn() {
    return connection.isLoggedIn();
  }

  @Override
  protected long sends() {
    return sends;
  }

  @Override
  protected void sendHeartbeat() {
    if (connection.isLoginAnswered() && channel().isWritable()) {
      socket.out().send(new FrameWriter(Op.PING, 0));
    }
  }

  @Override
  protected void onClosed() {
    socket.noteClosed(!connection.isLoggedIn() || connection.isEnding(), decoder.isInFrame());
    connection.end(true);
  }
}
