package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the real command, in JVMs of its own. */
@Tag("slow")
class CommandLineTest extends RemoteFixture {
  private Spillway run(int exitCode, Object... arguments) throws Exception {
    return closeLater(Spillway.start(directory, arguments)).exits(exitCode);
  }

  private Spillway server(Object... flags) throws IOException {
    return closeLater(
        Spillway.start(
            directory,
            Stream.concat(Stream.of("start", "--data", "data", "--port", 0), Stream.of(flags))
                .toArray()));
  }

  @Test
  void aServerNeedsNoFileAndStopsCleanlyOnSigterm() throws Exception {
    Spillway server = server("--http-port", 0, "--memory-limit", "64MB");
    Session session = connect(server.url()).createSession();
    session
        .createProducer(session.createQueue("q"))
        .send(session.createTextMessage("kept"), DeliveryMode.NON_PERSISTENT, 4, 0);
    assertThat(server.out()).contains("tcp://127.0.0.1:");
    Spillway standby = server("--wait-for-lock");
    eventually().until(() -> standby.out().contains("Standing by"));

    server.process.destroy();

    assertThat(server.exits(143).err()).doesNotContain("WARN", "ERROR", "Exception");
    assertThat(drain(consumer(connect(standby.url()).createSession(), "q")))
        .containsExactly("kept");
  }

  @Test
  void messagesAreSentBrowsedAndReceived() throws Exception {
    start("");
    String url = "--url=" + listener.url();
    run(0, "send", url, "q", "one\u001b[2J\ntwo", "--count", 2, "--property", "colour=red");
    closeLater(Spillway.withInput(directory, "a\r\né\n", "send", url, "q")).exits(0);

    assertThat(
            run(0, "browse", url, "q", "--headers", "--selector", "colour = 'red'").out().lines())
        .hasSize(2)
        .allSatisfy(
            line -> assertThat(line).contains("colour=red").endsWith(" one\\u001b[2J\\ntwo"));
    assertThat(run(0, "receive", url, "q", "--count", 1, "--raw").out())
        .isEqualTo("one\u001b[2J\ntwo");
    assertThat(run(3, "receive", url, "q", "--count", 4, "--timeout", "50ms").out().lines().skip(1))
        .containsExactly("a", "é");
    assertThat(run(1, "browse", url, "q", "--selector", "a =").err()).hasLineCount(1);
  }

  @Test
  void mapsAndListsAreShownWithTheirBytes() throws Exception {
    start("");
    try (var factory = new SpillwayConnectionFactory(listener.url());
        var jms = factory.createContext()) {
      var message = jms.createMapMessage();
      message.setObject("scans", Map.of("front", List.of(new byte[] {1, 2})));
      message.setObjectProperty("keys", List.of(new byte[] {3}, 4));
      jms.createProducer().send(jms.createQueue("q"), message);
    }

    assertThat(run(0, "browse", "--url=" + listener.url(), "q", "--headers").out())
        .contains("keys=[base64:Aw==, 4]", "{scans={front=[base64:AQI=]}}");
  }

  @Test
  void usersAreKeptAsHashesInAFileAsPeopleSaveIt() throws Exception {
    Path file =
        Files.writeString(
            directory.resolve("server.properties"),
            "\uFEFF# Ours\r\nmemoryLimit = 16mb  \r\nexclusive=\\\r\n  FALSE ");
    closeLater(
            Spillway.withInput(
                directory, "old\n", "user", "add", "ann", "--config", file, "--send", "q"))
        .exits(0);
    closeLater(
            Spillway.withInput(directory, "pässword\r\n", "user", "add", "ann", "--config", file))
        .exits(0);
    assertThat(Files.readString(file))
        .startsWith("\uFEFF# Ours\r\n")
        .containsOnlyOnce("users.ann=pbkdf2")
        .doesNotContain("pässword");
    assertThat(run(0, "user", "list", "--config", file).out().lines())
        .containsExactlyInAnyOrder("users.ann", "rights.ann.send = q");

    // A new JVM takes seconds over a hash.
    String url = server(file, "--login-timeout", "2m").url() + "?connectTimeout=2m";
    send(connect(url + "&user=ann&password=pässword").createSession(), "q", "allowed");
    assertThat(run(1, "send", "--url", url, "--user", "ann", "--password=old", "q", "x").err())
        .contains("password is wrong");

    run(0, "user", "remove", "ann", "--config", file);
    assertThat(run(2, "start", file).err()).contains("nobody could connect");
  }

  @Test
  void aStoreIsCheckedExportedImportedAndSalvaged() throws Exception {
    start("");
    fill("q", 1000);
    assertThat(run(1, "export", "--data", "data").err()).contains("in use");
    listener.close();

    assertThat(run(0, "check", "--data", "data").out()).contains("0 damaged");
    run(0, "export", "--data", "data", "export.txt");
    assertThat(run(0, "import", "--data", "imported", "export.txt").err())
        .contains("Imported 1000 messages");
    try (Stream<Path> files = Files.list(directory.resolve("data/journal"));
        var segment =
            new RandomAccessFile(files.sorted().findFirst().orElseThrow().toFile(), "rw")) {
      segment.seek(segment.length() / 2);
      segment.writeLong(-1);
    }
    assertThat(run(3, "check", "--data", "data").out()).contains("offset");
    run(3, "salvage", "--data", "data", "--to", "salvaged");
    run(0, "check", "--data", "salvaged");
  }

  @Test
  void aMistakeIsNamedAndChangesNothing() throws Exception {
    Path file = Files.writeString(directory.resolve("server.properties"), "memoryLimt=1MB\n");
    assertThat(run(2, "start", "--data", "never", file).err())
        .contains("server.properties", "'memoryLimt'", "'memoryLimit'");
    assertThat(directory.resolve("never")).doesNotExist();
    start("");
    assertThat(run(1, "start", "--data", "other", "--port", listener.port()).err())
        .contains("Cannot listen on port " + listener.port());
  }
}
