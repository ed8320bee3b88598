package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A bad request gets a 4xx with the reason, and costs the broker nothing. */
class BadHttpRequestTest extends HttpFixture {
  private static final String HEALTH = "GET /health HTTP/1.1\nHost: localhost\n";
  private static final String PURGE =
      "POST /api/queue/purge HTTP/1.1\nHost: localhost\nContent-Type: application/json\n";

  @Test
  void aPurgeThatIsNotUnderstoodDestroysNothing() throws Exception {
    serve("");
    fill("q", 1);
    Map<String, String> reasons =
        Map.ofEntries(
            Map.entry("{'name':'q','selecter':'a=1'}", "no parameter 'selecter'"),
            Map.entry("{'name':'q','selector':null}", "'selector' must be a string"),
            Map.entry("{'name':'q','selector':'a=1','selector':''}", "Duplicate"),
            Map.entry("{'name':'q','selector':' '}", "blank"),
            Map.entry("{'name':'q','selector':'a = = 1'}", "Selector 'a = = 1'"),
            Map.entry("{'name':'q','messageId':''}", "'messageId' is missing or empty"),
            Map.entry("{'name':'q','position':'nowhere'}", "nowhere"),
            Map.entry("{'name':'q','selector':'','position':'1'}", "only one"),
            Map.entry("{'name':'q','limit':0}", "'limit' cannot be '0'"),
            Map.entry("{'name':'q','limit':99999999999999999999}", "whole number"),
            Map.entry("{'name':'q','id':1}", "not both"),
            Map.entry("{'name':'q'} {}", "not JSON"),
            Map.entry("{'name':'q'", "not JSON"),
            Map.entry("[".repeat(50_000), "not JSON"),
            Map.entry("", "JSON object"));
    for (Map.Entry<String, String> bad : reasons.entrySet()) {
      String body = bad.getKey().replace('\'', '"');
      ask("POST", "/api/queue/purge", body, "Content-Type", "application/json")
          .isRefused(400, bad.getValue());
    }
    post("/api/queue/purge?selector=a%3D1", Map.of("name", "q")).isRefused(400, "in the body");
    assertThat(depth("q")).isOne();
  }

  @Test
  void aBadQueryIsNamed() throws Exception {
    serve("");
    fill("q", 1);
    get("/api/queues?limit=1001").isRefused(400, "'limit'", "from 1 to 1000");
    get("/api/queues?order=size").isRefused(400, "'size'", "DEPTH");
    get("/api/queues?limit=1&limit=2").isRefused(400, "more than once");
    get("/api/queue/messages?name=q&from=x").isRefused(400, "'x'");
    get("/api/queue").isRefused(400, "name");
    get("/api/nothing").isRefused(404, "'/api/nothing'");
    ask("DELETE", "/api/queue?name=q", "").isRefused(405, "GET");
    assertThat(raw("GET /api/queue?name=%zz HTTP/1.0\nHost: localhost\n\n"))
        .contains(" 400 ", "hex");
  }

  @Test
  @Tag("slow")
  void whatIsTooLongOrNotHttpIsRefusedWithTheLimit() throws Exception {
    serve("");
    String lots = "x".repeat(200_000);
    var answers =
        Map.of(
            "414.*line may have at most 64KB", "GET /" + lots + " HTTP/1.1\n\n",
            "431.*at most 16KB", HEALTH + "X: " + lots + "\n\n",
            "413.*body may have at most 64KB", PURGE + "Content-Length: 200000\n\n" + lots,
            "413.*64KB", PURGE + "Expect: 100-continue\nContent-Length: 200000\n\n",
            "413.*body", PURGE + "Transfer-Encoding: chunked\n\n30d40\n" + lots + "\n0\n\n",
            "400.*not an HTTP request", "what is this\n\n");
    answers.entrySet().stream()
        .map(bad -> Map.entry(bad.getKey(), inAnotherThread(() -> raw(bad.getValue()))))
        .toList()
        .forEach(
            sent ->
                assertThat(sent.getValue())
                    .succeedsWithin(Duration.ofMillis(PATIENCE_MILLIS))
                    .asString()
                    .containsPattern("(?s)^HTTP/1.1 " + sent.getKey()));
  }

  @Test
  void noPathLeadsOutOfTheConsole() throws Exception {
    serve("");
    for (String path :
        List.of("/../RequestHandler.class", "/js/../index.html", "/%2e%2e/x.js", "/js", "/no.js")) {
      get(path).isRefused(404, path);
    }
    assertThat(get("/").header("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  void requestsThatArriveTogetherAreAnsweredInOrder() throws Exception {
    serve("");
    String last = HEALTH.replace("health", "none") + "Connection: close\n\n";
    assertThat(raw(PURGE + "Content-Length: 2\n\n{}" + last)).containsSubsequence(" 400 ", " 404 ");
    assertThat(raw(HEALTH.replace("GET", "HEAD") + "\n" + last))
        .containsSubsequence(" 200 ", " 404 ")
        .doesNotContain("UP");
  }

  @Test
  void aRequestThatNeverEndsLosesItsConnection() throws Exception {
    serve("loginTimeout=200ms");
    for (String unfinished : List.of(HEALTH, PURGE + "Content-Length: 9\n\n{")) {
      try {
        assertThat(raw(unfinished)).isEmpty();
      } catch (SocketException e) {
        // The time ran out before the broker had read it.
        assertThat(e).hasMessageContaining("reset");
      }
    }
  }

  @Test
  void connectionsBeyondTheLimitAreClosedAndJmsClientsDoNotNotice() throws Exception {
    serve("");
    List<Socket> open = new ArrayList<>();
    for (int i = 0; i < 256; i++) {
      open.add(socket());
      open.get(i).getOutputStream().write((HEALTH + "\n").replace("\n", "\r\n").getBytes(UTF_8));
      assertThat(open.get(i).getInputStream().read()).isEqualTo('H');
    }
    assertThat(socket().getInputStream().read()).isEqualTo(-1);
    fill("q", 1);
    open.get(0).close();
    eventually().ignoreExceptions().until(() -> depth("q") == 1);
  }
}
