package io.spillway.server.http;

import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.spillway.protocol.Certificates;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole request, copied out of the connection's buffers.
 *
 * @param address the client's
 * @param certified whether the client has shown a certificate that is trusted
 * @param certifiedName the common name in the client's certificate, if it has shown one
 */
@SuppressWarnings("ArrayRecordComponent") // It is read once, and never compared.
record Request(
    HttpMethod method,
    QueryStringDecoder target,
    HttpHeaders headers,
    byte[] body,
    String address,
    boolean certified,
    @Nullable String certifiedName) {

  static Request of(FullHttpRequest message, Channel channel) {
    return new Request(
        message.method(),
        QueryStringDecoder.builder().semicolonIsNormalChar(true).build(message.uri()),
        message.headers(),
        ByteBufUtil.getBytes(message.content()),
        String.valueOf(channel.remoteAddress()).replaceFirst("^/", ""),
        Certificates.isShown(channel),
        Certificates.nameOfClient(channel));
  }

  String path() {
    return target.rawPath();
  }

  boolean isRead() {
    return method.equals(HttpMethod.GET) || method.equals(HttpMethod.HEAD);
  }

  /** No other site can add this header, since the server allows no cross-origin request. */
  boolean isFromConsole() {
    return headers.contains("X-Spillway-Console");
  }

  /** Returns a header that may be given once at most. */
  @Nullable String header(String name) {
    List<String> values = headers.getAll(name);
    if (values.size() > 1) {
      throw HttpError.badRequest("The header " + name + " is given more than once.");
    }
    return values.isEmpty() ? null : values.get(0);
  }
}
