package io.spillway.server.http;

import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.CookieHeaderNames;
import io.netty.handler.codec.http.cookie.DefaultCookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieEncoder;
import org.jspecify.annotations.Nullable;

/**
 * Carries a session's token. It names no path, so a browser keeps it for the folder of the login
 * request, which is also right under a proxy's prefix.
 *
 * @param tls whether the server itself speaks HTTPS
 */
record SessionCookie(boolean tls) {
  @Nullable String read(Request request) {
    String name = nameFor(request);
    return request.headers().getAll("Cookie").stream()
        .flatMap(header -> ServerCookieDecoder.STRICT.decodeAll(header).stream())
        .filter(cookie -> cookie.name().equals(name))
        .map(Cookie::value)
        .findFirst()
        .orElse(null);
  }

  void set(Request request, Response response, String token) {
    send(request, response, token, Cookie.UNDEFINED_MAX_AGE);
  }

  void clear(Request request, Response response) {
    send(request, response, "", 0);
  }

  private void send(Request request, Response response, String value, long maxAgeSeconds) {
    var cookie = new DefaultCookie(nameFor(request), value);
    cookie.setHttpOnly(true);
    cookie.setSameSite(CookieHeaderNames.SameSite.Strict);
    // A proxy in front may be what speaks HTTPS.
    cookie.setSecure(tls || String.valueOf(request.header("Origin")).startsWith("https:"));
    cookie.setMaxAge(maxAgeSeconds);
    response.setHeader("Set-Cookie", ServerCookieEncoder.STRICT.encode(cookie));
  }

  /** A host's ports share their cookies, and one browser may be logged in to several brokers. */
  private static String nameFor(Request request) {
    String host = String.valueOf(request.header("Host"));
    String port = host.substring(host.lastIndexOf(':') + 1);
    return port.matches("\\d{1,5}") ? "spillway-session-" + port : "spillway-session";
  }
}
