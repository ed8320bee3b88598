package io.spillway.server.soak;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.client.ClientConnection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import javax.transaction.xa.XAException;

/** Empties every queue, for an audit of the ledger. */
final class Drain extends Worker {
  private static final int BATCH = 5000;

  /** On a busy machine, an episode that emptied a deep queue would look stuck. */
  private static final long EPISODE_NANOS = TimeUnit.SECONDS.toNanos(20);

  private boolean done;
  private long startedNanos;

  Drain(Workload workload, SplittableRandom random) {
    super(workload, random);
  }

  @Override
  void episode() throws JMSException, XAException {
    if (done) {
      return;
    }
    try (BrokerAdmin admin = workload.admin();
        ClientConnection connection = workload.connect()) {
      XaWorker.recover(connection.createXASession().getXAResource());
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      // A message that is on its way to another queue is in neither for a moment.
      done = isEmpty(admin) && admin.transactions().isEmpty() && isEmpty(admin);
      List<QueueInfo> queues = admin.queues(QueueQuery.deepest(QueueQuery.MAX_LIMIT)).queues();
      var unit = new UnitOfWork(workload);
      startedNanos = System.nanoTime();
      for (QueueInfo queue : queues) {
        if (queue.paused()) {
          admin.resume(queue.ref());
        }
        if (queue.depth() > 0 && hasTime()) {
          unit = take(session, queue, unit);
        }
      }
      unit.commit(session::commit);
    }
    if (done) {
      new Event.Drained().report();
    }
  }

  private boolean hasTime() {
    return System.nanoTime() - startedNanos < EPISODE_NANOS;
  }

  private static boolean isEmpty(BrokerAdmin admin) {
    return admin.overview().depth() == 0;
  }

  /** Returns the unit of work that is open afterwards. */
  private UnitOfWork take(Session session, QueueInfo queue, UnitOfWork open) throws JMSException {
    boolean named = queue.kind() == QueueInfo.Kind.QUEUE;
    String source = named ? queue.name() : queue.subscription();
    UnitOfWork unit = open;
    try (MessageConsumer consumer =
        named
            ? session.createConsumer(session.createQueue(source))
            : SoakMessages.subscribe(session, source)) {
      Message message;
      while (hasTime() && (message = consumer.receiveNoWait()) != null) {
        unit.received().add(SoakMessages.check(message, source, 0));
        if (unit.received().size() == BATCH) {
          unit.commit(session::commit);
          unit = new UnitOfWork(workload);
        }
      }
    }
    return unit;
  }
}
