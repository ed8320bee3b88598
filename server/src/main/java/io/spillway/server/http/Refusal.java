package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.admin.AdminException;
import java.io.IOException;
import java.util.Map;

/** Why a request is not served: a status, and a reason for the person who sent it. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  Refusal(HttpResponseStatus status, String reason) {
    super(reason, null, false, false);
    this.status = status.code();
  }

  static Refusal badRequest(String reason) {
    return new Refusal(HttpResponseStatus.BAD_REQUEST, reason);
  }

  static Refusal of(AdminException failure) {
    HttpResponseStatus status =
        switch (failure.reason()) {
          case BAD_REQUEST -> HttpResponseStatus.BAD_REQUEST;
          case FORBIDDEN -> HttpResponseStatus.FORBIDDEN;
          case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
          case CONFLICT -> HttpResponseStatus.CONFLICT;
          case UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
    return new Refusal(status, String.valueOf(failure.getMessage()));
  }

  void send(Reply reply) throws IOException {
    if (status == HttpResponseStatus.UNAUTHORIZED.code()) {
      reply.setHeader("WWW-Authenticate", "Basic realm=\"Spillway\", charset=\"UTF-8\"");
    }
    reply.sendJson(
        HttpResponseStatus.valueOf(status), Map.of("error", String.valueOf(getMessage())));
  }
}
