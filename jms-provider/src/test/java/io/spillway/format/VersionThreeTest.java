package io.spillway.format;

import static io.spillway.format.VersionThreeStore.JOB_BODY;
import static io.spillway.format.VersionThreeStore.PUBLISHED_BODY;
import static io.spillway.format.VersionThreeStore.SHARED_BODY;
import static io.spillway.format.VersionThreeStore.SPILLED_BODY;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.destination.Definition;
import io.spillway.index.Index;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens a stored copy of a version 3 data directory, which holds all that version 2's does too. */
class VersionThreeTest extends VersionTwoTest {
  @Override
  String archive() {
    return "version-3.zip";
  }

  @Override
  String options() {
    return VersionThreeStore.OPTIONS;
  }

  /** Only a queue of over 1,024 messages has a mark. StoredLastValuesTest has a copy of one. */
  @Override
  List<Class<?>> absentKinds() {
    return List.of(Definition.LastValues.class);
  }

  @Test
  void itsSegmentsHaveVersionThree() throws IOException {
    Path journal = directory.resolve("journal");
    assertThat(DISK.list(journal)).isNotEmpty();
    for (String segment : DISK.list(journal)) {
      assertThat(ByteBuffer.wrap(Files.readAllBytes(journal.resolve(segment))).getInt(8))
          .isEqualTo(3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsBodyFilesReadAsTheyWereSent(boolean withIndexes) throws JMSException {
    assertThat(DISK.list(directory.resolve("bodies"))).hasSize(4);
    try (TestBroker broker = open(withIndexes)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);

      for (String queue : List.of("left", "right")) {
        assertThat(drain(consumer(session, queue)))
            .containsExactly(SHARED_BODY + " 1", SPILLED_BODY + " 1");
      }
      assertThat(
              drain(session.createSharedDurableConsumer(session.createTopic("reports"), "archive")))
          .containsExactly(PUBLISHED_BODY + " 1");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsJobFiresWithItsBody(boolean withIndexes) throws JMSException {
    clock.advance(Duration.ofMinutes(1));
    try (TestBroker broker = open(withIndexes)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);

      Message copy = consumer(session, "reminders").receive(120_000);

      assertThat(copy.getBody(String.class)).isEqualTo(JOB_BODY);
      assertThat(broker.broker().admin().jobs("", "", 10).messages())
          .extracting(job -> job.delayedUntil() - clock.millis())
          .containsExactly(60_000L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itsLastValuesAreKeptUntilNewerOnesArrive(boolean withIndexes) throws JMSException {
    try (TestBroker broker = open(withIndexes)) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      assertThat(broker.broker().statistics("quotes").depth()).isEqualTo(2);

      VersionThreeStore.quote(session, "milk", 4);

      assertThat(drain(consumer(session, "quotes"))).containsExactly("tea=3 1", "milk=4 1");
    }
  }

  @Test
  void itHoldsTheMessageOfItsFailoverSession() throws JMSException {
    try (TestBroker broker = open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);

      assertThat(drain(consumer(session, "numbered"))).hasSize(1);
    }
  }

  private TestBroker open(boolean withIndexes) {
    if (!withIndexes) {
      Index.delete(DISK, directory.resolve("index"));
      Index.delete(DISK, directory.resolve("spill/index"));
    }
    return open();
  }

  private static MessageConsumer consumer(Session session, String queue) throws JMSException {
    return session.createConsumer(session.createQueue(queue));
  }
}
