package io.spillway.server.soak;

import io.spillway.client.ClientConnection;
import io.spillway.server.soak.Event.Copy;
import io.spillway.server.soak.Event.Sent;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.XASession;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Takes and sends messages in XA branches, and leaves each prepared long enough to be killed. */
final class XaWorker extends Worker {
  private record Branch(long id) implements Xid {
    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return ByteBuffer.allocate(Long.BYTES).putLong(id).array();
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[0];
    }
  }

  XaWorker(Workload workload, SplittableRandom random) {
    super(workload, random);
  }

  /** Commits what was left prepared. */
  static void recover(XAResource resource) throws XAException {
    for (Xid prepared : resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN)) {
      resource.commit(prepared, false);
      new Event.Tally("branches recovered", 1).report();
    }
  }

  @Override
  void episode() throws JMSException, XAException, InterruptedException {
    try (ClientConnection connection = workload.connect()) {
      XASession session = connection.createXASession();
      XAResource resource = session.getXAResource();
      recover(resource);
      var unit = new UnitOfWork(workload);
      var branch = new Branch(unit.id());
      long cutsBefore = workload.linkCuts.count();
      resource.start(branch, XAResource.TMNOFLAGS);
      try {
        work(session, unit);
      } catch (JMSException e) {
        judge(e);
        resource.end(branch, XAResource.TMFAIL);
        resource.rollback(branch);
        return;
      }
      resource.end(branch, XAResource.TMSUCCESS);
      unit.attempt();
      int vote;
      try {
        vote = resource.prepare(branch);
      } catch (XAException e) {
        if (e.errorCode != XAException.XAER_NOTA || workload.linkCuts.count() == cutsBefore) {
          throw e;
        }
        unit.conclude(false); // A restart has rolled the branch back.
        return;
      }
      if (vote == XAResource.XA_OK) {
        workload.pause(random.nextInt(1000));
        boolean commit = !oneIn(5);
        if (commit) {
          resource.commit(branch, false);
        } else {
          resource.rollback(branch);
        }
        unit.conclude(commit);
      }
    }
  }

  private void work(XASession session, UnitOfWork unit) throws JMSException {
    String source = oneOf(List.of("work.0", "work.1", "grouped", "exclusive"));
    MessageConsumer consumer = session.createConsumer(session.createQueue(source));
    Message message;
    for (int left = between(1, 15_000);
        left > 0 && (message = consumer.receiveNoWait()) != null;
        left--) {
      unit.received().add(SoakMessages.check(message, source, 0));
    }
    MessageProducer producer = session.createProducer(session.createQueue("work.2"));
    for (int left = between(1, 100) - 1; left > 0; left--) {
      long id = workload.nextId();
      unit.sent().add(new Sent(new Copy(id, ""), true, false));
      producer.send(SoakMessages.create(session, id, between(50, 5000)));
    }
  }
}
