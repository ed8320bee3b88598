package io.spillway.format;

import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;

/**
 * Writes the store that {@link VersionThreeTest} keeps a copy of. It must never be written again.
 */
final class VersionThreeStore {
  /** The threshold is above the messages with which {@link VersionOneStore} fills segments. */
  static final String OPTIONS =
      VersionOneStore.OPTIONS + "&bodyFileThreshold=62KB&destination.quotes.lastValueKey=item";

  // Each is longer than one block of a body file.
  static final String SHARED_BODY = "shared ".repeat(10_000);
  static final String SPILLED_BODY = "spilled ".repeat(10_000);
  static final String PUBLISHED_BODY = "published ".repeat(10_000);
  static final String JOB_BODY = "scheduled ".repeat(10_000);

  private VersionThreeStore() {}

  /** Takes the directory to write, whose contents are then zipped. */
  public static void main(String[] args) throws Exception {
    VersionOneStore.write(Path.of(args[0]), OPTIONS, VersionThreeStore::writeAdditions);
  }

  private static void writeAdditions(TestBroker broker) {
    VersionTwoStore.writeWhatIsNew(broker);
    try {
      Session session = broker.session(Session.AUTO_ACKNOWLEDGE);
      writeBodyFiles(session);
      writeJob(session);
      quote(session, "tea", 1);
      quote(session, "milk", 2);
      quote(session, "tea", 3);
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void writeBodyFiles(Session session) throws JMSException {
    MessageProducer both = session.createProducer(session.createQueue("left,right"));
    both.send(session.createTextMessage(SHARED_BODY));
    both.send(session.createTextMessage(SPILLED_BODY), DeliveryMode.NON_PERSISTENT, 4, 0);
    Topic reports = session.createTopic("reports");
    session.createSharedDurableConsumer(reports, "archive").close();
    session.createProducer(reports).send(session.createTextMessage(PUBLISHED_BODY));
  }

  private static void writeJob(Session session) throws JMSException {
    Message job = session.createTextMessage(JOB_BODY);
    job.setStringProperty("AMQ_SCHEDULED_CRON", "* * * * *");
    session.createProducer(session.createQueue("reminders")).send(job);
  }

  static void quote(Session session, String item, int pence) throws JMSException {
    Message quote = session.createTextMessage(item + "=" + pence);
    quote.setStringProperty("item", item);
    session.createProducer(session.createQueue("quotes")).send(quote);
  }
}
