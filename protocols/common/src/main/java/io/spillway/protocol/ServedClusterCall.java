package io.spillway.protocol;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.DefaultChannelPromise;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.util.concurrent.ImmediateEventExecutor;
import io.spillway.config.Printable;
import io.spillway.wire.ClusterCall;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Protocol;
import io.spillway.wire.ProtocolViolationException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection that makes one {@link ClusterCall}. It belongs to no broker, so a follower answers
 * it too, and it outlives the change of leader that it may ask for. Owned by its event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
final class ServedClusterCall extends ByteToMessageDecoder implements ServedProtocol.Client {
  private static final Logger LOG = LoggerFactory.getLogger(ServedClusterCall.class);
  private static final int PREFIX_BYTES = Protocol.GREETING_BYTES + Protocol.LENGTHS_BYTES;

  private final HostServer server;
  private final BrokerThreads threads;
  private final Channel channel;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private boolean arrived;

  /** One that is over {@code maxConnections} is served too, so that an operator can always look. */
  ServedClusterCall(
      HostServer server, BrokerThreads threads, Channel channel, ServedProtocol.Arrival arrival) {
    this.server = server;
    this.threads = threads;
    this.channel = channel;
    var timer =
        channel
            .eventLoop()
            .schedule(this::closeIfSilent, arrival.loginMillisLeft(), TimeUnit.MILLISECONDS);
    channel
        .closeFuture()
        .addListener(
            closed -> {
              timer.cancel(false);
              ended.complete(null);
            });
  }

  private void closeIfSilent() {
    if (!arrived) {
      hangUp();
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (arrived) {
      in.skipBytes(in.readableBytes());
    } else if (in.readableBytes() >= PREFIX_BYTES) {
      int start = in.readerIndex();
      int version = in.getInt(start + Integer.BYTES);
      if (version != Protocol.VERSION) {
        throw new ProtocolViolationException("it speaks protocol version " + version);
      }
      int headBytes = in.getInt(start + Protocol.GREETING_BYTES);
      int payloadBytes = in.getInt(start + Protocol.GREETING_BYTES + Integer.BYTES);
      Frame.checkLengths(headBytes, payloadBytes, ClusterCall.MAX_REQUEST_BYTES, 0);
      if (in.readableBytes() >= PREFIX_BYTES + headBytes) {
        byte[] head = new byte[headBytes];
        in.skipBytes(PREFIX_BYTES).readBytes(head);
        start(ClusterCall.read(new Frame(head, new byte[0])));
      }
    }
  }

  private void start(ClusterCall call) {
    arrived = true;
    var login = new Credentials(call.user(), call.password(), Certificates.nameOfClient(channel));
    String address = Listener.addressOf(channel);
    threads.pool(BrokerThreads.Pool.CLUSTER).execute(() -> answer(call, login, address));
  }

  private void answer(ClusterCall call, Credentials login, String address) {
    if (channel.isActive()) {
      FrameWriter reply =
          call.serve(() -> server.clusterAs(login, address), () -> server.reloadAs(login, address));
      // The call may have outlasted the event loop, which then runs no listener.
      var written = new DefaultChannelPromise(channel, ImmediateEventExecutor.INSTANCE);
      channel.writeAndFlush(
          Admission.greetingAnd(reply), written.addListener(ChannelFutureListener.CLOSE));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, @Nullable Throwable cause) {
    if (!arrived) {
      arrived = true;
      String why = Printable.quote(String.valueOf(cause));
      LOG.warn("Closed the connection from {}: {}", Listener.addressOf(channel), why);
    }
    hangUp();
  }

  @Override
  public void hangUp() {
    channel.close();
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }
}
