package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConfigurationPageTest {
  /** When this fails, its message holds the table to paste into the page. */
  @ParameterizedTest
  @EnumSource
  void thePageListsExactlyTheTableOfSettings(Setting.Scope scope) throws IOException {
    String page =
        String.join("\n", Files.readAllLines(Path.of("../docs/reference/configuration.md")));
    String rows =
        Arrays.stream(Setting.values())
            .filter(setting -> setting.scope() == scope)
            .map(
                s ->
                    "| `%s` | %s | %s | %s |\n"
                        .formatted(s.key(), s.defaultText(), s.meaning(), s.expected()))
            .collect(Collectors.joining());

    assertThat(page)
        .contains(
            "| Setting | Default | Meaning | Value |\n|---|---|---|---|\n%s\n".formatted(rows));
  }
}
