package io.spillway.server.http;

import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.Broker;
import io.spillway.config.Printable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what to answer to a request. Safe for several threads. */
final class Site {
  private static final Logger LOG = LoggerFactory.getLogger(Site.class);

  private final Broker broker;
  private final Gate gate;
  private final Api api;

  // Each kind waits apart, so that a long purge, a search or a slow scraper never blinds the
  // console.
  private final Turns listings = new Turns(4, "listings");
  private final Turns searches = new Turns(4, "searches");
  private final Turns actions = new Turns(4, "actions");
  private final Turns scrapes = new Turns(1, "scrapes");

  Site(Broker broker, Gate gate, History history) {
    this.broker = broker;
    this.gate = gate;
    this.api = new Api(history);
  }

  void answer(Request request, Reply reply) throws IOException {
    try {
      route(request, reply);
    } catch (Refusal refusal) {
      refusal.send(reply);
    } catch (RuntimeException e) {
      LOG.error(
          "Failed to answer {} from {}", Printable.quote(request.path()), request.address(), e);
      new Refusal(HttpResponseStatus.INTERNAL_SERVER_ERROR, "The broker failed. See its log.")
          .send(reply);
    }
  }

  private void route(Request request, Reply reply) throws IOException {
    gate.checkHost(request);
    Api.Route route = api.routeTo(request.path());
    if (route == null && request.path().startsWith("/api/")) {
      throw ConsoleFiles.nothingAt(request.path());
    }
    checkMethod(request, reply, route != null && route.kind() == Api.Kind.ACTION);
    if (request.path().equals("/health")) {
      sendHealth(request, reply);
      return;
    }
    if (!request.isRead()) {
      gate.checkWrite(request);
    }
    String user = Caller.of(request, broker.accounts());
    try (BrokerAdmin admin = broker.adminAs(user)) {
      if (route != null) {
        call(route, admin, request, reply);
      } else if (request.path().equals("/metrics")) {
        scrapes.take(() -> Scrape.send(admin, reply));
      } else {
        ConsoleFiles.send(request.path(), reply);
      }
    } catch (AdminException e) {
      throw refusalOf(e, user);
    }
  }

  private static void checkMethod(Request request, Reply reply, boolean isAction) {
    if (isAction ? !request.method().equals(HttpMethod.POST) : !request.isRead()) {
      reply.setHeader("Allow", isAction ? "POST" : "GET, HEAD");
      throw new Refusal(
          HttpResponseStatus.METHOD_NOT_ALLOWED,
          Printable.quote(request.path()) + " needs the method " + (isAction ? "POST." : "GET."));
    }
  }

  private void sendHealth(Request request, Reply reply) throws IOException {
    if (broker.problem().isEmpty()) {
      reply.sendJson(HttpResponseStatus.OK, Map.of("status", "UP"));
      return;
    }
    Map<String, String> health = new LinkedHashMap<>(Map.of("status", "DOWN"));
    // A probe needs no login, but the reason can name the broker's files, and so does.
    try (BrokerAdmin admin = broker.adminAs(Caller.of(request, broker.accounts()))) {
      health.put("reason", admin.problem());
    } catch (Refusal stranger) {
      LOG.debug("Gave {} no reason for the broker's health", request.address(), stranger);
    }
    reply.sendJson(HttpResponseStatus.SERVICE_UNAVAILABLE, health);
  }

  private void call(Api.Route route, BrokerAdmin admin, Request request, Reply reply)
      throws IOException {
    Parameters given = Parameters.of(request, route.parameters());
    Turns turns =
        switch (route.kind()) {
          case LISTING -> listings;
          case SEARCH -> searches;
          case ACTION -> actions;
        };
    turns.take(() -> reply.sendJson(HttpResponseStatus.OK, route.call().apply(admin, given)));
  }

  /** A browser offers to log in only after a 401, which a stranger must get if users exist. */
  private Refusal refusalOf(AdminException failure, @Nullable String user) {
    boolean couldLogIn = user == null && !broker.settings().users().isEmpty();
    return failure.reason() == AdminException.Reason.FORBIDDEN && couldLogIn
        ? new Refusal(HttpResponseStatus.UNAUTHORIZED, String.valueOf(failure.getMessage()))
        : Refusal.of(failure);
  }
}
