package io.spillway.server.cli;

import io.spillway.config.Setting;
import io.spillway.config.Settings;
import io.spillway.server.runtime.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Runs a broker until the process is told to stop. */
@Command(
    name = "start",
    description =
        "Runs a broker until it is stopped with SIGTERM or Ctrl-C. Flags win over the file.",
    sortOptions = false,
    abbreviateSynopsis = true,
    modelTransformer = StartCommand.SettingFlags.class)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StartCommand implements Callable<Integer> {
  private static final String BROKER_NAME = "server";

  @Spec private CommandSpec spec;

  @Parameters(arity = "0..1", paramLabel = "FILE", description = "A .properties file of settings.")
  private @Nullable Path file;

  @Option(names = "--config", paramLabel = "FILE", description = "The same, as a flag.")
  private @Nullable Path config;

  @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Any setting, as in the file.")
  private Map<String, String> assignments = new LinkedHashMap<>();

  @Option(
      names = "--wait-for-lock",
      description =
          "Stands by while another broker has the data directory, and takes over when it dies.")
  private boolean waitForLock;

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<SettingsFile> files = new ArrayList<>();
    for (Path given : Stream.of(file, config).filter(Objects::nonNull).toList()) {
      files.add(SettingsFile.read(given));
    }
    Settings settings = settings(files);
    Server server;
    try {
      server = start(settings);
    } catch (IllegalArgumentException e) {
      String error = String.valueOf(e.getMessage());
      List<String> lines = files.stream().map(each -> each.linesNamedIn(error, settings)).toList();
      throw new IllegalArgumentException(error + String.join("", lines), e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(server::close, "spillway-stop"));
    PrintWriter out = spec.commandLine().getOut();
    server.otherEndpoints().forEach((name, at) -> out.println("Listener " + name + " is at " + at));
    out.println("Spillway is ready at " + server.endpoint());
    Thread.currentThread().join();
    return CommandLine.ExitCode.OK;
  }

  private Settings settings(List<SettingsFile> files) {
    Settings settings = Settings.none();
    for (SettingsFile given : files) {
      settings = settings.with(given.settings());
    }
    for (Map.Entry<String, String> assignment : assignments.entrySet()) {
      settings = settings.with(assignment.getKey(), assignment.getValue());
    }
    for (Setting setting : SettingFlags.settings()) {
      String value = spec.findOption(SettingFlags.flagOf(setting)).getValue();
      settings = value == null ? settings : settings.with(setting.key(), value);
    }
    return settings;
  }

  private Server start(Settings settings) throws InterruptedException {
    Set<String> misplaced =
        settings.only(scope -> !SettingFlags.appliesToServer(scope)).asMap().keySet();
    if (!misplaced.isEmpty()) {
      throw new IllegalArgumentException(
          "These settings are for clients, not for the server: %s."
              .formatted(String.join(", ", misplaced)));
    }
    if (!waitForLock) {
      return Server.start(BROKER_NAME, settings);
    }
    return Server.startWhenFree(
        BROKER_NAME,
        settings,
        () -> spec.commandLine().getOut().println("Standing by until the data directory is free"));
  }

  /** Adds a flag for each setting but the secrets, since every user can read a command line. */
  static final class SettingFlags implements CommandLine.IModelTransformer {
    static boolean appliesToServer(Setting.Scope scope) {
      return scope != Setting.Scope.CLIENT && scope != Setting.Scope.NETWORK;
    }

    static List<Setting> settings() {
      return Stream.of(Setting.values())
          .filter(setting -> appliesToServer(setting.scope()))
          .filter(setting -> !setting.isSecret() && !setting.key().contains("."))
          .toList();
    }

    static String flagOf(Setting setting) {
      return setting == Setting.DATA_DIR
          ? "--data"
          : "--" + setting.key().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    @Override
    public CommandSpec transform(CommandSpec command) {
      for (Setting setting : settings()) {
        String byDefault = setting.defaultText().replace("NAME", BROKER_NAME);
        command.addOption(
            OptionSpec.builder(flagOf(setting))
                .type(String.class)
                .paramLabel("VALUE")
                .description(setting.meaning() + " Default: " + byDefault + ".")
                .build());
      }
      return command;
    }
  }
}
