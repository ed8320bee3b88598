package io.spillway.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.InProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

/** The dashboard and the alert rules in {@code deploy}. It needs promtool on the PATH. */
@Tag("slow")
class MonitoringFilesTest extends HttpFixture {
  private static final Path DASHBOARD = Path.of("../deploy/monitoring/dashboard.json");
  private static final Path ALERTS = Path.of("../deploy/monitoring/alerts.yml");
  private static final String PASSWORD = "store-secret";

  /** Selectors, ranges, lists of labels, functions and operators. What is left names metrics. */
  private static final Pattern NOT_A_METRIC =
      Pattern.compile(
          "\\{.*?}|\\[.*?]|(\\w+ )?(by|without) \\(.*?\\)|(on|ignoring) \\(.*?\\)|\\w+\\(|\\b(and|or|unless)\\b");

  static String promtool(Path input, String... arguments) throws Exception {
    var command = new ProcessBuilder("promtool").redirectErrorStream(true);
    command.command().addAll(List.of(arguments));
    Process process = command.redirectInput(input.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static List<String> dashboardQueries() throws Exception {
    return JSON.readTree(DASHBOARD.toFile()).findValuesAsText("expr");
  }

  private static Set<String> find(String regex, String text) {
    return Pattern.compile(regex)
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }

  @Test
  void everyQueryNamesMetricsThatANodeReports() throws Exception {
    X509Certificate certificate = serveAsANodeWithTls();
    fill("DLQ", 1);
    String scraped = get("/metrics").response().body();
    Set<String> real = find("(?m)^\\w+", scraped + "\nup\nspillway_problem");
    List<String> queries = new ArrayList<>(dashboardQueries());
    queries.addAll(
        JSON.valueToTree(new Yaml().load(Files.readString(ALERTS))).findValuesAsText("expr"));

    assertThat(queries)
        .hasSizeGreaterThan(40)
        .allSatisfy(
            query ->
                assertThat(find("[a-z]\\w*", NOT_A_METRIC.matcher(query).replaceAll(" ")))
                    .isNotEmpty()
                    .isSubsetOf(real));
    double expiry = certificate.getNotAfter().toInstant().getEpochSecond();
    assertThat(scraped.lines())
        .contains(
            "spillway_certificate_expiry_timestamp_seconds{store=\"cluster.keyStore\"} " + expiry,
            "spillway_certificate_expiry_timestamp_seconds{store=\"listener.tls.keyStore\"} "
                + expiry);
  }

  private X509Certificate serveAsANodeWithTls() throws Exception {
    Path keys = directory.resolve("keys.p12");
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    var command = new ProcessBuilder(keytool, "-keystore", keys.toString(), "-storepass", PASSWORD);
    command
        .command()
        .addAll(
            1,
            List.of(
                "-genkeypair -keyalg EC -alias a -dname CN=a -ext SAN=ip:127.0.0.1".split(" ")));
    assertThat(command.start().waitFor()).isZero();
    List<String> settings =
        List.of(
            "maxMessages=4",
            "cluster.members=a=127.0.0.1:" + freePort(),
            "cluster.node=a",
            "cluster.keyStore=" + keys,
            "cluster.keyStorePassword=" + PASSWORD,
            "cluster.trustStore=" + keys,
            "cluster.trustStorePassword=" + PASSWORD,
            "listener.tls.port=0",
            "listener.tls.keyStore=" + keys,
            "listener.tls.keyStorePassword=" + PASSWORD);
    String file = Files.write(directory.resolve("node.properties"), settings).toString();
    assertThat(InProcess.run("cluster", "init", file, "--data", directory + "/data").exitCode())
        .isZero();
    serve(String.join("&", settings));
    eventually().until(() -> get("/health").response().statusCode() == 200);
    return (X509Certificate)
        KeyStore.getInstance(keys.toFile(), PASSWORD.toCharArray()).getCertificate("a");
  }

  @Test
  void everyQueryOfTheDashboardIsValid() throws Exception {
    List<Map<String, String>> rules =
        dashboardQueries().stream()
            .map(query -> query.replace("$__rate_interval", "1m"))
            .map(
                query ->
                    Map.of(
                        "record", "query_" + Integer.toHexString(query.hashCode()), "expr", query))
            .toList();
    Path file = directory.resolve("queries.yml");
    JSON.writeValue(
        file.toFile(), Map.of("groups", List.of(Map.of("name", "all", "rules", rules))));

    assertThat(promtool(file, "check", "rules", file.toString())).contains("SUCCESS");
  }

  @Test
  void theAlertsFireWhenTheyShouldAndOnlyThen() throws Exception {
    Path cases = Path.of("src/test/resources/io/spillway/server/alerts-test.yml");

    assertThat(promtool(cases, "test", "rules", cases.toString())).contains("SUCCESS");
  }
}
