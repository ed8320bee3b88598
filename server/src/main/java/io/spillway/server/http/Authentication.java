package io.spillway.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.broker.Accounts;
import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import io.spillway.protocol.ListenerPlan;
import io.spillway.server.node.Node;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Finds out who is behind a request, by the same rules as for a JMS client. A script gives its
 * password each time, and the console has a session. Safe for several threads.
 */
final class Authentication {
  private static final String SCHEME = "Basic ";

  /** What a caller is known by. */
  enum Via {
    NONE,
    BASIC,
    CERTIFICATE,
    SESSION,
    /** A session that has ended. Its requests must not go on as somebody else's. */
    ENDED
  }

  record Caller(Via via, @Nullable Identity user) {}

  private final Node node;
  private final Sessions sessions;
  private final SessionCookie cookie;

  Authentication(Node node, ListenerPlan plan) {
    this.node = node;
    this.sessions = new Sessions(plan.settings().httpSessionTimeout(), System::nanoTime);
    this.cookie = new SessionCookie(plan.main().tls() != null);
  }

  Duration sessionTimeout() {
    return sessions.timeout();
  }

  /** Returns the user, or null for an anonymous client that is let in. */
  @Nullable Identity userOf(Request request) {
    Caller caller = callerOf(request);
    return switch (caller.via()) {
      case ENDED ->
          throw new HttpError(
              HttpResponseStatus.UNAUTHORIZED, "Your session has ended. Log in again.");
      case NONE -> check("", "", request);
      default -> caller.user();
    };
  }

  /**
   * A browser remembers a Basic login and cannot be made to forget it, so the console's requests
   * ignore that header. No other site's page can pass for the console, so only they use the cookie.
   */
  Caller callerOf(Request request) {
    String token = tokenOf(request);
    if (token != null && node.settings().checksPasswords()) {
      return sessionOf(token, request);
    }
    String header = request.isFromConsole() ? null : request.header("Authorization");
    if (header != null) {
      String[] login = loginIn(header);
      Identity user = check(login[0], login[1], request);
      return new Caller(user == null ? Via.NONE : Via.BASIC, user);
    }
    return request.certifiedName() == null
        ? new Caller(Via.NONE, null)
        : new Caller(Via.CERTIFICATE, Identity.named(request.certifiedName()));
  }

  private @Nullable String tokenOf(Request request) {
    return request.isFromConsole() ? cookie.read(request) : null;
  }

  private Caller sessionOf(String token, Request request) {
    Identity user = sessions.userOf(token);
    if (user != null && node.accounts().isCurrent(user)) {
      return new Caller(Via.SESSION, user);
    }
    close(token, request, "A reload has removed the user or the password.");
    return new Caller(Via.ENDED, null);
  }

  void logIn(Request request, Response response, String name, String password) {
    Identity user = check(name, password, request);
    if (user == null) {
      throw HttpError.badRequest("This broker has no users, and so needs no login.");
    }
    close(tokenOf(request), request, "The browser has logged in again.");
    cookie.set(request, response, sessions.open(user));
    audit(user, request, "login", "");
  }

  void logOut(Request request, Response response) {
    close(tokenOf(request), request, "");
    cookie.clear(request, response);
  }

  void renew(Request request) {
    String token = tokenOf(request);
    if (token != null) {
      sessions.renew(token);
    }
  }

  private void close(@Nullable String token, Request request, String why) {
    Identity user = token == null ? null : sessions.close(token);
    if (user != null) {
      audit(user, request, "logout", why);
    }
  }

  private void audit(Identity user, Request request, String action, String detail) {
    var actor = new Actor(user.name(), request.address());
    node.accounts().audit().record(actor, action, "console", Audit.Result.DONE, detail);
  }

  /**
   * {@link Accounts} records a refusal, and remembers a proven password, so only a user's first
   * request pays for the slow hash or the JAAS login.
   */
  private @Nullable Identity check(String name, String password, Request request) {
    try {
      return node.accounts().authenticate(name, password, request.address());
    } catch (BrokerException e) {
      throw new HttpError(
          e.reason() == BrokerException.Reason.SECURITY
              ? HttpResponseStatus.UNAUTHORIZED
              : HttpResponseStatus.SERVICE_UNAVAILABLE,
          String.valueOf(e.getMessage()));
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
