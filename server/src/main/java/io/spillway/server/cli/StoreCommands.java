package io.spillway.server.cli;

import io.spillway.config.Printable;
import io.spillway.tools.CheckReport;
import io.spillway.tools.Progress;
import io.spillway.tools.StoreTools;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The subcommands that work on the data directory of a broker that is stopped. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class StoreCommands {
  private static final String ONE_COPY =
      "This is one node's copy of a cluster's store, and may lack the last changes. For all of them, use 'admin backup' on the running cluster.";

  private StoreCommands() {}

  abstract static class StoreCommand implements Callable<Integer> {
    @Spec CommandSpec spec;

    @Option(
        names = "--data",
        required = true,
        paramLabel = "DIR",
        description = "The data directory.")
    Path dataDir;

    <T> T withBar(String label, Function<Progress, T> tool) {
      if (StoreTools.isOfClusterNode(dataDir)) {
        spec.commandLine().getErr().println(ONE_COPY);
      }
      try (var bar = new ProgressBar(spec.commandLine().getErr(), label)) {
        return tool.apply(bar);
      }
    }

    int show(CheckReport report) {
      PrintWriter out = spec.commandLine().getOut();
      report.toString().lines().map(Printable::escape).forEach(out::println);
      return report.isSound() ? CommandLine.ExitCode.OK : Main.INCOMPLETE;
    }
  }

  @Command(
      name = "check",
      description = "Reads every record and body, and reports any damage. It changes nothing.")
  static final class Check extends StoreCommand {
    @Override
    public Integer call() {
      return show(withBar("Checking", bar -> StoreTools.check(dataDir, bar)));
    }
  }

  @Command(
      name = "salvage",
      description = "Makes a new store of every sound record and body, and lists what was lost.")
  static final class Salvage extends StoreCommand {
    @Option(
        names = "--to",
        required = true,
        paramLabel = "DIR",
        description = "A new or empty directory.")
    Path newDataDir;

    @Override
    public Integer call() {
      return show(withBar("Salvaging", bar -> StoreTools.salvage(dataDir, newDataDir, bar)));
    }
  }

  @Command(
      name = "export",
      description = "Writes the persistent messages and durable subscriptions as text.")
  static final class Export extends StoreCommand {
    @Parameters(
        arity = "0..1",
        paramLabel = "FILE",
        description = "A new file. Default: standard output.")
    @Nullable Path file;

    @Override
    public Integer call() {
      long messages =
          withBar(
              "Exporting",
              bar ->
                  file == null
                      ? StoreTools.export(dataDir, new FileOutputStream(FileDescriptor.out), bar)
                      : StoreTools.export(dataDir, file, bar));
      spec.commandLine().getErr().println("Exported " + messages + " messages");
      return CommandLine.ExitCode.OK;
    }
  }

  @Command(name = "import", description = "Makes a new store from an export.")
  static final class Import extends StoreCommand {
    @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
    @Nullable Path file;

    @Override
    public Integer call() throws IOException {
      try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
        long messages = withBar("Importing", bar -> StoreTools.importInto(dataDir, in, bar));
        spec.commandLine().getErr().println("Imported " + messages + " messages");
      }
      return CommandLine.ExitCode.OK;
    }
  }
}
