package io.spillway.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.broker.Accounts;
import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Finds out who is behind a request, by the same rules as for a JMS client. */
final class Authentication {
  private static final String SCHEME = "Basic ";

  private Authentication() {}

  /**
   * Returns the user, or null for an anonymous client that is let in. {@link Accounts} remembers a
   * proven password, so only a user's first request pays for the slow hash or the JAAS login.
   */
  static @Nullable Identity userOf(Request request, Accounts accounts) {
    String header = request.header("Authorization");
    if (header == null && request.certifiedName() != null) {
      return Identity.named(request.certifiedName());
    }
    String[] login = header == null ? new String[] {"", ""} : loginIn(header);
    try {
      return accounts.authenticate(login[0], login[1], request.address());
    } catch (BrokerException e) {
      String reason = String.valueOf(e.getMessage());
      if (e.reason() != BrokerException.Reason.SECURITY) {
        throw new HttpError(HttpResponseStatus.SERVICE_UNAVAILABLE, reason);
      }
      throw new HttpError(HttpResponseStatus.UNAUTHORIZED, reason);
    }
  }

  private static String[] loginIn(String header) {
    if (!header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw malformed();
    }
    byte[] decoded;
    try {
      decoded = Base64.getDecoder().decode(header.substring(SCHEME.length()).strip());
    } catch (IllegalArgumentException e) {
      throw malformed();
    }
    String[] login = new String(decoded, UTF_8).split(":", 2);
    if (login.length != 2) {
      throw malformed();
    }
    return login;
  }

  private static HttpError malformed() {
    return new HttpError(
        HttpResponseStatus.UNAUTHORIZED,
        "The Authorization header must be 'Basic', and then USER:PASSWORD in Base64.");
  }
}
