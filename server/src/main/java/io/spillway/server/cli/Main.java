package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.server.migrate.MigrateCommand;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Properties;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code spillway} command. */
@Command(
    name = "spillway",
    description = "Runs a Spillway broker, talks to one, or works on its files.",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    scope = ScopeType.INHERIT,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:Done",
      "1:Failed",
      "2:A flag or setting is wrong",
      "3:Fell short: damage was found, or fewer messages came than were asked for"
    },
    subcommands = {
      StartCommand.class,
      SendCommand.class,
      ReceiveCommand.class,
      BrowseCommand.class,
      UserCommand.class,
      MigrateCommand.class,
      StoreCommands.Check.class,
      StoreCommands.Salvage.class,
      StoreCommands.Export.class,
      StoreCommands.Import.class,
    })
public final class Main {
  static final int FELL_SHORT = 3;

  private Main() {}

  public static void main(String[] args) {
    Properties system = System.getProperties();
    system.putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
    system.putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
    system.putIfAbsent("org.slf4j.simpleLogger.showShortLogName", "true");
    system.putIfAbsent("org.slf4j.simpleLogger.showThreadName", "false");
    // Describing the admin commands takes picocli longer than a server should wait to start.
    boolean starting = args.length > 0 && args[0].equals("start");
    System.exit((starting ? configure(new CommandLine(new Main())) : commandLine()).execute(args));
  }

  static CommandLine commandLine() {
    return configure(new CommandLine(new Main()).addSubcommand(new AdminCommand()));
  }

  private static CommandLine configure(CommandLine commands) {
    return commands
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Main::duration)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              command
                  .getErr()
                  .println(
                      command.getCommandSpec().qualifiedName()
                          + ": "
                          + Printable.escape(describe(failure)));
              return failure instanceof IllegalArgumentException
                  ? CommandLine.ExitCode.USAGE
                  : CommandLine.ExitCode.SOFTWARE;
            });
  }

  private static Duration duration(String text) {
    long millis = Units.parseMillis(text.strip());
    if (millis < 0) {
      throw new CommandLine.TypeConversionException("expected a duration such as 500ms, 10s or 5m");
    }
    return Duration.ofMillis(millis);
  }

  /** The JDK's errors about files say only which file, and leave the cause to their class. */
  private static String describe(Exception failure) {
    return failure instanceof FileSystemException || failure.getMessage() == null
        ? failure.getClass().getSimpleName() + ": " + failure.getMessage()
        : failure.getMessage();
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Spillway " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
