package io.spillway.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.config.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;

/** Keeps what IDEs complete equal to the table of settings. */
class MetadataTest {
  private static final Path FILE =
      Path.of("src/main/resources/META-INF/spring-configuration-metadata.json");
  private static final String TEXT = "java.lang.String";
  private static final String FLAG = "java.lang.Boolean";
  private static final String MAP = "java.util.Map<java.lang.String,java.lang.String>";

  @Test
  void theFileIsWhatTheTableOfSettingsGives() throws IOException {
    Path fresh = Files.writeString(Path.of("target").resolve(FILE.getFileName()), metadata());

    assertThat(FILE).as("Copy %s over it", fresh).hasSameTextualContentAs(fresh);
  }

  @Test
  void bootsOwnReaderUnderstandsIt() throws IOException {
    try (InputStream json = Files.newInputStream(FILE)) {
      var properties =
          ConfigurationMetadataRepositoryJsonBuilder.create(json).build().getAllProperties();

      assertThat(properties.get("spillway.max-deliveries").getDefaultValue()).isEqualTo("10");
      assertThat(properties.get("spillway.persistent").getType()).isEqualTo(FLAG);
      assertThat(properties.get("spillway.when-full").getHints().getValueHints())
          .extracting("value")
          .containsExactly("wait", "fail", "dropOldest");
    }
  }

  private static String metadata() {
    List<String> properties = new ArrayList<>();
    List<String> hints = new ArrayList<>();
    properties.add(
        property("spillway.enabled", FLAG, "Whether to supply a connection factory.", "true"));
    properties.add(
        property(
            "spillway.broker-url",
            TEXT,
            "The broker. A vm:// one runs inside the application.",
            "vm://localhost, unless a property points at a server"));
    properties.add(
        property(
            "spillway.destination",
            MAP,
            "Settings for the destinations that match a pattern, as [PATTERN].KEY.",
            "no patterns"));
    properties.add(
        property(
            "management.health.spillway.enabled",
            FLAG,
            "Whether to add the health indicator.",
            "true"));
    properties.add(
        property(
            "spillway.rights",
            MAP,
            "The destinations that a user may use, as NAME.send, NAME.consume, NAME.view or NAME.manage, and its NAME.roles.",
            Setting.MAY_SEND.defaultText()));
    properties.add(
        property(
            "spillway.roles",
            MAP,
            "The destinations that a role may use, as NAME.send, NAME.consume, NAME.view or NAME.manage.",
            Setting.ROLE_MAY_SEND.defaultText()));
    properties.add(
        property(
            "spillway.forward",
            MAP,
            "Forwarding rules, as NAME.from, NAME.to, NAME.selector and NAME.mode.",
            Setting.FORWARD_FROM.defaultText()));
    for (Setting setting : Setting.values()) {
      String name = SpillwayProperties.nameOf(setting);
      if (setting.scope().isServers()
          || setting.key().startsWith("ioManager.")
          || name.matches("spillway\\.(rights|roles|forward)")) {
        continue;
      }
      String byDefault =
          setting == Setting.SHUTDOWN_GRACE
              ? SpillwayProperties.DEFAULT_GRACE
              : setting.defaultText();
      boolean flag = setting.expected().equals("true or false");
      String type = flag ? FLAG : setting.key().endsWith(".NAME") ? MAP : TEXT;
      properties.add(
          property(
              name, type, setting.meaning() + " Takes " + setting.expected() + ".", byDefault));
      if (!flag && setting.expected().matches("\\w+(, \\w+)* or \\w+")) {
        hints.add(hint(name, setting.expected().split(", | or ")));
      }
    }
    return "{\n  \"properties\": [\n%s\n  ],\n  \"hints\": [\n%s\n  ]\n}\n"
        .formatted(String.join(",\n", properties), String.join(",\n", hints));
  }

  /** A default that is in words goes into the description, or an IDE would offer it as a value. */
  private static String property(String name, String type, String description, String byDefault) {
    boolean literal =
        !byDefault.contains(" ") && !byDefault.contains("NAME") && !byDefault.equals("none");
    String value = type.equals(FLAG) ? byDefault : quote(byDefault);
    return "    {\"name\": %s, \"type\": %s, \"description\": %s%s}"
        .formatted(
            quote(name),
            quote(type),
            quote(literal ? description : description + " Default: " + byDefault + "."),
            literal ? ", \"defaultValue\": " + value : "");
  }

  private static String hint(String name, String[] values) {
    return Arrays.stream(values)
        .map(value -> "{\"value\": " + quote(value) + "}")
        .collect(
            Collectors.joining(", ", "    {\"name\": " + quote(name) + ", \"values\": [", "]}"));
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
