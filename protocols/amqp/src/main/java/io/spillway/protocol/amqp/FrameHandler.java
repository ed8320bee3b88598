package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.spillway.link.BrokerException;
import io.spillway.protocol.Certificates;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.ServedProtocol;
import io.spillway.protocol.SocketHandler;
import io.spillway.protocol.amqp.codec.FrameDecoder;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.Wire;
import io.spillway.wire.ProtocolViolationException;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** Reads one client's frames, and passes them to its connection. Owned by the event loop. */
final class FrameHandler extends SocketHandler implements FrameDecoder.Sink {
  private static final long LEAST_IDLE_MILLIS = 100;
  private static final int LEAST_MAX_FRAME_BYTES = 512;

  private final Wire<Outbound> wire;
  private final ServedConnection connection;
  private final FrameDecoder decoder = new FrameDecoder(this);
  private @Nullable SaslExchange sasl;
  private boolean loginArrived;
  private boolean opened;
  private boolean closeArrived;
  private long sends;

  FrameHandler(Wire<Outbound> wire, ServedConnection connection, ServedProtocol.Arrival arrival) {
    super(
        wire.host().resources().settings(),
        wire.socket(),
        wire.inbound(),
        wire.outbound(),
        arrival);
    this.wire = wire;
    this.connection = connection;
  }

  @Override
  protected boolean decode(ByteBuf bytes) {
    return decoder.decode(bytes);
  }

  @Override
  public void header(boolean isSasl) {
    wire.socket().out().send(new Outbound.ProtocolHeader(isSasl));
    if (isSasl) {
      sasl = new SaslExchange(wire.socket(), Certificates.nameOfClient(channel()));
      sasl.offerMechanisms();
    }
  }

  @Override
  public boolean admit(long heapBytes, boolean isTransfer) {
    return wire.inbound().admitUnannounced(heapBytes, isTransfer);
  }

  @Override
  public void accept(InboundFrame frame, long heapBytes, boolean isTransfer) {
    if (opened) {
      wire.inbound().arrived();
      sends += isTransfer ? 1 : 0;
      closeArrived |= frame.body() instanceof Close;
      connection.accept(new Request(wire, heapBytes, isTransfer), frame);
    } else if (frame.body() instanceof SaslPerformative step) {
      takeSasl(step);
    } else if (frame.body() instanceof Open open) {
      open(open);
    } else {
      throw new ProtocolViolationException("its first frame is not an open");
    }
  }

  private void takeSasl(SaslPerformative step) {
    try {
      Credentials credentials = requireNonNull(sasl).take(step);
      if (credentials != null) {
        connection.logIn(credentials, pauseUntil(decoder::resumeWithHeader));
      }
    } catch (BrokerException e) {
      decoder.pause();
      wire.socket().drop(e, "its login was refused. " + e.getMessage());
    }
  }

  private void open(Open open) {
    long idleMillis = open.getIdleTimeout();
    if (open.getMaxFrameSize() < LEAST_MAX_FRAME_BYTES
        || (idleMillis > 0 && idleMillis < LEAST_IDLE_MILLIS)) {
      throw new ProtocolViolationException(
          "it asked for a max-frame-size below %d bytes or an idle-time-out below %d ms"
              .formatted(LEAST_MAX_FRAME_BYTES, LEAST_IDLE_MILLIS));
    }
    Credentials withoutSasl =
        sasl != null ? null : new Credentials(null, null, Certificates.nameOfClient(channel()));
    connection.open(open, withoutSasl, pauseUntil(() -> letIn(idleMillis)));
  }

  /** Stops reading for a step of the login, and returns what any thread runs once that is done. */
  private Runnable pauseUntil(Runnable resume) {
    loginArrived = true;
    decoder.pause();
    return () ->
        wire.socket()
            .loop()
            .execute(
                () -> {
                  if (!wire.socket().isClosed()) {
                    resume.run();
                    readFrames();
                  }
                });
  }

  private void letIn(long idleMillis) {
    opened = true;
    decoder.resumeLoggedIn();
    // While sends wait for a full queue, the socket must still be read for acknowledgements.
    wire.inbound().allowUnannouncedSends(Long.MAX_VALUE);
    if (idleMillis > 0) {
      repeat(idleMillis / 2, this::keepAlive);
    }
  }

  private void keepAlive() {
    if (channel().isWritable()) {
      wire.socket().out().send(new Outbound.Heartbeat());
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
    return opened;
  }

  @Override
  protected long sends() {
    return sends;
  }

  @Override
  protected void onClosed() {
    connection.end(closeArrived, decoder.isInFrame());
  }
}
