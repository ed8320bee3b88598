package io.spillway.server.http;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.broker.Broker;
import io.spillway.link.Identity;
import io.spillway.server.node.Node;
import io.spillway.server.node.Role;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the three health checks. An orchestrator has no login and no certificate, so neither is
 * needed for a verdict. It also calls a server by any name, which its two probes therefore accept.
 * Safe for several threads.
 */
final class Probes {
  private static final Logger LOG = LoggerFactory.getLogger(Probes.class);
  private static final String SERVING = "/health";
  private static final String LIVE = "/health/live";
  private static final String READY = "/health/ready";

  private final Node node;
  private final CrossSiteGuard guard;
  private final Authentication authentication;

  Probes(Node node, CrossSiteGuard guard, Authentication authentication) {
    this.node = node;
    this.guard = guard;
    this.authentication = authentication;
  }

  static boolean isProbe(Request request) {
    String path = request.path();
    return request.isRead() && (path.equals(SERVING) || path.equals(LIVE) || path.equals(READY));
  }

  void answer(Request request, Response response) throws IOException {
    if (request.path().equals(SERVING)) {
      guard.checkHost(request);
    }
    Broker broker = node.broker();
    Role role = node.role();
    boolean up =
        switch (request.path()) {
          case LIVE -> true;
          case READY -> role.isReady();
          default -> broker != null && broker.problem().isEmpty();
        };
    Map<String, String> health = new LinkedHashMap<>(Map.of("status", up ? "UP" : "DOWN"));
    if (role != Role.ACTIVE) {
      health.put("role", role.name());
    }
    if (!up) {
      addReason(request, health);
    }
    response.sendJson(up ? OK : SERVICE_UNAVAILABLE, health);
  }

  /** The reason can name the broker's files, and so is only for a caller who may log in. */
  private void addReason(Request request, Map<String, String> health) {
    try {
      guard.checkCaller(request);
      Identity user = authentication.callerOf(request).user();
      if (user == null && !node.settings().allowAnonymous()) {
        return; // A probe is no attempt to log in, and must not fill the audit log with refusals.
      }
      try (BrokerAdmin admin = node.adminAs(user, request.address())) {
        health.put("reason", admin.problem());
      }
    } catch (AdminException noBroker) {
      health.put("reason", String.valueOf(noBroker.getMessage()));
    } catch (HttpError notLoggedIn) {
      LOG.debug("Gave {} no reason for the broker's health", request.address(), notLoggedIn);
    }
  }
}
