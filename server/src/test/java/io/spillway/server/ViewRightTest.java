package io.spillway.server;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.server.http.ApiRoutes;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The right {@code view} reads figures and diagnoses, but no message, and changes nothing. */
class ViewRightTest extends HttpFixture {
  private static final String SECRET = "confidential";
  private static final Map<String, ?> NOTHING = Map.of();
  private static final Map<String, ?> QUEUE = Map.of("name", "q");

  private Session root;

  @BeforeEach
  void startWithAMessageAndAJob() throws Exception {
    serve(
        "users.root=r&users.eye=e&users.team=t&rights.eye.view=%3E&rights.team.view=team.%3E"
            + "&rights.root.send=%3E&rights.root.manage=%3E&queues=team.a");
    root = connect(listener.url() + "?user=root&password=r").createSession();
    Message message = root.createTextMessage(SECRET);
    message.setStringProperty("note", SECRET);
    root.createProducer(root.createQueue("q")).send(message);
    message.setStringProperty("AMQ_SCHEDULED_CRON", "0 0 29 2 *");
    root.createProducer(root.createQueue("q")).send(message);
  }

  private static Map<String, Map<String, ?>> allowed() {
    Map<String, Map<String, ?>> routes = new TreeMap<>();
    routes.put("overview", NOTHING);
    routes.put("history", NOTHING);
    routes.put("queues", NOTHING);
    routes.put("io-managers", NOTHING);
    routes.put("totals", NOTHING);
    routes.put("failure-queues", NOTHING);
    routes.put("topics", NOTHING);
    routes.put("connections", NOTHING);
    routes.put("consumers", NOTHING);
    routes.put("transactions", NOTHING);
    routes.put("queue", QUEUE);
    routes.put("queue/consumers", QUEUE);
    return routes;
  }

  private Map<String, Map<String, ?>> refused(long connection) {
    Map<String, Map<String, ?>> routes = new TreeMap<>();
    routes.put("queue/messages", QUEUE);
    routes.put("queue/message", Map.of("name", "q", "selector", "note IS NOT NULL"));
    routes.put("queue/holders", QUEUE);
    routes.put("queue/held", Map.of("name", "q", "position", "4-1"));
    routes.put("queue/dead-letters", QUEUE);
    routes.put("queue/purge/preview", QUEUE);
    routes.put("queue/retry/preview", QUEUE);
    routes.put("queue/move/preview", Map.of("name", "q", "to", "elsewhere"));
    routes.put("send", Map.of("queue", "q"));
    routes.put("jobs/count", NOTHING);
    routes.put("jobs", NOTHING);
    routes.put("jobs/cancel", NOTHING);
    routes.put("queue/pause", QUEUE);
    routes.put("queue/resume", QUEUE);
    routes.put("queue/delete", QUEUE);
    routes.put("queue/purge", QUEUE);
    routes.put("queue/retry", QUEUE);
    routes.put("queue/move", Map.of("name", "q", "to", "elsewhere"));
    routes.put("connection/close", Map.of("id", connection));
    routes.put("transaction/commit", Map.of("id", "1:01:01"));
    routes.put("transaction/rollback", Map.of("id", "1:01:01"));
    routes.put("transaction/forget", Map.of("id", "1:01:01"));
    routes.put("backup", Map.of("directory", directory.resolve("backup").toString()));
    return routes;
  }

  private Answer call(String route, Map<String, ?> parameters) throws Exception {
    String path = "/api/" + route;
    String query =
        parameters.entrySet().stream()
            .map(each -> each.getKey() + "=" + encode(each.getValue().toString()))
            .collect(joining("&", "?", ""));
    return ApiRoutes.isAction(path) ? post(path, parameters) : get(path + query);
  }

  @Test
  void everyRouteIsTriedWithViewAlone() throws Exception {
    login = "eye:e";
    var refused = refused(get("/api/connections").json().at("/0/id").asLong());
    var all = new TreeMap<>(refused);
    all.putAll(allowed());
    assertThat(all.keySet().stream().map(route -> "/api/" + route))
        .as("A new route needs a row in allowed() or refused()")
        .containsExactlyInAnyOrderElementsOf(ApiRoutes.paths());

    for (var route : refused.entrySet()) {
      String right = route.getKey().equals("send") ? "'send'" : "'manage'";
      call(route.getKey(), route.getValue()).isRefused(403, "lacks the right " + right);
    }
    for (var route : allowed().entrySet()) {
      assertThat(ApiRoutes.isAction("/api/" + route.getKey())).isFalse();
      assertThat(call(route.getKey(), route.getValue()).json().toString()).doesNotContain(SECRET);
    }
    assertThat(get("/metrics").response().body()).contains("queue=\"q\"").doesNotContain(SECRET);

    var queue = get("/api/queue?name=q").json();
    assertThat(queue.at("/diagnosis/0/cause").asText()).isEqualTo("NO_CONSUMER");
    assertThat(queue.get("depth").asLong()).isOne();
    assertThat(get("/api/overview").json().get("jobs").asLong()).isOne();
    assertThat(directory.resolve("backup")).doesNotExist();
    send(root, "q", "its connection is still open");
  }

  @Test
  void viewForSomeQueuesShowsOnlyThoseAndGivesNoOtherRight() throws Exception {
    var factory = closeLater(new SpillwayConnectionFactory(listener.url()));
    BrokerAdmin team = closeLater(factory.createAdmin("team", "t"));
    long foreignId = closeLater(factory.createAdmin("eye", "e")).queue(QueueRef.named("q")).id();
    QueueInfo own = team.queue(QueueRef.named("team.a"));
    login = "team:t";

    assertThat(get("/api/queues").json().findValuesAsText("name")).containsExactly("team.a");
    assertThat(team.queue(QueueRef.withId(own.id())).name()).isEqualTo("team.a");
    for (Runnable call :
        new Runnable[] {
          () -> team.queue(QueueRef.named("q")),
          () -> team.queue(QueueRef.named("absent")),
          () -> team.queue(QueueRef.withId(foreignId)),
          () -> team.browse(QueueRef.withId(own.id()), "", "", 1),
          team::connections
        }) {
      assertThatThrownBy(call::run)
          .isInstanceOfSatisfying(
              AdminException.class,
              e -> assertThat(e.reason()).isEqualTo(AdminException.Reason.FORBIDDEN));
    }
    Session session = connect(listener.url() + "?user=eye&password=e").createSession();
    assertThatThrownBy(() -> send(session, "q", "x")).isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> consumer(session, "q")).isInstanceOf(JMSSecurityException.class);
  }
}
