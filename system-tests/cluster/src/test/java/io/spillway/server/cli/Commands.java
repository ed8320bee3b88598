package io.spillway.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import picocli.CommandLine.ExitCode;

/** Runs the {@code spillway} command in this JVM, which spares the harness a JVM for each. */
public final class Commands {
  private Commands() {}

  /** Returns what it printed. It may fall short, as {@code cluster status} does, but not fail. */
  public static String run(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode =
        Main.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    assertThat(exitCode).as("%s", err).isIn(ExitCode.OK, Main.INCOMPLETE);
    return out.toString();
  }
}
