package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.index.Index;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens a stored copy of a version 3 data directory whose messages point to body files. */
class StoredBodiesTest {
  private static final String OPTIONS = "journalFileSize=64KB&bodyFileThreshold=1KB&diskFloor=0";
  private static final String KEPT = "persistent ".repeat(7000);
  private static final String SPILLED = "non-persistent ".repeat(100);

  /** Wrote the copy, into the directory that it is given. It must never be written again. */
  public static void main(String[] args) throws JMSException {
    try (var broker = new TestBroker(Path.of(args[0]), OPTIONS)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageProducer both = session.createProducer(session.createQueue("a,b"));
      both.send(session.createTextMessage(KEPT));
      both.send(session.createTextMessage(SPILLED), DeliveryMode.NON_PERSISTENT, 4, 0);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itOpensWholeWithItsIndexOrWithout(boolean withIndex, @TempDir Path directory)
      throws Exception {
    VersionOneTest.unpack("version-3-bodies.zip", directory);
    Path bodies = directory.resolve("bodies");
    assertThat(VersionOneTest.DISK.list(bodies)).hasSize(2);
    if (!withIndex) {
      Index.delete(VersionOneTest.DISK, directory.resolve("index"));
    }

    try (var broker = new TestBroker(directory, OPTIONS)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      for (String queue : new String[] {"a", "b"}) {
        MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
        assertThat(VersionOneTest.drain(consumer)).containsExactly(KEPT + " 1", SPILLED + " 1");
      }
    }

    assertThat(bodies).isEmptyDirectory();
  }
}
