package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code /metrics} and {@code /health}. */
class MetricsTest extends HttpFixture {
  private static final Path MANUAL = Path.of("../docs/guides/monitoring.md");
  private static final Path METRICS_PAGE = Path.of("../docs/reference/metrics.md");
  private static final String LONG = "n".repeat(4000);
  private static final List<String> AWKWARD =
      List.of(
          "a\"} 1\nspillway_healthy 7",
          "a\\",
          "\u001b[2J",
          "\\u001b[2J",
          "\ud800",
          "\ud801",
          LONG + 1,
          LONG + 2,
          "水");

  private String scrape() throws Exception {
    Answer answer = get("/metrics");
    assertThat(answer.header("Content-Type")).as(answer.response().body()).startsWith("text/plain");
    return answer.response().body();
  }

  private List<String> series(String prefix) throws Exception {
    return scrape().lines().filter(line -> line.startsWith(prefix)).toList();
  }

  @Test
  void metricsFollowAQueueUntilItIsDeleted() throws Exception {
    serve("maxMessages=4");
    fill("orders", 3);
    String labels = "client_id=\"\",queue=\"orders\",subscription=\"\"}";
    assertThat(scrape().lines())
        .allMatch(line -> line.matches("(# (HELP|TYPE) )?(spillway|jvm|process)_.*"))
        .contains(
            "spillway_healthy 1.0",
            "spillway_messages_added_total 3.0",
            "spillway_queue_depth{" + labels + " 3.0",
            "spillway_queue_fill_ratio{" + labels + " 0.75",
            "spillway_queue_problem{cause=\"no_consumer\"," + labels + " 1.0");
    post("/api/queue/delete", Map.of("name", "orders")).json();
    assertThat(scrape()).doesNotContain("orders");
  }

  @Test
  void whatEndsWithItsClientHasNoSeries() throws Exception {
    serve("");
    Session session = session();
    session.createProducer(session.createTemporaryQueue()).send(session.createMessage());
    session.createConsumer(session.createTemporaryTopic());
    session.createConsumer(session.createTopic("news"));
    session.createSharedDurableConsumer(session.createTopic("prices"), "audit");
    assertThat(series("spillway_queue_"))
        .isNotEmpty()
        .allMatch(line -> line.contains("queue=\"prices\",subscription=\"audit\""));
  }

  @Test
  void everyNameGetsAShortSeriesOfItsOwn() throws Exception {
    serve("");
    sendToAwkwardNames();
    assertThat(series("spillway_queue_depth{"))
        .hasSameSizeAs(AWKWARD)
        .doesNotHaveDuplicates()
        .allMatch(line -> line.length() < 300 && line.chars().noneMatch(Character::isISOControl));
    assertThat(series("spillway_healthy")).containsExactly("spillway_healthy 1.0");
  }

  private void sendToAwkwardNames() throws JMSException {
    Session session = session();
    for (String name : AWKWARD) {
      send(session, name, "x");
    }
  }

  @Test
  @Tag("slow")
  void beyondTheLimitTheDeepestQueuesAreReported() throws Exception {
    serve("persistent=false");
    Session session = session();
    for (int i = 0; i < 1002; i++) {
      send(session, "q" + i, "x");
    }
    fill("z", 2);
    assertThat(series("spillway_queue_depth{"))
        .hasSize(1000)
        .anyMatch(line -> line.contains("\"z\""));
    assertThat(series("spillway_queues_unreported"))
        .containsExactly("spillway_queues_unreported 3.0");
  }

  @Test
  void theManualNamesEveryMetricAndNoOther() throws Exception {
    serve("maxMessages=4");
    fill("q", 1);
    fill("DLQ", 1);
    // A cluster has a test of its own. The other two need ill health, and TLS.
    String page = Files.readString(METRICS_PAGE).replaceAll("spillway_cluster_\\w+", "");
    String scraped = scrape().replaceAll("(?<=_seconds)_(bucket|count|sum)", "");
    assertThat(metricsIn(page + Files.readString(MANUAL)))
        .isEqualTo(
            metricsIn(scraped + " spillway_problem spillway_certificate_expiry_timestamp_seconds"));
  }

  private static List<String> metricsIn(String text) {
    return Pattern.compile("spillway_\\w+")
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .distinct()
        .sorted()
        .toList();
  }

  @Test
  @Tag("slow") // It needs Prometheus's promtool on the PATH.
  void promtoolAcceptsTheMetrics() throws Exception {
    serve("maxMessages=4");
    sendToAwkwardNames();
    Path scraped = Files.writeString(directory.resolve("scraped"), scrape());
    assertThat(MonitoringFilesTest.promtool(scraped, "check", "metrics")).isEmpty();
  }

  @Test
  void aQueuesRoleComesFromTheSettingsAndNotFromItsName() throws Exception {
    serve("deadLetterQueue=failed.{queue}&expiryQueue=late");
    for (String name : List.of("failed.orders", "late", "DLQ", "orders")) {
      fill(name, 1);
    }
    assertThat(series("spillway_queue_role"))
        .containsExactlyInAnyOrder(
            "spillway_queue_role{client_id=\"\",queue=\"failed.orders\",role=\"dead_letter\",subscription=\"\"} 1.0",
            "spillway_queue_role{client_id=\"\",queue=\"late\",role=\"expiry\",subscription=\"\"} 1.0");
  }

  @Test
  void eachWaitForASyncIsCounted() throws Exception {
    serve("");
    Session session = session();
    long before = (long) valueOf("spillway_sync_wait_seconds_count ");
    for (int i = 0; i < 20; i++) {
      send(session, "q", "x");
    }
    // A sender does not wait if the background sync was quicker, but then that one has waited.
    assertThat(valueOf("spillway_sync_wait_seconds_count ")).isGreaterThan(before + 10);
    assertThat(valueOf("spillway_sync_wait_seconds_sum ")).isPositive();
    assertThat(valueOf("jvm_threads_live_threads ")).isPositive();
    assertThat(valueOf("process_cpu_seconds_total ")).isPositive();
  }

  private double valueOf(String prefix) throws Exception {
    return Double.parseDouble(series(prefix).get(0).substring(prefix.length()));
  }

  @Test
  void onlyAUserIsToldWhyHealthIsBad() throws Exception {
    serve("diskFloor=1000TB&users.ops=secret");
    assertThat(get("/health").response().body()).isEqualTo("{\"status\":\"DOWN\"}");
    assertThat(log()).doesNotContain("result=refused");
    login = "ops:secret";
    assertThat(get("/health").response().body()).contains("diskFloor");
  }

  @Test
  void countersAreInTheMetricsAndTheApi() throws Exception {
    serve("maxDeliveries=1");
    deadLetters("orders", "a", "b");
    assertThat(scrape().lines())
        .contains(
            "spillway_messages_dead_lettered_total 2.0",
            "spillway_queue_dead_lettered_total{client_id=\"\",queue=\"orders\",subscription=\"\"} 2.0");
    assertThat(get("/api/queue?name=orders").json().at("/counters/deadLettered").asLong())
        .isEqualTo(2);
  }

  @Test
  void healthIsBadAtTheDiskFloor() throws Exception {
    serve("diskFloor=1000TB");
    eventually().until(() -> get("/health").response().statusCode() == 503);
    assertThat(get("/health").response().body())
        .startsWith("{\"status\":\"DOWN\",\"reason\":")
        .contains("diskFloor");
    assertThat(series("spillway_problem{")).singleElement().asString().contains("diskFloor");
    assertThat(get("/api/overview").json().get("problem").asText()).contains("diskFloor");
    assertThat(series("spillway_healthy")).containsExactly("spillway_healthy 0.0");
  }

  @Test
  @Tag("slow")
  void healthTurnsBadWhenTheJournalCanNoLongerBeWritten() throws Exception {
    httpPort = freePort();
    origin = "http://127.0.0.1:" + httpPort;
    Path data = directory.resolve("data");
    Spillway server =
        closeLater(
            Spillway.start(
                directory,
                "start",
                "--data",
                data,
                "--port",
                0,
                "--http-port",
                httpPort,
                "--journal-file-size",
                "1MB",
                "--send-timeout",
                "1s"));
    Session session = connect(server.url()).createSession();
    assertThat(get("/health").json().get("status").asText()).isEqualTo("UP");

    Files.move(data.resolve("journal"), directory.resolve("lost"));
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 20; i++) {
                send(session, "q", "x".repeat(500_000));
              }
            })
        .isInstanceOf(JMSException.class);
    eventually().until(() -> get("/health").response().statusCode() == 503);
    assertThat(series("spillway_healthy")).containsExactly("spillway_healthy 0.0");
  }

  @Test
  @Tag("slow")
  void withNoHttpPortNoneOfThisIsLoaded() throws Exception {
    List<String> options = List.of("-Xmx256m", "-XX:TieredStopAtLevel=1", "-verbose:class");
    Spillway server = closeLater(new Spillway(directory, options, "", "start", "--port", 0));
    server.port();
    assertThat(server.out().lines().map(line -> line.split(" source:")[0]))
        .anyMatch(line -> line.contains("io.spillway.protocol.Listener"))
        .noneMatch(line -> line.matches(".*(server\\.http|codec\\.http|jackson|micrometer).*"));
  }
}
