package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.InProcess;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@Tag("slow")
@DisabledOnOs(OS.WINDOWS)
class FilePermissionsTest extends RemoteFixture {
  private void run(String command) {
    InProcess run = InProcess.run(command.replace("D/", directory + "/").split(" "));
    assertThat(run.exitCode()).as(run.err()).isZero();
  }

  private static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  @Test
  void everythingThatIsCreatedIsForItsOwnerOnly() throws Exception {
    start("");
    fill("q", 3);
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("spilled"));
    producer.send(session.createMessage(), DeliveryMode.NON_PERSISTENT, 4, 0);
    session.close();
    run("admin backup D/backups/monday --url " + listener.url());
    listener.close();
    run("export --data D/data D/export.txt");
    run("import --data D/imported D/export.txt");
    run("salvage --data D/data --to D/salvaged");

    List<Path> created;
    try (Stream<Path> all = Files.walk(directory)) {
      created = all.skip(1).toList();
    }
    assertThat(created.stream().map(path -> path.getFileName().toString()))
        .contains("lock", "journal", "index", "spill", "monday", "export.txt", "salvaged");
    for (Path path : created) {
      assertThat(modeOf(path))
          .as(path.toString())
          .isEqualTo(Files.isDirectory(path) ? "rwx------" : "rw-------");
    }
  }

  @Test
  void aDirectoryThatExistsIsLeftAsItIs() throws IOException {
    Path data = Files.createDirectory(directory.resolve("data"));
    Files.setPosixFilePermissions(data, PosixFilePermissions.fromString("rwxr-x---"));

    start("");

    assertThat(modeOf(data)).isEqualTo("rwxr-x---");
    assertThat(modeOf(data.resolve("journal"))).isEqualTo("rwx------");
  }
}
