package io.spillway.protocol.stomp.websocket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.spillway.config.Printable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers the HTTP request that opens a WebSocket, on any path, and then leaves the pipeline. Owned
 * by the socket's event loop.
 */
@SuppressWarnings("FutureReturnValueIgnored") // After a write that fails, the reading ends too.
public final class Handshake extends SimpleChannelInboundHandler<HttpObject> {
  /** A browser sends the cookies of every site on the broker's host. */
  private static final int MAX_HEADER_BYTES = 16 << 10;

  private static final int MAX_LINE_BYTES = 4 << 10;
  private static final String VERSION = "13";

  /** RFC 6455 has the server append this to the client's key. */
  private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

  private static final List<String> SUBPROTOCOLS =
      List.of("v12.stomp", "v11.stomp", "v10.stomp", "stomp");

  /** Learns what has come of a handshake. */
  public interface Outcome {
    void opened();

    /** The client has been answered, and its socket must be closed. */
    void refused(HttpResponseStatus status, String why);
  }

  private final OriginCheck origins;
  private final Outcome outcome;
  private @Nullable FullHttpResponse acceptance;
  private boolean refused;

  private Handshake(OriginCheck origins, Outcome outcome) {
    this.origins = origins;
    this.outcome = outcome;
  }

  /** Adds the handlers of a handshake to the end of a pipeline. */
  public static void addTo(ChannelPipeline pipeline, OriginCheck origins, Outcome outcome) {
    var limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_LINE_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    pipeline.addLast(new HttpRequestDecoder(limits), new Handshake(origins, outcome));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject part) {
    if (!refused && part instanceof HttpRequest request) {
      check(context, request);
    }
    if (acceptance != null && part instanceof LastHttpContent) {
      answer(context, acceptance);
      outcome.opened();
      context.pipeline().remove(this);
      context.pipeline().remove(HttpRequestDecoder.class);
    }
  }

  private void check(ChannelHandlerContext context, HttpRequest request) {
    HttpHeaders headers = request.headers();
    String key = headers.get(HttpHeaderNames.SEC_WEBSOCKET_KEY);
    String origin = headers.get(HttpHeaderNames.ORIGIN);
    List<String> offered =
        headers.getAll(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL).stream()
            .flatMap(list -> Stream.of(list.split(",", -1)))
            .map(String::strip)
            .toList();
    String subprotocol = SUBPROTOCOLS.stream().filter(offered::contains).findFirst().orElse(null);
    if (request.decoderResult().isFailure() || hasBody(request)) {
      refuse(
          context,
          HttpResponseStatus.BAD_REQUEST,
          "its HTTP request is malformed, has a body, or has over "
              + MAX_HEADER_BYTES
              + " bytes of headers");
    } else if (key == null
        || !headers.containsValue(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET, true)
        || !VERSION.equals(headers.get(HttpHeaderNames.SEC_WEBSOCKET_VERSION))) {
      refuse(
          context,
          HttpResponseStatus.UPGRADE_REQUIRED,
          "it seems to speak HTTP, and this port takes only a WebSocket for STOMP. The console and the HTTP API are on httpPort");
    } else if (!origins.allows(origin, headers.get(HttpHeaderNames.HOST))) {
      refuse(
          context,
          HttpResponseStatus.FORBIDDEN,
          "it is a page from " + Printable.quote(origin) + ", which is not among webSocketOrigins");
    } else if (subprotocol == null && !offered.isEmpty()) {
      refuse(
          context,
          HttpResponseStatus.BAD_REQUEST,
          "its WebSocket is for "
              + Printable.quote(String.join(", ", offered))
              + ", and not for STOMP");
    } else {
      acceptance = acceptanceOf(key, subprotocol);
    }
  }

  private static boolean hasBody(HttpRequest request) {
    return HttpUtil.isTransferEncodingChunked(request)
        || HttpUtil.getContentLength(request, 0L) > 0;
  }

  private static FullHttpResponse acceptanceOf(String key, @Nullable String subprotocol) {
    var response =
        new DefaultFullHttpResponse(
            HttpVersion.HTTP_1_1, HttpResponseStatus.SWITCHING_PROTOCOLS, Unpooled.EMPTY_BUFFER);
    response
        .headers()
        .set(HttpHeaderNames.UPGRADE, HttpHeaderValues.WEBSOCKET)
        .set(HttpHeaderNames.CONNECTION, "Upgrade")
        .set(HttpHeaderNames.SEC_WEBSOCKET_ACCEPT, proofOf(key));
    if (subprotocol != null) {
      response.headers().set(HttpHeaderNames.SEC_WEBSOCKET_PROTOCOL, subprotocol);
    }
    return response;
  }

  private static String proofOf(String key) {
    try {
      byte[] hash =
          MessageDigest.getInstance("SHA-1").digest((key + KEY_SUFFIX).getBytes(ISO_8859_1));
      return Base64.getEncoder().encodeToString(hash);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform has SHA-1.", e);
    }
  }

  private void refuse(ChannelHandlerContext context, HttpResponseStatus status, String why) {
    refused = true;
    ByteBuf text =
        Unpooled.copiedBuffer("The broker refused this client, because " + why + ".\n", UTF_8);
    var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, text);
    response
        .headers()
        .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8")
        .set("X-Content-Type-Options", "nosniff")
        .set(HttpHeaderNames.CONTENT_LENGTH, text.readableBytes())
        .set(HttpHeaderNames.SEC_WEBSOCKET_VERSION, VERSION)
        .set(HttpHeaderNames.CONNECTION, HttpHeaderValues.CLOSE);
    answer(context, response);
    outcome.refused(status, why);
  }

  private static void answer(ChannelHandlerContext context, FullHttpResponse response) {
    var encoder = new HttpResponseEncoder();
    context.pipeline().addBefore(context.name(), null, encoder);
    context.writeAndFlush(response);
    context.pipeline().remove(encoder);
  }
}
