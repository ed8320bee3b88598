package io.spillway.server.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.spillway.config.Setting;
import io.spillway.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's settings, from its file, its environment, its flags and the files of secrets. */
class SettingsSourcesTest {
  @TempDir Path directory;

  private static SettingsSources variables(String... assignments) {
    Map<String, String> environment = new HashMap<>();
    Stream.of(assignments).map(it -> it.split("=", 2)).forEach(it -> environment.put(it[0], it[1]));
    return new SettingsSources(List.of(), environment, Map.of());
  }

  private static Map<String, String> valuesOf(SettingsSources sources) throws IOException {
    return sources.read().settings().asMap();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  @Test
  void everySettingHasAVariableThatNoOtherAnswersTo() {
    for (Setting setting : Setting.values()) {
      List<String> keys =
          setting.scope() == Setting.Scope.DESTINATION
              ? List.of(setting.key(), "destination.NAME." + setting.key())
              : List.of(setting.key());
      for (String key : keys) {
        String words = key.replaceAll("([a-z])([A-Z])", "$1_$2").replace('.', '_');
        String variable = "SPILLWAY_" + words.toUpperCase(Locale.ROOT);
        String named = key.contains("NAME") ? variable.replace("NAME", "eu_1") : variable;
        assertThat(VariableNames.match(named).map(VariableNames.Match::key))
            .contains(key.replace("NAME", "eu_1"));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SPILLWAY_MEMORY_LIMIT, memoryLimit, 64mb",
    "SPILLWAY_MEMORYLIMIT, memoryLimit, 64mb",
    "SPILLWAY_PORT, port, 61617",
    "SPILLWAY_USERS_ORDER_SERVICE, users.order_service, secret",
    "SPILLWAY_USERS_Ann, users.Ann, secret",
    "SPILLWAY_RIGHTS_SHOP_SEND, rights.shop.send, orders.>",
    "SPILLWAY_LISTENER_OUTSIDE_KEY_STORE_PASSWORD, listener.outside.keyStorePassword, secret",
    "SPILLWAY_LISTENER_ORDER_SERVICE_PORT, listener.order_service.port, 1",
    "SPILLWAY_DESTINATION_orders_MAX_REDELIVERY_DELAY, destination.orders.maxRedeliveryDelay, 1m",
    "SPILLWAY_DESTINATION_Orders.>_MAX_BYTES, destination.Orders.>.maxBytes, 1GB",
  })
  void aVariableGivesItsSetting(String variable, String key, String value) throws IOException {
    assertThat(valuesOf(variables(variable + "=" + value + "\r\n"))).isEqualTo(Map.of(key, value));
  }

  @Test
  void linesInAVariableGiveAnyKey() throws IOException {
    SettingsSources sources =
        variables(
            "SPILLWAY_SETTINGS=# Ours\ndestination.DLQ.maxBytes = 1GB\nrights.*.send = >\n",
            "SPILLWAY_SETTINGS_EU=destination.*.eu.exclusive=true");
    assertThat(valuesOf(sources))
        .isEqualTo(
            Map.of(
                "destination.DLQ.maxBytes", "1GB",
                "rights.*.send", ">",
                "destination.*.eu.exclusive", "true"));
  }

  @Test
  void variablesWinOverTheFileAndFlagsOverBoth() throws IOException {
    Path file = write("a.properties", "port = 1\nhttpPort = 1\nmaxSessions = 1");
    var sources =
        new SettingsSources(
            List.of(file),
            Map.of("SPILLWAY_HTTP_PORT", "2", "SPILLWAY_MAX_SESSIONS", "2"),
            Map.of("maxSessions", "3"));
    assertThat(valuesOf(sources))
        .isEqualTo(Map.of("port", "1", "httpPort", "2", "maxSessions", "3"));
    assertThat(sources.read().traced(new IllegalArgumentException("port, httpPort, maxSessions")))
        .hasMessageContainingAll(
            "port on line 1 of " + file, "SPILLWAY_HTTP_PORT", "maxSessions on the command line")
        .hasMessageNotContainingAny("line 2", "SPILLWAY_MAX_SESSIONS");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SPILLWAY", "SPILLWAY_HTTP", "SPILLWAY_USERS", "SPILLWAY_NODES"})
  void whatKubernetesInjectsForAServiceIsNoSetting(String service) throws IOException {
    Stream<String> injected =
        Stream.of(
            "_SERVICE_HOST=10.0.0.11",
            "_SERVICE_PORT=61616",
            "_SERVICE_PORT_JMS=61616",
            "_PORT=tcp://10.0.0.11:61616",
            "_PORT_61616_TCP=tcp://10.0.0.11:61616",
            "_PORT_61616_TCP_PROTO=tcp",
            "_PORT_61616_TCP_PORT=61616",
            "_PORT_61616_TCP_ADDR=10.0.0.11");
    assertThat(valuesOf(variables(injected.map(service::concat).toArray(String[]::new)))).isEmpty();
  }

  @Test
  void aClientsVariablesAreLeftToIt() throws IOException {
    SettingsSources sources =
        variables(
            "SPILLWAY_URL=tcp://a:1",
            "SPILLWAY_USER=ann",
            "SPILLWAY_PASSWORD=secret",
            "SPILLWAY_PASSWORD_FILE=/nowhere",
            "SPILLWAY_HOME=/opt/spillway",
            "PORT=1");
    assertThat(valuesOf(sources)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SPILLWAY_MEMORY_LIMT=1MB                  | is SPILLWAY_MEMORY_LIMIT.
          SPILLWAY_DATA=/data                       | names no setting
          SPILLWAY_DATA_DIR_FILE=/data              | names no setting
          SPILLWAY_PORT=                            | a whole number
          SPILLWAY_MEMORY_LIMIT="1MB"               | quotes
          SPILLWAY_DESTINATION_DLQ_MAX_BYTES=1GB    | 'destination.DLQ.maxBytes' in SPILLWAY_SETTINGS
          SPILLWAY_USERS_ANN=hunter2\uFFFD          | locale
          SPILLWAY_USERS_ANN_FILE=/nowhere/ann      | /nowhere/ann
          SPILLWAY_SETTINGS=users.ann = "hunter2"   | Line 1: Its value is in quotes
          SPILLWAY_SETTINGS=port = ${file:/etc/a}   | Line 1: Setting 'port' is invalid
          """)
  void aBadVariableIsNamedWithTheCause(String assignment, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(variables(assignment)::read)
        .withMessageStartingWith("Variable " + assignment.split("=", 2)[0] + ": ")
        .withMessageContaining(cause)
        .withMessageNotContaining("hunter2");
  }

  @Test
  void twoVariablesCannotGiveOneKeyTwoValues() throws IOException {
    Path secret = write("ann", "one");
    assertThatIllegalArgumentException()
        .isThrownBy(variables("SPILLWAY_USERS_ANN=two", "SPILLWAY_USERS_ANN_FILE=" + secret)::read)
        .withMessageContainingAll("SPILLWAY_USERS_ANN_FILE:", "from SPILLWAY_USERS_ANN.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s", "%s\n", "%s\r\n", "\uFEFF%s \r\n\r\n", "\n\t%s\u00A0"})
  void aSecretIsItsFilesOneLine(String form) throws IOException {
    String password = "pä ss\\#=\"${x}";
    Path secret = write("secret", form.formatted(password));
    assertThat(valuesOf(variables("SPILLWAY_KEY_STORE_PASSWORD_FILE=" + secret)))
        .isEqualTo(Map.of("keyStorePassword", password));
  }

  @Test
  void aSecretFileThatIsNotOnePasswordIsRefusedAndNotShown() throws IOException {
    Map<String, byte[]> contents =
        Map.of(
            "is empty", "\n".getBytes(ISO_8859_1),
            "more than one line", "# Ann\nhunter2".getBytes(ISO_8859_1),
            "quotes", "\"hunter2\" \r\n".getBytes(ISO_8859_1),
            "UTF-8. Save", "hunter2".getBytes(UTF_16),
            "not text in UTF-8", "hunter2ä".getBytes(ISO_8859_1),
            "larger than 4KB", "hunter2".repeat(600).getBytes(ISO_8859_1));
    for (Map.Entry<String, byte[]> content : contents.entrySet()) {
      Path secret = Files.write(directory.resolve("secret"), content.getValue());
      assertThatIllegalArgumentException()
          .isThrownBy(variables("SPILLWAY_USERS_ANN_FILE=" + secret)::read)
          .withMessageContainingAll(secret.toString(), content.getKey())
          .withMessageNotContaining("hunter2");
    }
  }

  @Test
  void eachReadingFindsTheSecretThatIsInItsFileNow() throws IOException {
    Path secret = write("ann", "old");
    Path file = write("a.properties", "users.ann = ${file:%s}\n".formatted(secret));
    var sources = new SettingsSources(List.of(file), Map.of(), Map.of());
    assertThat(valuesOf(sources)).containsEntry("users.ann", "old");
    write("ann", "new");
    assertThat(valuesOf(sources)).containsEntry("users.ann", "new");
  }

  @Test
  void theFileCanBeEditedWithoutItsSecrets() throws IOException {
    String kept = "users.ann = ${file:/nowhere/ann}\n";
    Path file = write("a.properties", kept + "users.bob = b\n");
    assertThat(InProcess.run("user", "list", "--config", file.toString()).out().lines())
        .containsExactly("users.ann", "users.bob");
  }

  @Test
  void aClientNeverTakesTheNameOfASecretFileForThePassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.none().with("password", "${file:/run/secrets/ann}"))
        .withMessageContaining("Only a server");
  }
}
