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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what to answer to a request. Safe for several threads. */
final class RequestHandler {
  private static final Logger LOG = LoggerFactory.getLogger(RequestHandler.class);

  private final Node node;
  private final Probes probes;
  private final CrossSiteGuard guard;
  private final Api api;

  // Each kind has its own limit, so that long purges, searches or scrapes never block the console.
  private final ConcurrencyLimit listings = new ConcurrencyLimit(4, "listings");
  private final ConcurrencyLimit searches = new ConcurrencyLimit(4, "searches");
  private final ConcurrencyLimit actions = new ConcurrencyLimit(4, "actions");
  private final ConcurrencyLimit scrapes = new ConcurrencyLimit(1, "scrapes");

  RequestHandler(Node node, CrossSiteGuard guard, History history) {
    this.node = node;
    this.probes = new Probes(node, guard);
    this.guard = guard;
    this.api = new Api(history);
  }

  void answer(Request request, Response response) throws IOException {
    try {
      route(request, response);
    } catch (HttpError error) {
      error.send(response);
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
    Api.Route route = api.routeTo(request.path());
    if (route == null && request.path().startsWith("/api/")) {
      throw ConsoleFiles.nothingAt(request.path());
    }
    checkMethod(request, response, route != null && route.kind() == Api.Kind.ACTION);
    if (!request.isRead()) {
      guard.checkWrite(request);
    }
    Identity user = Authentication.userOf(request, node.accounts());
    try {
      if (route != null) {
        Parameters given = Parameters.of(request, route.parameters());
        try (BrokerAdmin admin = node.adminAs(user, request.address())) {
          limitOf(route.kind())
              .serve(() -> response.sendJson(OK, route.call().apply(admin, given)));
        }
      } else if (request.path().equals("/metrics")) {
        try (BrokerAdmin admin = node.adminAs(user, request.address())) {
          scrapes.serve(() -> MetricsEndpoint.send(admin, response));
        }
      } else {
        ConsoleFiles.send(request.path(), response);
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
