package io.spillway.server.http;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The answer to one request, written by a worker. A long one goes a chunk at a time, as the client
 * takes it, so it is never in the heap as a whole.
 */
final class Response {
  private static final int CHUNK_BYTES = 64 << 10;
  private static final long SEND_SECONDS = 60;

  /** Trusted types make a browser refuse to turn any string into markup. */
  private static final Map<String, String> SECURITY_HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
              + "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
              + "require-trusted-types-for 'script'; trusted-types 'none'",
          "X-Content-Type-Options",
          "nosniff",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Referrer-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  /** Makes and sends a response, on a worker. */
  interface Sender {
    void send() throws IOException;
  }

  /** What a response says. */
  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  private final Channel channel;
  private final boolean canChunk;
  private final HttpResponse head =
      new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
  private boolean begun;

  Response(Channel channel, boolean canChunk, boolean keepAlive) {
    this.channel = channel;
    this.canChunk = canChunk;
    SECURITY_HEADERS.forEach(head.headers()::set);
    HttpUtil.setKeepAlive(head, keepAlive);
  }

  void setHeader(String name, String value) {
    head.headers().set(name, value);
  }

  void sendJson(HttpResponseStatus status, Object value) throws IOException {
    send(status, "application/json", out -> Json.write(value, out));
  }

  void send(HttpResponseStatus status, String contentType, Body body) throws IOException {
    if (begun) {
      throw new IOException("Part of another answer has been sent.");
    }
    head.setStatus(status);
    setHeader("Content-Type", contentType);
    var chunks = new ChunkStream();
    body.writeTo(chunks);
    chunks.finish();
  }

  private final class ChunkStream extends OutputStream {
    private final long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(SEND_SECONDS);
    private ByteBuf chunk = Unpooled.buffer();

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      chunk.writeBytes(bytes, offset, length);
      if (chunk.readableBytes() >= CHUNK_BYTES) {
        if (!begun) {
          HttpUtil.setTransferEncodingChunked(head, canChunk);
        }
        transmit(new DefaultHttpContent(chunk));
      }
    }

    void finish() throws IOException {
      if (!begun) {
        HttpUtil.setContentLength(head, chunk.readableBytes());
      }
      transmit(new DefaultLastHttpContent(chunk));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // If the head fails, so does what follows it.
    private void transmit(HttpObject content) throws IOException {
      chunk = Unpooled.buffer();
      if (!begun) {
        begun = true;
        channel.write(head);
      }
      ChannelFuture written = channel.writeAndFlush(content);
      written.awaitUninterruptibly(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (!written.isSuccess()) {
        throw new IOException("The client did not take its answer.", written.cause());
      }
    }
  }
}
