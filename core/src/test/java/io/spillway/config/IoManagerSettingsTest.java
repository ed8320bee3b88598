package io.spillway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IoManagerSettingsTest {
  private static BrokerSettings settings(String query) {
    return BrokerUrl.parse("vm://b?dataDir=data&" + query).settings().broker("b");
  }

  @Test
  void aPatternAssignsDestinationsToADeclaredManager() {
    BrokerSettings settings =
        settings(
            "diskFloor=1MB&ioManager.bulk.dir=bulk&ioManager.bulk.threads=2"
                + "&destination.files.>.ioManager=bulk&destination.files.small.ioManager=default");

    assertThat(settings.ioManagers())
        .containsExactly(
            new IoManagerSettings("default", absolute("data"), 1 << 20, 4, Duration.ZERO),
            new IoManagerSettings("bulk", absolute("bulk"), 1 << 20, 2, Duration.ofSeconds(1)));
    assertThat(settings.ioManagerOf("files.big")).isEqualTo("bulk");
    assertThat(settings.ioManagerOf("files.small")).isEqualTo("default");
    assertThat(settings.ioManagerOf("orders")).isEqualTo("default");
  }

  @Test
  void aBrokerThatKeepsNothingUsesOnlyItsTemporaryFolder() {
    BrokerSettings settings = settings("persistent=false&ioManager.bulk.dir=bulk&ioManager=bulk");

    assertThat(settings.ioManagers()).hasSize(1);
    assertThat(settings.ioManagerOf("q")).isEqualTo("default");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          destination.q.ioManager=bulk               | not declared. Add ioManager.bulk.dir=DIR.
          ioManager.a.dir=a&ioManager=b              | or use one of a.
          ioManager.a.threads=2                      | 'ioManager.a.dir' is missing
          ioManager.a.dir=data/a                     | overlaps dataDir
          ioManager.a.dir=.                          | overlaps dataDir
          ioManager.a.dir=x&ioManager.b.dir=x/y      | overlaps ioManager.a.dir
          ioManager.default.dir=x                    | shares the journal's dataDir
          ioManager.../up.dir=x                      | no valid name
          ioManager.Bulk.dir=x                       | lower-case
          ioManager.a.directory=x                    | ioManager.NAME.dir
          """)
  void aMistakeIsRefusedWithItsCause(String query, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> settings(query))
        .withMessageContaining(cause);
  }

  private static Path absolute(String path) {
    return Path.of(path).toAbsolutePath();
  }
}
