package io.spillway.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueRef;
import io.spillway.index.Index;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

/** Opens a stored copy of a version 2 data directory, which holds all that version 1's does too. */
class VersionTwoTest extends VersionOneTest {
  @Override
  String archive() {
    return "version-2.zip";
  }

  @Test
  void itsPausedQueueIsStillPaused() throws JMSException {
    try (TestBroker broker = open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(session.createQueue("paused"));
      assertThat(drain(consumer)).isEmpty();

      broker.broker().admin().resume(QueueRef.named("paused"));

      assertThat(drain(consumer)).containsExactly("waiting 1");
    }
  }

  @Test
  void itsSpillFilesSayWhatWasConsumed() throws JMSException {
    Index.delete(DISK, directory.resolve("spill/index"));
    try (TestBroker broker = open()) {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);

      assertThat(drain(session.createConsumer(session.createQueue("ticks"))))
          .containsExactly("tick2 1");
    }
  }
}
