package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.broker.destination.Definition;
import io.spillway.platform.Platform;
import io.spillway.platform.Scheduler;
import io.spillway.testing.JournalContents;
import io.spillway.testing.TestBroker;
import io.spillway.tools.StoreTools;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens a stored copy of a data directory whose last-value queue has a mark and a tombstone. */
class StoredLastValuesTest {
  private static final int VALUES = 1100;

  @TempDir Path directory;

  /** Wrote the directory that was zipped. It must never be written again. */
  public static void main(String[] args) throws JMSException {
    try (TestBroker broker = open(Path.of(args[0]))) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      for (int value = 0; value < VALUES; value++) {
        send(session, value, 4);
      }
      broker.restart();
      session = broker.session(Session.AUTO_ACKNOWLEDGE);
      send(session, VALUES - 1, 9);
      session.createConsumer(session.createQueue("q")).receiveNoWait();
    }
  }

  private static void send(Session session, int value, int priority) throws JMSException {
    try (MessageProducer producer = session.createProducer(session.createQueue("q"))) {
      Message message = session.createMessage();
      message.setIntProperty("k", value);
      producer.send(message, DeliveryMode.PERSISTENT, priority, 0);
    }
  }

  /** With no background work, the replaced message is not found and removed. */
  private static TestBroker open(Path directory) {
    Platform real = Platform.system();
    Scheduler idle = (name, step) -> real.scheduler().start(name, () -> Scheduler.UNTIL_WOKEN);
    var platform = new Platform(real.disk(), real.clock(), idle);
    return new TestBroker(platform, directory, "journalFileSize=256KB&lastValueKey=k");
  }

  @BeforeEach
  void unpack() throws IOException {
    VersionOneTest.unpack("last-values.zip", directory);
  }

  @Test
  void theReplacedValueStaysReplaced() throws JMSException {
    assertThat(JournalContents.kindsIn(VersionOneTest.DISK, directory.resolve("journal")))
        .contains(Definition.LastValues.class);

    try (TestBroker broker = open(directory)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      Enumeration<?> waiting = session.createBrowser(session.createQueue("q")).getEnumeration();

      assertThat(broker.broker().statistics("q").depth()).isEqualTo(VALUES);
      assertThat(Collections.list(waiting)).hasSize(VALUES - 1);
    }
  }

  @Test
  void anExportWouldBringItBackAndSoIsRefused() {
    assertThatThrownBy(
            () ->
                StoreTools.export(directory, OutputStream.nullOutputStream(), (done, total) -> {}))
        .hasMessageContaining("last-value queue");
  }
}
