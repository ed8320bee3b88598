package io.spillway.format;

import io.spillway.admin.QueueRef;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;

/** Writes the store that {@link VersionTwoTest} keeps a copy of. It must never be written again. */
final class VersionTwoStore {
  private VersionTwoStore() {}

  /** Takes the directory to write, whose contents are then zipped. */
  public static void main(String[] args) throws Exception {
    VersionOneStore.write(
        Path.of(args[0]), VersionOneStore.OPTIONS, VersionTwoStore::writeWhatIsNew);
  }

  static void writeWhatIsNew(TestBroker broker) {
    try {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      MessageProducer paused = session.createProducer(session.createQueue("paused"));
      paused.send(session.createTextMessage("waiting"));
      broker.broker().admin().pause(QueueRef.named("paused"));

      // The setting for this name makes it spill, so its acknowledgements are in the spill files.
      MessageProducer ticks = session.createProducer(session.createQueue("ticks"));
      ticks.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      for (int i = 0; i < 3; i++) {
        ticks.send(session.createTextMessage("tick" + i));
      }
      var consumer = session.createConsumer(session.createQueue("ticks"));
      consumer.receive();
      consumer.receive();
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }
}
