package io.spillway.server.cli;

import io.spillway.server.runtime.Server;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Tries a server's settings as a start would, short of the data directory and the ports. */
@Command(
    name = "check-config",
    description = {
      "Checks a server's settings, key stores and JAAS configuration, and starts nothing.",
      "Variables such as SPILLWAY_DATA_DIR count, as they do for 'start'."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CheckConfigCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private SettingsOptions options;

  @Override
  public Integer call() {
    SettingsSources sources = options.sources();
    if (sources.files().isEmpty() && sources.flags().isEmpty()) {
      spec.commandLine().getErr().println("No FILE was given, so only variables are checked.");
    }
    sources.readInto(settings -> Server.check(StartCommand.BROKER_NAME, settings));
    spec.commandLine().getOut().println("The settings are valid.");
    return CommandLine.ExitCode.OK;
  }
}
