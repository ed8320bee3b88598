package io.spillway.server.http;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.config.Printable;
import io.spillway.link.Identity;
import io.spillway.server.node.Node;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what to answer to a request. Safe for several threads. */
final class RequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  private static final String METRICS = "/metrics";

  /** It needs no broker, and so is no route of the {@link Api}. */
  private static final String CLUSTER = "/api/cluster";

  private final Node node;
  private final Probes probes;
  private final CrossSiteGuard guard;
  private final Authentication authentication;
  private final LoginEndpoint logins;
  private final Api api;
  private final MetricsEndpoint metrics;

  // Each kind has its own limit, so that long purges, searches or scrapes never block the console.
  private final ConcurrencyLimit listings = new ConcurrencyLimit(4, "listings");
  private final ConcurrencyLimit searches = new ConcurrencyLimit(4, "searches");
  private final ConcurrencyLimit actions = new ConcurrencyLimit(4, "actions");
  private final ConcurrencyLimit scrapes = new ConcurrencyLimit(1, "scrapes");

  RequestHandler(
      Node node,
      CrossSiteGuard guard,
      Authentication authentication,
      History history,
      MetricsEndpoint metrics) {
    this.node = node;
    this.probes = new Probes(node, guard, authentication);
    this.guard = guard;
    this.authentication = authentication;
    this.logins = new LoginEndpoint(node, authentication);
    this.api = new Api(history);
    this.metrics = metrics;
  }

  void answer(Request request, Response response) throws IOException {
    try {
      route(request, response);
    } catch (HttpError error) {
      error.send(request, response);
    } catch (RuntimeException e) {
      LOG.error(
          "Failed to answer {} from {}", Printable.quote(request.path()), request.address(), e);
      new HttpError(HttpResponseStatus.INTERNAL_SERVER_ERROR, "The broker failed. See its log.")
          .send(response);
    }
  }

  private void route(Request request, Response response) throws IOException {
    if (Probes.isProbe(request)) {
      probes.answer(request, response);
      return;
    }
    guard.checkCaller(request);
    String path = request.path();
    Api.Route route = api.routeTo(path);
    boolean needsUser = route != null || path.equals(METRICS) || path.equals(CLUSTER);
    if (!needsUser && !LoginEndpoint.serves(path) && path.startsWith("/api/")) {
      throw ConsoleFiles.nothingAt(path);
    }
    boolean isAction =
        route != null ? route.kind() == Api.Kind.ACTION : LoginEndpoint.isAction(path);
    checkMethod(request, response, isAction);
    if (isAction) {
      guard.checkWrite(request);
    }
    if (LoginEndpoint.serves(path)) {
      logins.answer(request, response);
    } else if (needsUser) {
      answerAsUser(request, response, route);
    } else {
      ConsoleFiles.send(path, response); // The login page is among them.
    }
  }

  private void answerAsUser(Request request, Response response, Api.@Nullable Route route)
      throws IOException {
    Identity user = authentication.userOf(request);
    try {
      if (route != null) {
        Parameters given = Parameters.of(request, route.parameters());
        try (BrokerAdmin admin = node.adminAs(user, request.address())) {
          limitOf(route.kind())
              .serve(() -> response.sendJson(OK, route.call().apply(admin, given)));
        }
      } else if (request.path().equals(CLUSTER)) {
        listings.serve(
            () -> response.sendJson(OK, node.clusterAs(user, request.address()).status()));
      } else {
        node.requireToView(user, request.address(), "metrics");
        scrapes.serve(() -> metrics.send(response));
      }
    } catch (AdminException e) {
      throw HttpError.of(e, user == null && node.settings().checksPasswords());
    }
  }

  private static void checkMethod(Request request, Response response, boolean isAction) {
    if (isAction ? !request.method().equals(HttpMethod.POST) : !request.isRead()) {
      response.setHeader("Allow", isAction ? "POST" : "GET, HEAD");
      throw new HttpError(
          HttpResponseStatus.METHOD_NOT_ALLOWED,
          Printable.quote(request.path()) + " needs the method " + (isAction ? "POST." : "GET."));
    }
  }

  private ConcurrencyLimit limitOf(Api.Kind kind) {
    return switch (kind) {
      case LISTING -> listings;
      case SEARCH -> searches;
      case ACTION -> actions;
    };
  }
}
