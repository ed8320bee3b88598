package io.spillway.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.broker.Broker;
import io.spillway.client.ClientConnection;
import io.spillway.testing.TestBroker;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.XASession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A {@link TestBroker}, with shorthands for numbered messages. */
final class RunningBroker implements AutoCloseable {
  private final TestBroker fixture;

  RunningBroker(TestBroker fixture) {
    this.fixture = fixture;
  }

  Broker broker() {
    return fixture.broker();
  }

  /** Opens a started connection. */
  ClientConnection connect() throws JMSException {
    ClientConnection connection = fixture.connection();
    connection.start();
    return connection;
  }

  Session session(int mode) throws JMSException {
    return fixture.session(mode);
  }

  XASession xaSession() throws JMSException {
    return connect().createXASession();
  }

  long depth(String queue) {
    return broker().statistics(queue).depth();
  }

  /** Sends the messages numbered from one number up to, but not including, another. */
  void send(String queue, int deliveryMode, long from, long to) throws JMSException {
    try (Session session = session(Session.SESSION_TRANSACTED)) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      producer.setDeliveryMode(deliveryMode);
      for (long number = from; number < to; number++) {
        producer.send(Numbered.message(session, number, Numbered.SMALL));
      }
      session.commit();
    }
  }

  /** Passes messages of 1 KiB through a queue, which leaves nothing but garbage in the journal. */
  void churn(long bytes) throws JMSException {
    try (Session session = session(Session.SESSION_TRANSACTED)) {
      Queue queue = session.createQueue("churn");
      MessageProducer producer = session.createProducer(queue);
      MessageConsumer consumer = session.createConsumer(queue);
      int batch = 128;
      for (long passed = 0; passed < bytes; passed += batch * Numbered.KIB) {
        for (int i = 0; i < batch; i++) {
          producer.send(Numbered.message(session, i, Numbered.KIB));
        }
        session.commit();
        Numbered.expect(consumer, 0, batch);
        session.commit();
      }
    }
  }

  /** Churns until every segment that the journal has now is gone. */
  void churnUntilReclaimed(Site site) {
    List<Path> segments = site.segments();
    assertThat(segments).isNotEmpty();
    await()
        .atMost(Duration.ofMinutes(3))
        .until(
            () -> {
              churn(Numbered.MIB / 2);
              return segments.stream().noneMatch(Files::exists);
            });
  }

  /** Consumes all that a queue holds, and returns the numbers in the order they came. */
  List<Long> drain(String queue) throws JMSException {
    try (Session session = session(Session.AUTO_ACKNOWLEDGE)) {
      return Numbered.drain(session.createConsumer(session.createQueue(queue)));
    }
  }

  @Override
  public void close() {
    fixture.close();
  }
}
