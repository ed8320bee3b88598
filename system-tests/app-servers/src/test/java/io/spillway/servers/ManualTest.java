package io.spillway.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
  @ParameterizedTest
  @CsvSource({"wildfly, spillway.cli", "open-liberty, server.xml", "payara, spillway.asadmin"})
  void aServersPageHoldsTheConfigurationThatIsTested(String server, String file)
      throws IOException {
    assertThat(Files.readString(Path.of("../../docs/guides", server + ".md")))
        .contains(Archives.configuration(server + "/" + file));
  }
}
