package io.spillway.server.cli;

import io.spillway.admin.AdminException;
import io.spillway.broker.audit.Actor;
import io.spillway.server.log.ServerLog;
import io.spillway.server.runtime.Server;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Runs a broker until the process is told to stop. */
@Command(
    name = "start",
    description = {
      "Runs a broker until it is stopped with SIGTERM or Ctrl-C.",
      "SIGHUP has it read its settings again.",
      "Variables such as SPILLWAY_DATA_DIR win over the file, and flags over both."
    },
    sortOptions = false,
    abbreviateSynopsis = true,
    modelTransformer = SettingsOptions.Flags.class)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StartCommand implements Callable<Integer> {
  static final String BROKER_NAME = "server";

  @Spec private CommandSpec spec;

  @Mixin private SettingsOptions options;

  @Option(
      names = "--wait-for-lock",
      description =
          "Stands by while another broker has the data directory, and takes over when it dies.")
  private boolean waitForLock;

  private volatile boolean failed;

  @Override
  public Integer call() throws IOException, InterruptedException {
    GatheredSettings gathered = options.sources().read();
    ServerLog.apply(gathered.settings());
    try {
      run(Server.prepare(BROKER_NAME, gathered.settings(), waitForLock), gathered);
    } catch (IllegalArgumentException e) {
      throw gathered.traced(e);
    }
    return CommandLine.ExitCode.OK;
  }

  private void run(Server server, GatheredSettings gathered) throws InterruptedException {
    ProcessLog.starting(gathered);
    server.readSettingsFrom(options.sources());
    HangUpSignal.onEach(() -> reload(server));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "spillway-stop"));
    try {
      server.run(line -> ProcessLog.announce(line, spec.commandLine().getOut()));
      server.awaitEnd();
    } catch (RuntimeException e) {
      failed = true;
      throw e;
    }
  }

  private static void reload(Server server) {
    try {
      server.reload(new Actor("(SIGHUP)", ""));
    } catch (AdminException refused) {
      // The log has the reason, and there is nobody else to tell.
    }
  }

  /** After a failure, its cause should stay the last line of the log. */
  private void stop(Server server) {
    if (failed) {
      server.close();
    } else {
      ProcessLog.stopping(server::close);
    }
  }
}
