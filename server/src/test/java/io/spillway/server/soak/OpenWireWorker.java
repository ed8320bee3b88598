package io.spillway.server.soak;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Sends to the work queues and consumes from them with ActiveMQ Classic's client, beside the other
 * workers. It has no failover, under which that client reports a commit in doubt as rolled back.
 */
final class OpenWireWorker extends Worker {
  private final String url;

  OpenWireWorker(Workload workload, int port, SplittableRandom random) {
    super(workload, random);
    this.url =
        "tcp://127.0.0.1:"
            + port
            + "?jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.maximumRedeliveries=1";
  }

  @Override
  void episode() throws JMSException {
    // The client keeps its whole prefetch in the heap, and some of the messages have a megabyte.
    String options =
        "&jms.prefetchPolicy.all=" + oneOf(List.of(0, 1, 4)) + "&jms.useCompression=" + oneIn(4);
    try (Connection connection = new ActiveMQConnectionFactory(url + options).createConnection()) {
      connection.start();
      if (oneIn(3)) {
        sendEach(connection.createSession(false, Session.AUTO_ACKNOWLEDGE));
      } else {
        transact(connection.createSession(true, Session.SESSION_TRANSACTED));
      }
    } catch (JMSException e) {
      if (!isOfALostLink(e)) {
        throw e;
      }
      new Event.Tally("calls that lost their link", 1).report();
    }
  }

  private static boolean isOfALostLink(Throwable thrown) {
    return thrown != null && (thrown instanceof IOException || isOfALostLink(thrown.getCause()));
  }

  private void sendEach(Session session) throws JMSException {
    MessageProducer producer =
        session.createProducer(session.createQueue(oneOf(SoakMessages.WORK_QUEUES)));
    for (int left = between(1, 200); left > 0; left--) {
      var unit = new UnitOfWork(workload);
      Message message = compose(session, unit);
      commit(unit, () -> producer.send(message));
    }
  }

  private void transact(Session session) throws JMSException {
    String source = oneOf(SoakMessages.WORK_QUEUES);
    MessageConsumer consumer = session.createConsumer(session.createQueue(source));
    MessageProducer producer =
        session.createProducer(session.createQueue(oneOf(SoakMessages.WORK_QUEUES)));
    for (int left = between(1, 30); left > 0; left--) {
      var unit = new UnitOfWork(workload);
      for (int wanted = between(1, 8); wanted > 0; wanted--) {
        Message message = consumer.receive(20);
        if (message != null) {
          unit.received().add(SoakMessages.check(message, source, 0));
        }
      }
      producer.send(compose(session, unit));
      if (oneIn(6)) {
        session.rollback();
      } else {
        commit(unit, session::commit);
      }
    }
  }

  private Message compose(Session session, UnitOfWork unit) throws JMSException {
    long id = workload.nextId();
    unit.sent().add(new Sent(new Copy(id, ""), true, false));
    return SoakMessages.create(session, id, between(50, oneIn(10) ? 200_000 : 2000));
  }

  private static void commit(UnitOfWork unit, UnitOfWork.Commit commit) throws JMSException {
    unit.commit(commit);
    new Event.Tally("sends and commits over OpenWire", 1).report();
  }
}
