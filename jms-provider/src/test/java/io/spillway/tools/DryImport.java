package io.spillway.tools;

import io.spillway.store.body.BodyFiles;
import io.spillway.store.command.Command;
import java.io.IOException;
import java.io.StringReader;
import java.util.function.Consumer;

/** Runs the importer without a disk, for tests in other packages. */
public final class DryImport {
  private DryImport() {}

  public static void run(String export, Consumer<Command> sink) throws IOException {
    new Importer(
            new StringReader(export),
            commands -> commands.forEach(sink),
            DryImport::noFiles,
            Progress.NONE)
        .run();
  }

  private static BodyFiles noFiles() {
    throw new IllegalArgumentException("a dry import writes no body file");
  }
}
