package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Who is answered over HTTP: logins, rights, hosts and other sites. */
class HttpAccessTest extends HttpFixture {
  private static final String USERS =
      "users.root=a:é&users.app=pw&users.team=pw&allowAnonymous=true"
          + "&rights.root.manage=%3E&rights.team.manage=team.%3E"
          + "&rights.*.send=%3E&rights.*.consume=%3E";

  @Test
  void withUsersAllButHealthAndTheConsolesFilesNeedALogin() throws Exception {
    serve("users.ann=right");
    for (String path : List.of("/metrics", "/api/overview")) {
      get(path).isRefused(401, "user name and password");
      assertThat(get(path).header("WWW-Authenticate")).startsWith("Basic ");
    }
    assertThat(get("/").response().body()).contains("<title>Spillway");
    assertThat(get("/health").json().get("status").asText()).isEqualTo("UP");
    ask("GET", "/api/overview", "", "Authorization", "Basic !").isRefused(401, "Base64");
    login = "ann:right";
    get("/api/overview").json();
    login = "ann\n:hush";
    get("/api/overview").isRefused(401, "wrong");
    login = "ann:hush";
    get("/api/overview").isRefused(401, "wrong");
    assertThat(log()).contains("user=\"ann\\n\"").doesNotContain("hush");
  }

  @Test
  void withoutManageEveryActionIsRefusedAndDoesNothing() throws Exception {
    serve(USERS);
    fill("q", 2);
    prepare(1, "q");
    login = "root:a:é";
    Map<String, ?> queue = Map.of("name", "q");
    Map<String, ?> branch = Map.of("id", get("/api/transactions").json().at("/0/id").asText());
    Map<String, ?> connection = Map.of("id", get("/api/connections").json().at("/0/id").asLong());
    Path backup = directory.resolve("backup");
    Map<String, Map<String, ?>> actions =
        Map.ofEntries(
            Map.entry("queue/pause", queue),
            Map.entry("queue/resume", queue),
            Map.entry("queue/purge", queue),
            Map.entry("queue/delete", queue),
            Map.entry("queue/retry", queue),
            Map.entry("queue/move", Map.of("name", "q", "to", "team.loot")),
            Map.entry("connection/close", connection),
            Map.entry("transaction/commit", branch),
            Map.entry("transaction/rollback", branch),
            Map.entry("transaction/forget", branch),
            Map.entry("backup", Map.of("directory", backup.toString())));

    for (String who : List.of("app:pw", "team:pw", "")) {
      login = who;
      int status = who.isEmpty() ? 401 : 403; // A stranger is invited to log in.
      for (Map.Entry<String, Map<String, ?>> action : actions.entrySet()) {
        post("/api/" + action.getKey(), action.getValue()).isRefused(status, "manage");
      }
      for (String path : List.of("overview", "history", "connections", "transactions")) {
        get("/api/" + path).isRefused(status, "manage");
      }
      for (String path : List.of("", "/consumers", "/messages", "/message")) {
        get("/api/queue" + path + "?name=q").isRefused(status, "manage");
      }
      get("/metrics").isRefused(status, "manage");
    }

    login = "root:a:é";
    assertThat(get("/api/transactions").json().findValuesAsText("state")).contains("XA_PREPARED");
    assertThat(get("/api/connections").json().at("/0/id").asLong()).isEqualTo(connection.get("id"));
    assertThat(backup).doesNotExist();
    assertThat(drain("q")).containsExactly("0", "1");
  }

  @Test
  void aUserWhoManagesSomeQueuesSeesOnlyThose() throws Exception {
    serve(USERS);
    fill("team.jobs", 1);
    fill("payroll", 1);
    login = "team:pw";
    assertThat(get("/api/queues").json().findValuesAsText("name")).containsExactly("team.jobs");
    assertThat(post("/api/queue/purge", Map.of("name", "team.jobs")).json().get("messages").asInt())
        .isOne();
  }

  @Test
  void aForeignHostIsRefused() throws Exception {
    serve("httpHostNames=mq.example,Other.example");
    for (String host :
        List.of("localhost", "127.0.0.1:80", "[::1]:1", "MQ.example", "other.example")) {
      assertThat(withHost("/api/overview", host)).as(host).startsWith("HTTP/1.1 200");
    }
    for (String path : List.of("/", "/health", "/metrics", "/api/overview")) {
      for (String host :
          List.of("evil.example", "localhost.evil.example", "127.0.0.1.example", "192.0.2.1")) {
        assertThat(withHost(path, host)).startsWith("HTTP/1.1 403").contains(host, "httpHostNames");
      }
    }
    for (String host : List.of("", "localhost@evil.example", "localhost\nHost: evil.example")) {
      assertThat(withHost("/", host)).startsWith("HTTP/1.1 400").containsIgnoringCase("Host");
    }
  }

  private String withHost(String path, String host) throws Exception {
    return raw("GET " + path + " HTTP/1.1\nHost: " + host + "\nConnection: close\n\n");
  }

  @Test
  void aWriteFromAnotherSiteIsRefused() throws Exception {
    serve("");
    fill("q", 1);
    for (String other :
        List.of("http://evil.example", "null", "http://127.0.0.1:1", origin + "0")) {
      purge("Origin", other).isRefused(403, "another site");
    }
    purge("Sec-Fetch-Site", "cross-site").isRefused(403, "another site");
    purge("Sec-Fetch-Site", "same-site").isRefused(403, "another site");
    ask("POST", "/api/queue/purge", "{\"name\":\"q\"}", "Content-Type", "text/plain")
        .isRefused(415, "application/json");
    get("/api/queue/purge?name=q").isRefused(405, "POST");
    Answer preflight = ask("OPTIONS", "/api/queue/purge", "", "Origin", "http://evil.example");
    assertThat(preflight.header("Access-Control-Allow-Origin")).isEmpty();
    assertThat(depth("q")).isOne();

    purge("Origin", origin).json();
    assertThat(depth("q")).isZero();
  }

  private Answer purge(String header, String value) throws Exception {
    return ask(
        "POST",
        "/api/queue/purge",
        "{\"name\":\"q\"}",
        "Content-Type",
        "application/json",
        header,
        value);
  }

  @Test
  void itDoesNotGoBeyondLoopbackWithoutAuthentication() {
    assertThatThrownBy(() -> serve("host=0.0.0.0")).hasMessageContaining("allowInsecure");
  }

  @Test
  void aPortThatIsTakenStopsTheStartAndLeavesNothingOpen() throws Exception {
    int jmsPort = freePort();
    String url = "vm://" + brokerName + "?dataDir=" + directory + "&port=" + jmsPort;
    String withHttp;
    try (var taken = new ServerSocket(freePort(), 1, InetAddress.getLoopbackAddress())) {
      withHttp = url + "&httpPort=" + taken.getLocalPort();
      assertThatThrownBy(() -> BrokerListener.start(withHttp))
          .hasMessageContainingAll("port " + taken.getLocalPort(), "httpPort");
    }
    BrokerListener.start(withHttp).close();
    assertThat(closeLater(BrokerListener.start(withHttp)).port()).isEqualTo(jmsPort);
  }
}
