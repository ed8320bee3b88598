package io.spillway.server.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Set;

/** A run of the {@code spillway} command in this JVM, which is far quicker than in a new one. */
public record InProcess(int exitCode, String out, String err) {
  public static InProcess run(String... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode =
        Main.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments);
    return new InProcess(exitCode, out.toString(), err.toString());
  }

  public static Set<String> subcommandsOf(String command) {
    return Main.commandLine().getSubcommands().get(command).getSubcommands().keySet();
  }
}
