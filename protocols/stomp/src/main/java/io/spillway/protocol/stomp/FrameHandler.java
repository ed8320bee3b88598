package io.spillway.protocol.stomp;

import io.netty.buffer.ByteBuf;
import io.spillway.protocol.Certificates;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.SocketHandler;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.FrameDecoder;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.websocket.WebSocketDecoder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads one client's frames, and passes them to its connection. Owned by the event loop. */
final class FrameHandler extends SocketHandler implements FrameDecoder.Sink, WebSocketDecoder.Sink {
  /** A client may be silent for so many of its intervals, since timers and networks run late. */
  private static final int SILENT_INTERVALS = 2;

  private final InboundAccount inbound;
  private final ClientSocket socket;
  private final ServedConnection connection;
  private final GatheringRoom room;
  private final FrameDecoder decoder;
  private final Duration patience;
  private final @Nullable WebSocketDecoder webSocket;
  private boolean loginArrived;
  private boolean loggedIn;
  private boolean hasSaidGoodbye;
  private long sends;
  private int silentChecks;

  FrameHandler(
      Wire<ServerFrame> wire,
      ClientSocket socket,
      ServedConnection connection,
      GatheringRoom room,
      Arrival arrival) {
    super(wire.host().resources().settings(), socket, wire.inbound(), wire.outbound(), arrival);
    this.inbound = wire.inbound();
    this.socket = socket;
    this.connection = connection;
    this.room = room;
    this.decoder = new FrameDecoder(this, wire.host().maxMessageBytes());
    this.patience = wire.host().resources().settings().loginTimeout();
    this.webSocket = arrival.webSocket() ? new WebSocketDecoder(this) : null;
  }

  @Override
  protected boolean decode(ByteBuf bytes) {
    silentChecks = 0;
    return webSocket == null ? decoder.decode(bytes) : webSocket.decode(bytes);
  }

  @Override
  public boolean onData(ByteBuf bytes) {
    return decoder.decode(bytes);
  }

  @Override
  public void onPing(byte[] payload) {
    socket.out().send(ServerFrame.raw(ServerFrame.Kind.PONG, payload));
  }

  /** A page that is closed sends this, and no DISCONNECT. */
  @Override
  public void onClose() {
    hasSaidGoodbye = true;
    socket.grace().stopWaiting();
    socket.closeInOrder(patience);
  }

  @Override
  public boolean mayGather(long bytes) {
    return room.take(inbound, bytes);
  }

  @Override
  public boolean admit(long heapBytes, boolean isSend) {
    return inbound.admitUnannounced(heapBytes, isSend);
  }

  @Override
  public void accept(ClientFrame frame) {
    inbound.arrived();
    sends += frame.command() == Command.SEND ? 1 : 0;
    hasSaidGoodbye |= frame.command() == Command.DISCONNECT;
    if (frame.command() == Command.CONNECT) {
      loginArrived = true;
      connection.logIn(
          frame,
          Certificates.nameOfClient(channel()),
          agreed -> socket.loop().execute(() -> letIn(agreed)));
    } else {
      connection.accept(frame);
    }
  }

  private void letIn(Heartbeats agreed) {
    if (!channel().isActive()) {
      return; // Nothing would cancel the timers.
    }
    loggedIn = true;
    decoder.loggedIn(socket.version());
    if (agreed.toClientMillis() > 0) {
      // A little early, since some clients allow no grace.
      repeat(agreed.toClientMillis() - agreed.toClientMillis() / 10, this::beat);
    }
    if (agreed.fromClientMillis() > 0) {
      repeat(agreed.fromClientMillis(), () -> checkHeard(agreed.fromClientMillis()));
    }
    readFrames();
  }

  private void beat() {
    if (channel().isWritable()) {
      socket.out().send(ServerFrame.HEARTBEAT);
    }
  }

  private void checkHeard(long intervalMillis) {
    silentChecks = inbound.isWaitingForRoom() || hasSaidGoodbye ? 0 : silentChecks + 1;
    if (silentChecks > SILENT_INTERVALS) {
      socket.drop("it has sent nothing for twice its heart-beat of " + intervalMillis + " ms");
    }
  }

  @Override
  protected void afterRead() {
    connection.start();
  }

  @Override
  protected boolean hasLoginArrived() {
    return loginArrived;
  }

  @Override
  protected boolean isLoggedIn() {
    return loggedIn;
  }

  @Override
  protected long sends() {
    return sends;
  }

  /** Each client has its own interval, or none. */
  @Override
  protected boolean expectsHeartbeats() {
    return false;
  }

  @Override
  protected boolean takesAnswers() {
    return socket.takesAnswers();
  }

  @Override
  protected void onClosed() {
    connection.end(hasSaidGoodbye, decoder.isInFrame());
  }
}
