package io.spillway.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.spillway.config.ListenerSettings;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.config.WireProtocol;
import io.spillway.link.BrokerAbsence;
import io.spillway.protocol.RefusalLog.Fault;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a new client's first bytes, hands its socket to the protocol that they begin, and leaves
 * the pipeline. Owned by the socket's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
final class ProtocolDetector extends ChannelInboundHandlerAdapter implements ServedProtocol.Client {
  private static final int SHOWN_BYTES = 8;

  /** How often a client that waits for a broker looks for one. */
  private static final long RETRY_MILLIS = 10;

  private final Channel channel;
  private final ListenerSettings settings;
  private final Set<WireProtocol> spoken;
  private final Admission admission;
  private final RefusalLog refusals;
  private final boolean overLimit;
  private final long acceptedNanos = System.nanoTime();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final Deque<ByteBuf> unread = new ArrayDeque<>(1);
  private String firstBytes = "";
  private @Nullable Signature recognised;
  private boolean refused;
  private @Nullable ScheduledFuture<?> timer;
  private ServedProtocol.@Nullable Client served;

  ProtocolDetector(
      Channel channel,
      ListenerSettings settings,
      Set<WireProtocol> spoken,
      Admission admission,
      RefusalLog refusals,
      boolean overLimit) {
    this.channel = channel;
    this.settings = settings;
    this.spoken = spoken;
    this.admission = admission;
    this.refusals = refusals;
    this.overLimit = overLimit;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    long millis = settings.loginTimeout().toMillis();
    timer =
        context
            .executor()
            .schedule(
                this::giveUp,
                overLimit ? Math.min(millis, ServedProtocol.Arrival.OVER_LIMIT_MILLIS) : millis,
                TimeUnit.MILLISECONDS);
    channel.closeFuture().addListener(closed -> onClosed());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    var bytes = (ByteBuf) message;
    // TLS may pass on bytes after the close, and those must not reach a protocol.
    if (refused || ended.isDone()) {
      bytes.release();
      return;
    }
    unread.add(bytes);
    if (recognised != null) {
      return;
    }
    int wanted = Math.min(bytes.readableBytes(), Signature.MAX_BYTES - firstBytes.length());
    firstBytes += bytes.toString(bytes.readerIndex(), wanted, ISO_8859_1);
    recognised = Signature.of(firstBytes);
    if (recognised != null && spoken.contains(recognised.protocol())) {
      admit(context, recognised);
    } else if (recognised != null) {
      refuse(recognised);
    }
  }

  /**
   * Hands the socket over, or refuses it for want of a broker. While one is about to appear, the
   * client is kept waiting instead, since its own pause before the next attempt could be long.
   */
  private void admit(ChannelHandlerContext context, Signature signature) {
    if (refused || ended.isDone()) {
      return;
    }
    long usedMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - acceptedNanos);
    long loginMillis = settings.loginTimeout().toMillis();
    var arrival =
        new ServedProtocol.Arrival(
            overLimit, Math.max(0, loginMillis - usedMillis), signature == Signature.HTTP_GET);
    served = admission.serve(signature, channel, arrival);
    if (served != null) {
      handOver(context, served);
      return;
    }
    BrokerAbsence absence = admission.absence();
    if (usedMillis < Math.min(absence.patience().toMillis(), loginMillis / 2)) {
      channel.config().setAutoRead(false);
      context
          .executor()
          .schedule(() -> admit(context, signature), RETRY_MILLIS, TimeUnit.MILLISECONDS);
    } else {
      // It is not logged: every failover client of a cluster comes by its followers.
      refused = true;
      channel.config().setAutoRead(true); // Bytes left unread would turn the close into a reset.
      channel.writeAndFlush(Admission.refusal(signature, absence));
      context.executor().execute(channel::close);
    }
  }

  private void handOver(ChannelHandlerContext context, ServedProtocol.Client client) {
    requireNonNull(timer).cancel(false);
    client.ended().whenComplete((nothing, thrown) -> ended.complete(null));
    channel.config().setAutoRead(true);
    context.fireChannelActive();
    while (!unread.isEmpty()) {
      context.fireChannelRead(unread.remove());
    }
    context.pipeline().remove(this);
  }

  private void refuse(Signature signature) {
    if (signature == Signature.TLS) {
      // Plain text makes a TLS client report the cause, where a bare close would not.
      channel.writeAndFlush(Unpooled.copiedBuffer("This port has no TLS.\r\n", ISO_8859_1));
    }
    String speaks = "it seems to speak " + signature.title();
    refuse(
        signature,
        switch (signature) {
          case SPILLWAY, CLUSTER, OPENWIRE, AMQP, STOMP ->
              speaks + ", which is not among this port's protocols";
          case CORE -> speaks + ". Give that application Spillway's jar in place of Artemis's";
          case HTTP -> speaks + ". The console and the HTTP API are on httpPort";
          case HTTP_GET ->
              speaks
                  + ". A WebSocket needs stomp among this port's protocols. The console and the HTTP API are on httpPort";
          case TLS -> "it began a TLS handshake, and this listener has no keyStore";
          case UNKNOWN -> "it speaks no known protocol, as it began with " + shownBytes();
          default -> speaks + ", which Spillway does not";
        });
  }

  private String shownBytes() {
    return Printable.quote(firstBytes.substring(0, Math.min(firstBytes.length(), SHOWN_BYTES)));
  }

  private void giveUp() {
    if (overLimit) {
      refuse(Fault.OVER_LIMIT, Listener.tooManyConnections(settings));
    } else {
      refuse(
          Fault.SILENT,
          "it sent %s, and did not log in within loginTimeout=%s"
              .formatted(
                  firstBytes.isEmpty() ? "nothing" : "only " + shownBytes(),
                  Units.formatDuration(settings.loginTimeout())));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Throwable root =
        cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause;
    if (root instanceof NotSslRecordException) {
      // The exception shows the client's bytes, which may be a password.
      refuse(Fault.NO_TLS, "it does not speak TLS, and this listener needs ssl://");
    } else if (root instanceof IOException && !(root instanceof SSLException)) {
      channel.close(); // A health check may end with a reset.
    } else {
      refuse(Fault.BAD_TLS, Printable.quote(root.toString()));
    }
  }

  private void refuse(Object kind, String why) {
    if (!refused) {
      refused = true;
      refusals.note(kind, Listener.addressOf(channel), why);
      channel.close();
    }
  }

  private void onClosed() {
    requireNonNull(timer).cancel(false);
    if (served == null) {
      unread.forEach(ByteBuf::release);
      unread.clear();
      ended.complete(null);
    }
  }

  @Override
  public void hangUp() {
    channel
        .eventLoop()
        .execute(
            () -> {
              if (served != null) {
                served.hangUp();
              } else {
                refused = true;
                channel.close();
              }
            });
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }
}
