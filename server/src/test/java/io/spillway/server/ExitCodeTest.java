package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.cli.InProcess;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A command that exits with 0 has done what it was asked to, and its counts are true. */
@Tag("slow")
class ExitCodeTest extends RemoteFixture {
  private InProcess offline(int exitCode, String command) {
    InProcess run = InProcess.run(command.replace("D/", directory + "/").split(" "));
    assertThat(run.exitCode()).as(run.out() + run.err()).isEqualTo(exitCode);
    return run;
  }

  private InProcess run(int exitCode, String command) {
    return offline(exitCode, command + " --url " + listener.url());
  }

  @Test
  void aRetryThatLeavesMessagesOrFindsNoneFallsShort() throws JMSException {
    start("");
    fill("DLQ", 2); // They failed nowhere, so they have nowhere to return to.

    assertThat(run(3, "admin retry DLQ --all").out()).contains("Retried 0", "Left 2");
    assertThat(run(3, "admin retry DLQ --all --json").out()).contains("\"skipped\":2");
    run(3, "admin retry DLQ --selector a=1");
  }

  @Test
  void aPurgeOrMoveThatFindsNothingFallsShortButPurgingAnEmptyQueueIsDone() throws JMSException {
    start("");
    fill("q", 1);

    run(3, "admin purge q --message-id ID:missing");
    run(3, "admin move q --selector a=1 --to r");
    run(0, "admin purge q --all");
    run(0, "admin purge q --all");
  }

  @Test
  void takingAllMessagesFallsShortWhileSomeAreInFlight() throws JMSException {
    start("");
    fill("q", 1);
    take(consumer(session(Session.CLIENT_ACKNOWLEDGE), "q"));

    assertThat(run(3, "admin purge q --all").err()).contains("1 in flight");
  }

  @Test
  void aCountThatCannotBeMetIsNotReportedAsDone() throws JMSException {
    start("");
    fill("q", 2);

    run(0, "browse q --count 2");
    assertThat(run(3, "browse q --count 3").out()).hasLineCount(2);
    run(2, "browse q --count 0");
    run(2, "receive q --count -1");
  }

  @Test
  void aSendThatCouldNeverBeReceivedIsRefused() throws JMSException {
    start("");

    assertThat(offline(2, "send q text --url vm://gone?persistent=false").err())
        .contains("persistent=false");
    assertThat(run(2, "send q text --delay 3s --time-to-live 2s").err()).contains("expire");
    assertThat(run(2, "send q gr\uFFFDn").err()).contains("locale");
    assertThat(drain("q")).isEmpty();
  }

  @Test
  void aCountIsNotIgnoredForStandardInput() throws Exception {
    start("");
    closeLater(
            Spillway.withInput(
                directory, "a\n", "send", "q", "--count", 2, "--url", listener.url()))
        .exits(2);
  }

  @Test
  void receivePrintsTheWholeOfEveryBodyThatItTakes() throws Exception {
    start("");
    Session session = session();
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    MapMessage map = session.createMapMessage();
    map.setBytes("b", new byte[] {1, 2, 3});
    producer.send(map);
    StreamMessage stream = session.createStreamMessage();
    stream.writeLong(7);
    stream.writeBytes(new byte[] {1, 2, 3});
    producer.send(stream);
    producer.send(session.createObjectMessage(Duration.ofDays(1)));

    List<String> lines = run(0, "receive q --count 3 --timeout 2m").out().lines().toList();

    assertThat(lines).startsWith("{b=base64:AQID}", "[7, base64:AQID]");
    byte[] object = Base64.getDecoder().decode(lines.get(2).replace("serialized:", ""));
    assertThat(new ObjectInputStream(new ByteArrayInputStream(object)).readObject())
        .isEqualTo(Duration.ofDays(1));
  }

  @Test
  void exportAndImportCountMessagesAndNotRememberedDuplicateIds() throws JMSException {
    start("");
    Session session = session();
    Message message = session.createMessage();
    message.setStringProperty("_AMQ_DUPL_ID", "1");
    session.createProducer(session.createQueue("q")).send(message);
    listener.close();

    assertThat(offline(0, "export --data D/data D/export").err()).contains("Exported 1 ");
    assertThat(offline(0, "import --data D/new D/export").err()).contains("Imported 1 ");
  }

  @Test
  void anExportReplacesNoFileAndLeavesNoneIfItFails() throws IOException {
    start("");
    offline(1, "export --data D/data D/new");
    assertThat(directory.toFile().list()).containsExactly("data");
    listener.close();
    Path old = Files.writeString(directory.resolve("old"), "kept");

    offline(1, "export --data D/data D/old");

    assertThat(old).hasContent("kept");
  }
}
