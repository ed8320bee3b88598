package io.spillway.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.InProcess;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the commands read and rewrite the server's file. */
@Tag("slow")
class SettingsFileTest {
  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void nameTheFile() {
    file = directory.resolve("server.properties");
  }

  private InProcess run(int exitCode, String command) {
    InProcess run = InProcess.run((command + " --config " + file).split(" "));
    assertThat(run.exitCode()).as(run.err()).isEqualTo(exitCode);
    return run;
  }

  private InProcess add(int exitCode, String arguments) {
    InputStream realIn = System.in;
    System.setIn(new ByteArrayInputStream("hunter2\n".getBytes(UTF_8)));
    try {
      return run(exitCode, "user add " + arguments);
    } finally {
      System.setIn(realIn);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dataDir = C:\\spillway\\data\\ | ends in a backslash
          dataDir = C:\\Shop data        | single backslash
          dataDir = C:\\users\\me        | single backslash
          users.ann = hunter2\\ss        | single backslash
          users.ann = "hunter2"          | quotes
          users.ann = hunter2 # Ann      | comment
          memoryLimit = lots             | 'memoryLimit'
          memoryLimt = 1MB               | 'memoryLimit'
          persistent = false             | line 1
          """)
  void aBadLineIsNamedByNumberAndCause(String line, String cause) throws IOException {
    Files.writeString(file, "broker.persistent = true\n" + line + "\nusers.shop = hunter2\n");

    assertThat(run(2, "user list").err())
        .contains(file + ": Line 2: ", cause)
        .doesNotContain("hunter2");
  }

  @Test
  void aFileInAnotherEncodingIsRefused() throws IOException {
    Files.writeString(file, "port = 0\r\nusers.ann = pässword\r\n", ISO_8859_1);
    assertThat(run(2, "user list").err()).contains("Line 2", "UTF-8");
    Files.writeString(file, "users.ann = a\r\n", UTF_16);
    assertThat(run(2, "user list").err()).contains("Line 1", "UTF-8");
    Files.writeString(file, "users.ann = a\r\n", UTF_16LE);
    assertThat(run(2, "user list").err()).contains("Line 1", "UTF-16");
  }

  @Test
  void settingsThatDoNotFitTogetherAreTracedToTheirLines() throws IOException {
    Files.writeString(file, "# Ours\nport = 0\nclientId = app\n");
    assertThat(run(2, "start").err()).contains("for clients", "clientId on line 3");
    Files.writeString(file, "port = 0\nclientCertificates = required\n");
    assertThat(run(2, "start").err()).contains("keyStore", "clientCertificates on line 2");
  }

  @Test
  void addingAUserKeepsALineThatEndsInAnEscapedBackslash() throws IOException {
    String kept = "dataDir = C:\\\\data\\\\\n";
    Files.writeString(file, kept + "users.ann = old\n");

    add(0, "ann --send orders.#,#");

    assertThat(Files.readString(file)).startsWith(kept).doesNotContain("old");
    assertThat(run(0, "user list").out().lines())
        .containsExactly("users.ann", "rights.ann.send = orders.#,#");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void removingAUserChangesNoOtherLine(String lineEnd) throws IOException {
    String before = "# C:\\data\\\n".replace("\n", lineEnd);
    String ann = "users.ann = a\nrights.ann.send = a,\\\n  b\n".replace("\n", lineEnd);
    String after = "\nusers.bob : b  \nrights.bob.send=>\n".replace("\n", lineEnd);
    Files.writeString(file, before + ann + after);

    run(0, "user remove ann");

    assertThat(Files.readString(file)).isEqualTo(before + after);
  }

  @Test
  void anAmbiguousFileIsNotRewritten() throws IOException {
    String text = "users.ann = a\nusers.bob = b\\\nport = 0\n";
    Files.writeString(file, text);

    assertThat(run(2, "user remove bob").err()).contains("Line 2");

    assertThat(file).hasContent(text);
    assertThat(directory.toFile().list()).hasSize(1);
  }

  @Test
  void aLineThatWouldNotReadBackIsNotWritten() throws IOException {
    Files.writeString(file, "port = 0\n");

    add(2, "ann --send ${QUEUE}");

    assertThat(file).hasContent("port = 0\n");
  }

  @Test
  void twoEditsAtOnceDoNotLoseOneOfThem() throws IOException {
    Files.writeString(file, "users.ann = a\n");
    Path draft = Files.createFile(directory.resolve("server.properties.partial"));

    assertThat(run(1, "user remove ann").err()).contains(draft.toString());

    assertThat(file).hasContent("users.ann = a\n");
    assertThat(draft).exists();
  }

  @ParameterizedTest
  @CsvSource({"rw-rw-r--, rw-------", "rw-r-----, rw-r-----"})
  @DisabledOnOs(OS.WINDOWS)
  void aRewrittenFileIsNotLeftOpenToEverybody(String before, String after) throws IOException {
    Files.writeString(file, "users.ann = a\nusers.bob = b\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(before));

    run(0, "user remove ann");

    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file))).isEqualTo(after);
  }
}
