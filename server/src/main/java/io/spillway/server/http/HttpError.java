package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.admin.AdminException;
import java.io.IOException;
import java.util.Map;

/** Why a request is not served: a status, and a reason for the person who sent it. */
final class HttpError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;

  HttpError(HttpResponseStatus status, String reason) {
    super(reason, null, false, false);
    this.status = status.code();
  }

  static HttpError badRequest(String reason) {
    return new HttpError(HttpResponseStatus.BAD_REQUEST, reason);
  }

  /** A browser offers to log in only after a 401, so a client that could log in gets that. */
  static HttpError of(AdminException failure, boolean couldLogIn) {
    HttpResponseStatus status =
        switch (failure.reason()) {
          case BAD_REQUEST -> HttpResponseStatus.BAD_REQUEST;
          case FORBIDDEN ->
              couldLogIn ? HttpResponseStatus.UNAUTHORIZED : HttpResponseStatus.FORBIDDEN;
          case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
          case CONFLICT -> HttpResponseStatus.CONFLICT;
          case UNAVAILABLE -> HttpResponseStatus.SERVICE_UNAVAILABLE;
        };
    return new HttpError(status, String.valueOf(failure.getMessage()));
  }

  /** The console gets a scheme that no browser knows, so that none opens its own login box. */
  void send(Request request, Response response) throws IOException {
    if (status == HttpResponseStatus.UNAUTHORIZED.code()) {
      response.setHeader(
          "WWW-Authenticate",
          request.isFromConsole() ? "Session" : "Basic realm=\"Spillway\", charset=\"UTF-8\"");
    }
    send(response);
  }

  void send(Response response) throws IOException {
    response.sendJson(
        HttpResponseStatus.valueOf(status), Map.of("error", String.valueOf(getMessage())));
  }
}
