package io.spillway.server.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.TooLongHttpContentException;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.spillway.config.Printable;
import io.spillway.config.Units;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One HTTP connection. A worker answers its requests, one at a time. Its state is owned by the I/O
 * thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
final class HttpConnection extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final Logger LOG = LoggerFactory.getLogger(HttpConnection.class);

  /** Room for the longest name of a queue, however it is encoded, and a selector. */
  private static final int MAX_LINE_BYTES = 64 << 10;

  private static final int MAX_HEADER_BYTES = 16 << 10;
  private static final int MAX_BODY_BYTES = 64 << 10;

  /** A client that pipelines more finds the connection closed, and by HTTP's rules asks again. */
  private static final int MAX_PENDING = 2;

  /** Closing a socket with bytes unread resets it, and the client would lose the reason. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  private final Channel channel;
  private final RequestHandler handler;
  private final Executor workers;
  private final Duration idleTimeout;
  private final Deque<Response.Sender> pending = new ArrayDeque<>(MAX_PENDING);
  private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();
  private @Nullable Future<?> deadline;
  private boolean closing;
  private boolean lingers;

  HttpConnection(Channel channel, RequestHandler handler, Executor workers, Duration idleTimeout) {
    this.channel = channel;
    this.handler = handler;
    this.workers = workers;
    this.idleTimeout = idleTimeout;
  }

  /** The action runs once the socket is closed and its worker is done, so that both are limited. */
  void install(Runnable onClosed) {
    closed.thenRun(onClosed);
    var limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_LINE_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    channel.pipeline().addLast(new HttpServerCodec(limits), new Aggregator(), this);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    closeAfter(idleTimeout);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    cancelDeadline();
    if (pending.isEmpty()) {
      closed.complete(null);
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest message) {
    closing |= pending.size() == MAX_PENDING;
    if (closing) {
      return;
    }
    cancelDeadline();
    boolean canChunk = message.protocolVersion().equals(HttpVersion.HTTP_1_1);
    boolean keepAlive =
        canChunk && HttpUtil.isKeepAlive(message) && message.decoderResult().isSuccess();
    closing = !keepAlive;
    var response = new Response(channel, canChunk, keepAlive);
    if (message.decoderResult().isSuccess()) {
      Request request = Request.of(message, channel);
      pending.add(() -> handler.answer(request, response));
    } else {
      HttpError error = errorOf(message.decoderResult().cause());
      lingers = true;
      pending.add(() -> error.send(response));
    }
    if (pending.size() == 1) {
      answerNext();
    }
  }

  private void answerNext() {
    Response.Sender answer = pending.element();
    workers.execute(
        () -> {
          try {
            answer.send();
          } catch (IOException | RuntimeException | OutOfMemoryError e) {
            LOG.debug("Could not answer {}", channel.remoteAddress(), e);
            channel.close();
          } finally {
            if (!channel.eventLoop().isShuttingDown()) {
              channel.eventLoop().execute(this::answered);
            }
          }
        });
  }

  private void answered() {
    pending.remove();
    if (!channel.isActive()) {
      closed.complete(null);
    } else if (!pending.isEmpty()) {
      answerNext();
    } else if (closing) {
      closeAfter(lingers ? LINGER : Duration.ZERO);
    } else {
      closeAfter(idleTimeout);
    }
  }

  private void closeAfter(Duration time) {
    deadline =
        channel.eventLoop().schedule(() -> channel.close(), time.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  private static HttpError errorOf(Throwable cause) {
    if (cause instanceof TooLongHttpLineException) {
      return tooLong(HttpResponseStatus.REQUEST_URI_TOO_LONG, "first line", MAX_LINE_BYTES);
    } else if (cause instanceof TooLongHttpHeaderException) {
      return tooLong(
          HttpResponseStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "headers", MAX_HEADER_BYTES);
    } else if (cause instanceof TooLongHttpContentException) {
      return tooLong(HttpResponseStatus.REQUEST_ENTITY_TOO_LARGE, "body", MAX_BODY_BYTES);
    }
    String why = Printable.quote(String.valueOf(cause.getMessage()));
    return HttpError.badRequest("This is not an HTTP request: " + why + ".");
  }

  private static HttpError tooLong(HttpResponseStatus status, String part, int limit) {
    return new HttpError(
        status, "A request's " + part + " may have at most " + Units.formatSize(limit) + ".");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    // Not the message: that of a failed handshake quotes the bytes, which may hold a password.
    LOG.debug("Closed the connection from {}: {}", channel.remoteAddress(), cause.getClass());
    channel.close();
  }

  /** Passes a body that is too long on as a failure, where Netty would answer with no reason. */
  private static final class Aggregator extends HttpObjectAggregator {
    Aggregator() {
      super(MAX_BODY_BYTES);
    }

    @Override
    protected @Nullable Object newContinueResponse(
        HttpMessage start, int maxContentLength, ChannelPipeline pipeline) {
      return isContentLengthInvalid(start, maxContentLength)
          ? null
          : super.newContinueResponse(start, maxContentLength, pipeline);
    }

    @Override
    protected void handleOversizedMessage(ChannelHandlerContext context, HttpMessage oversized) {
      var failed = new DefaultFullHttpRequest(oversized.protocolVersion(), HttpMethod.POST, "/");
      failed.setDecoderResult(DecoderResult.failure(new TooLongHttpContentException()));
      context.fireChannelRead(failed);
    }
  }
}
