package io.spillway.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class HelpTest {
  @Test
  void everyCommandExplainsItself() {
    Main.commandLine()
        .getSubcommands()
        .keySet()
        .forEach(
            name -> {
              var text = new StringWriter();
              assertThat(Main.commandLine().setOut(new PrintWriter(text)).execute(name, "--help"))
                  .isZero();
              assertThat(text.toString()).contains("Usage: spillway " + name, "Exit codes");
            });
  }

  @Test
  void noSecretCanBeGivenToTheServerAsAFlag() {
    assertThat(Main.commandLine().getSubcommands().get("start").getUsageMessage())
        .contains("--memory-limit", "--key-store")
        .doesNotContain("-password");
  }

  @Test
  void aBarShowsAShareOrACount() {
    assertThat(ProgressBar.line("Checking", 1, 3))
        .isEqualTo("Checking [##########--------------------]  33%");
    assertThat(ProgressBar.line("Importing", 7, -1)).isEqualTo("Importing 7");
  }
}
