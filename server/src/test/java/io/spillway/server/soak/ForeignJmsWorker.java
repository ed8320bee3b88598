package io.spillway.server.soak;

import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Sends to the work queues and consumes from them with another provider's JMS client, beside the
 * other workers. It has no failover, under which such a client reports a commit in doubt as rolled
 * back.
 */
abstract class ForeignJmsWorker extends Worker {
  private final String protocol;

  ForeignJmsWorker(Workload workload, SplittableRandom random, String protocol) {
    super(workload, random);
    this.protocol = protocol;
  }

  abstract ConnectionFactory factory(int prefetch);

  boolean meansLostLink(Throwable thrown) {
    return thrown instanceof IOException;
  }

  @Override
  final void episode() throws JMSException {
    // The client keeps its whole prefetch in the heap, and some of the messages have a megabyte.
    try (Connection connection = factory(oneOf(List.of(0, 1, 4))).createConnection()) {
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

  private boolean isOfALostLink(Throwable thrown) {
    return thrown != null && (meansLostLink(thrown) || isOfALostLink(thrown.getCause()));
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

  private void commit(UnitOfWork unit, UnitOfWork.Commit commit) throws JMSException {
    unit.commit(commit);
    new Event.Tally("sends and commits over " + protocol, 1).report();
  }
}
