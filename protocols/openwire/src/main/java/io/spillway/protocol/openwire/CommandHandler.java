package io.spillway.protocol.openwire;

import io.netty.buffer.ByteBuf;
import io.spillway.protocol.Certificates;
import io.spillway.protocol.ServedProtocol.Arrival;
import io.spillway.protocol.SocketHandler;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.openwire.codec.CommandDecoder;
import io.spillway.protocol.openwire.codec.Refusal;
import io.spillway.protocol.openwire.codec.WireFormat;
import org.apache.activemq.command.BrokerId;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.KeepAliveInfo;

/** Reads one client's commands, and passes them to its connection. Owned by the event loop. */
final class CommandHandler extends SocketHandler implements CommandDecoder.Sink {
  /** As Classic's own broker does, so that one or two may be late. */
  private static final int KEEP_ALIVES_PER_TIMEOUT = 3;

  private static final long LEAST_KEEP_ALIVE_MILLIS = 50;

  private final Server server;
  private final ClientSocket socket;
  private final Wire<Outbound> wire;
  private final ServedConnection connection;
  private final CommandDecoder decoder;
  private final boolean overLimit;
  private boolean negotiated;
  private boolean expectsKeepAlives;
  private boolean loginArrived;
  private boolean authenticated;
  private long sends;

  CommandHandler(
      Server server,
      ClientSocket socket,
      Wire<Outbound> wire,
      ServedConnection connection,
      Arrival arrival,
      boolean overLimit) {
    super(server.host().resources().settings(), socket, wire.inbound(), wire.outbound(), arrival);
    this.server = server;
    this.socket = socket;
    this.wire = wire;
    this.connection = connection;
    this.overLimit = overLimit;
    this.decoder = new CommandDecoder(this, server.host().maxMessageBytes());
    connection.whenAuthenticated(() -> socket.loop().execute(this::letIn));
  }

  private void letIn() {
    authenticated = true;
    decoder.loggedIn();
    readFrames();
  }

  @Override
  public void negotiated(WireFormat offered) {
    long timeoutMillis = server.host().resources().settings().heartbeatTimeout().toMillis();
    WireFormat format = offered.withInactivityAtMost(timeoutMillis);
    socket.greet(format);
    negotiated = true;
    var broker = new BrokerInfo();
    broker.setBrokerId(new BrokerId(server.host().broker().storeId())); // It decides isSameRM.
    broker.setBrokerName("Spillway");
    socket.send(broker);
    expectsKeepAlives = format.inactivityMillis() > 0;
    if (expectsKeepAlives) {
      long period = format.inactivityMillis() / KEEP_ALIVES_PER_TIMEOUT;
      repeat(Math.max(LEAST_KEEP_ALIVE_MILLIS, period), this::keepAlive);
    }
  }

  /**
   * It must never ask for an answer. Classic's client would write that without the lock that its
   * senders hold, and so now and then into the middle of a frame.
   */
  private void keepAlive() {
    if (channel().isWritable()) {
      socket.send(new KeepAliveInfo());
    }
  }

  @Override
  protected boolean decode(ByteBuf bytes) {
    return decoder.decode(bytes);
  }

  @Override
  public boolean admit(int frameBytes, boolean isMessage) {
    return wire.inbound().admitUnannounced(Request.heapOf(frameBytes, isMessage), isMessage);
  }

  @Override
  public void accept(Command command, int frameBytes) {
    wire.inbound().arrived();
    var request = Request.of(wire, command, frameBytes);
    sends += command.isMessage() ? 1 : 0;
    if (command instanceof KeepAliveInfo) {
      request.releaseNow();
      if (command.isResponseRequired()) {
        keepAlive();
      }
    } else if (command instanceof ConnectionInfo login) {
      loginArrived = true;
      server.unused().remove(socket);
      connection.logIn(request, login, Certificates.nameOfClient(channel()));
    } else {
      connection.accept(request, command);
    }
  }

  @Override
  public void refuse(Refusal refusal, int frameBytes) {
    wire.inbound().arrived();
    connection.refuse(Request.of(wire, refusal, frameBytes), refusal);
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
    return authenticated;
  }

  @Override
  protected boolean mayStayUnused() {
    return negotiated && !overLimit && server.unused().add(socket);
  }

  @Override
  protected long sends() {
    return sends;
  }

  @Override
  protected boolean expectsHeartbeats() {
    return expectsKeepAlives;
  }

  @Override
  protected void onClosed() {
    server.unused().remove(socket);
    connection.end(false, decoder.isInFrame());
  }
}
