package io.spillway.server.http;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.link.Identity;
import io.spillway.server.node.Node;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Logs the console in and out, and tells it who its user is. None of this needs a broker. */
record LoginEndpoint(Node node, Authentication authentication) {
  private static final String SESSION = "/api/session";
  private static final String LOG_IN = "/api/login";
  private static final String LOG_OUT = "/api/logout";
  private static final String RENEW = "/api/session/renew";

  static boolean serves(String path) {
    return path.equals(SESSION) || isAction(path);
  }

  static boolean isAction(String path) {
    return Set.of(LOG_IN, LOG_OUT, RENEW).contains(path);
  }

  void answer(Request request, Response response) throws IOException {
    String path = request.path();
    Parameters given =
        Parameters.of(request, path.equals(LOG_IN) ? List.of("user", "password") : List.of());
    switch (path) {
      case LOG_IN ->
          authentication.logIn(
              request, response, given.required("user"), given.required("password"));
      case LOG_OUT -> authentication.logOut(request, response);
      case RENEW -> authentication.renew(request);
      default -> {}
    }
    response.sendJson(OK, path.equals(SESSION) ? describe(request) : Map.of());
  }

  /** Returns what the console needs to offer only what its user may do. */
  private Map<String, Object> describe(Request request) {
    Authentication.Caller caller = authentication.callerOf(request);
    Identity user = caller.user();
    Rights rights = caller.via() == Authentication.Via.ENDED ? Rights.REVOKED : rightsOf(user);
    String certified = request.certifiedName();
    Rights withoutLogin = rightsOf(certified == null ? null : Identity.named(certified));

    Map<String, Object> session = new LinkedHashMap<>();
    session.put("user", user == null ? "" : user.name());
    session.put("via", caller.via());
    session.put("timeoutMillis", authentication.sessionTimeout().toMillis());
    session.put("loginOffered", node.settings().checksPasswords());
    session.put("usableWithoutLogin", withoutLogin.allowAnywhere(Right.VIEW));
    session.put("viewsSome", rights.allowAnywhere(Right.VIEW));
    session.put("viewsAll", rights.allow(Right.VIEW, Rights.EVERYTHING));
    session.put("managesSome", rights.allowAnywhere(Right.MANAGE));
    session.put("managesAll", rights.allow(Right.MANAGE, Rights.EVERYTHING));
    session.put("sendsSome", rights.allowAnywhere(Right.SEND));
    session.put(
        "viewsCluster", node.duty().isClustered() && rights.allow(Right.VIEW, Rights.EVERYTHING));
    return session;
  }

  private Rights rightsOf(@Nullable Identity user) {
    return node.accounts().rightsOf(user).get();
  }
}
