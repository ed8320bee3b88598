package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.store.command.Command;
import io.spillway.tools.DryImport;
import io.spillway.tools.StoreToolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Any text is an export whose commands can be stored, or is refused with a line number. */
public final class ExportsFuzzer {
  private ExportsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    try {
      DryImport.run(new String(input, StandardCharsets.UTF_8), ExportsFuzzer::store);
    } catch (StoreToolException e) {
      assertThat(e).hasMessageStartingWith("Line ");
    }
  }

  private static void store(Command command) {
    ByteBuffer bytes = ByteBuffer.allocate(command.size());
    command.writeTo(bytes);
    assertThat(Command.read(bytes.flip())).hasSameClassAs(command);
  }
}
