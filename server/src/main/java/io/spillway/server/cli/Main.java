package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.config.Units;
import io.spillway.server.convert.ConvertCommand;
import io.spillway.server.log.ServerLog;
import io.spillway.server.migrate.MigrateCommand;
import java.io.File;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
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
      "3:Fell short: damage was found, or it dealt with fewer messages than were asked for"
    },
    subcommands = {
      StartCommand.class,
      CheckConfigCommand.class,
      SendCommand.class,
      ReceiveCommand.class,
      BrowseCommand.class,
      UserCommand.class,
      ConvertCommand.class,
      MigrateCommand.class,
      StoreCommands.Check.class,
      StoreCommands.Salvage.class,
      StoreCommands.Export.class,
      StoreCommands.Import.class,
    })
public final class Main {
  static final int INCOMPLETE = 3;

  private Main() {}

  public static void main(String[] args) {
    ServerLog.install();
    // Describing the admin commands takes picocli longer than a server should wait to start.
    boolean starting = args.length > 0 && args[0].equals("start");
    CommandLine commands = starting ? configure(new CommandLine(new Main())) : commandLine();
    if (File.separatorChar == '/') {
      // Under cron or in a container the locale is ASCII, and a received 'é' would print as '?'.
      commands.setOut(new PrintWriter(System.out, true, StandardCharsets.UTF_8));
    }
    System.exit(commands.execute(args));
  }

  /** Returns what a {@code --count} flag asks for. */
  static long countOrAll(@Nullable Long count) {
    if (count != null && count < 1) {
      throw new IllegalArgumentException("--count must be 1 or more.");
    }
    return count == null ? Long.MAX_VALUE : count;
  }

  private static int execute(CommandLine.ParseResult parsed) {
    CommandLine commands = parsed.commandSpec().commandLine();
    if (parsed.originalArgs().stream().anyMatch(argument -> argument.contains("\uFFFD"))) {
      throw new CommandLine.ParameterException(
          commands,
          "An argument has characters that Java could not read in this locale. Use a UTF-8 one, such as LC_ALL=C.UTF-8.");
    }
    int exitCode = new CommandLine.RunLast().execute(parsed);
    if (exitCode == ExitCode.OK && (commands.getOut().checkError() || System.out.checkError())) {
      commands.getErr().println("spillway: Standard output did not take all of the result.");
      return ExitCode.SOFTWARE;
    }
    return exitCode;
  }

  static CommandLine commandLine() {
    return configure(
        new CommandLine(new Main())
            .addSubcommand(new AdminCommand())
            // picocli runs a modelTransformer only under a CommandLine that its caller has made.
            .addSubcommand(new CommandLine(new ClusterCommand())));
  }

  private static CommandLine configure(CommandLine commands) {
    return commands
        .setExpandAtFiles(false)
        .setExecutionStrategy(Main::execute)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Main::duration)
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, command));
  }

  private static Duration duration(String text) {
    long millis = Units.parseMillis(text.strip());
    if (millis < 0) {
      throw new CommandLine.TypeConversionException("expected a duration such as 500ms, 10s or 5m");
    }
    return Duration.ofMillis(millis);
  }

  private static int report(Exception failure, CommandLine command) {
    String why = failure.getMessage();
    if (why == null
        || failure instanceof NullPointerException
        || failure instanceof IndexOutOfBoundsException) {
      ProcessLog.unexpected(failure);
    }
    // The JDK's errors about files say only which file, and leave the cause to their class.
    if (why == null || failure instanceof FileSystemException) {
      why = failure.getClass().getSimpleName() + ": " + why;
    }
    String name = command.getCommandSpec().qualifiedName();
    ProcessLog.failed(name + ": " + Printable.escape(why), command.getErr());
    return failure instanceof IllegalArgumentException ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }

  static final class Version implements CommandLine.IVersionProvider {
    static String text() {
      String version = Main.class.getPackage().getImplementationVersion();
      return "Spillway " + Objects.requireNonNullElse(version, "(not packaged)");
    }

    @Override
    public String[] getVersion() {
      return new String[] {text()};
    }
  }
}
