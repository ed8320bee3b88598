package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Odd input comes back intact. Bad input is named, and changes nothing on disk. */
class AwkwardInputTest extends BrokerFixture {
  @Test
  void anyDestinationNameSurvivesARestartAndBecomesNoFileName() throws Exception {
    List<String> names =
        List.of(
            "../x", "a/b", "a\\b", "CON", "q", "Q", " ", "注文\uD83D\uDE00", "\0", "n".repeat(1000));
    start("");
    for (int i = 0; i < names.size(); i++) {
      send(session(), names.get(i), i, i + 1);
    }
    broker.restart();
    for (int i = 0; i < names.size(); i++) {
      Message message = consumer(session(), names.get(i)).receiveNoWait();
      assertThat(numberOf(message)).isEqualTo(i);
      assertThat(((Queue) message.getJMSDestination()).getQueueName()).isEqualTo(names.get(i));
    }
    assertThat(disk.list(directory)).isSubsetOf("index", "journal", "lock", "spill");
  }

  @ParameterizedTest
  @ValueSource(ints = {DeliveryMode.PERSISTENT, DeliveryMode.NON_PERSISTENT})
  void anyTextSurvivesARestart(int mode) throws JMSException {
    List<String> texts =
        Arrays.asList(null, "", "a\0b", "\uD83D\uDE00", "\uD83D", "é\uD83D\uDE00".repeat(70_000));
    start("");
    Session session = session();
    for (String text : texts) {
      Message message = session.createTextMessage(text);
      message.setStringProperty("copy", text);
      message.setJMSCorrelationID(text);
      producer(session, "q").send(message, mode, 4, 0);
    }
    broker.restart();
    MessageConsumer consumer = consumer(session(), "q");
    for (String text : texts) {
      var message = (TextMessage) consumer.receiveNoWait();
      assertThat(message.getText()).isEqualTo(text);
      assertThat(message.getStringProperty("copy")).isEqualTo(text);
      assertThat(message.getJMSCorrelationID()).isEqualTo(text);
    }
  }

  @Test
  void anOversizedMessageIsRefusedAndLeavesItsTransactionUsable() throws Exception {
    start("maxMessageSize=1KB");
    Session transacted = transacted();
    send(transacted, "q", 0, 1);
    Map<Path, Integer> before = fingerprints();
    for (Session session : List.of(session(), transacted)) {
      Message large = session.createTextMessage("x".repeat(1024));
      assertThatThrownBy(() -> producer(session, "q").send(large))
          .isInstanceOf(JMSException.class)
          .hasMessageContainingAll("'q'", "maxMessageSize=1KB");
    }
    assertThat(fingerprints()).isEqualTo(before);
    transacted.commit();
    assertThat(drain("q")).containsExactly(0);
  }

  @Test
  void anUnwritableDirectoryIsNamed() throws Exception {
    Path below = Files.writeString(directory.resolve("file"), "text").resolve("data");
    assertRefusedUnchanged(below, below.getParent().toString());
  }

  @Test
  void aDirectoryInUseIsNamed() throws Exception {
    start("");
    assertRefusedUnchanged(directory, directory + " is in use");
    send(session(), "q", 0, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"journal", "spill"})
  void aStoreFromANewerFormatIsNamed(String folder) throws Exception {
    start("");
    Session session = session();
    send(session, "q", 0, 1);
    producer(session, "q").send(numbered(session, 1), DeliveryMode.NON_PERSISTENT, 4, 0);
    broker.close();
    Path segment = filesIn(folder).get(0);
    byte[] original = Files.readAllBytes(segment);
    Files.write(segment, ByteBuffer.wrap(original.clone()).putInt(Long.BYTES, 99).array());

    assertRefusedUnchanged(directory, segment + " has format version 99");
    Files.write(segment, original);
    broker.restart();
    assertThat(drain("q")).containsExactly(0, 1);
  }

  @Test
  void aBrokerThatIsNotPersistentSpillsAndLeavesNothingBehind() throws Exception {
    start("persistent=false&highWatermark=10");
    fill("q", 2000);
    assertThat(take(consumer(session(), "q", "n = 1500"), 1)).containsExactly(1500);
    Path temporary = disk.lastTemporaryDirectory();
    assertThat(temporary.resolve("spill")).isNotEmptyDirectory();

    broker.restart();
    assertThat(temporary).doesNotExist();
    assertThat(directory).isEmptyDirectory();
    assertThat(drain("q")).isEmpty();
  }

  private void assertRefusedUnchanged(Path dataDir, String cause) throws IOException {
    Map<Path, Integer> before = fingerprints();
    try (var factory = new SpillwayConnectionFactory("vm://refused")) {
      factory.set("dataDir", dataDir.toString());
      assertThatThrownBy(factory::createConnection)
          .isInstanceOf(JMSException.class)
          .hasMessageContaining(cause);
    }
    assertThat(fingerprints()).isEqualTo(before);
  }

  private Map<Path, Integer> fingerprints() throws IOException {
    Map<Path, Integer> hashes = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path path : paths.toList()) {
        // Closing the lock file after reading it would release the lock.
        boolean read = Files.isRegularFile(path) && !path.endsWith("lock");
        hashes.put(path, read ? Arrays.hashCode(Files.readAllBytes(path)) : 0);
      }
    }
    return hashes;
  }
}
