package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How jobs meet destinations, transactions, rights and limits. */
class JobRoutingTest extends JobFixture {
  private static final Object[] TWICE = {PERIOD, 1000, REPEAT, 1};

  @Test
  void aTopicsCopyGoesToThoseWhoSubscribeWhenItFires() throws JMSException {
    start("");
    Session session = session();
    session.createProducer(session.createTopic("t")).send(job(session, 1, PERIOD, 1000, REPEAT, 2));
    pass(1000);
    MessageConsumer late = session.createConsumer(session.createTopic("t"));
    MessageConsumer other = session.createConsumer(session.createTopic("t"), "n = 2");
    pass(1000);
    pass(1000);

    assertThat(drain(late)).containsExactly(1, 1);
    assertThat(drain(other)).isEmpty();
  }

  @Test
  void aCopyReachesEveryMemberOfAListAndIsForwarded() throws JMSException {
    start("queues=Consumer.A.VirtualTopic.t&forward.f.from=b&forward.f.to=c&forward.f.mode=divert");
    schedule("a, b, topic://VirtualTopic.t", 1, TWICE);
    assertThat(jobs()).hasSize(1);
    pass(1000);
    pass(1000);

    Session session = session();
    assertThat(consumer(session, "a").receiveNoWait().getJMSDestination())
        .isEqualTo(session.createQueue("a"));
    assertThat(drain("b")).isEmpty();
    assertThat(drain("c")).containsExactly(1, 1);
    assertThat(drain("Consumer.A.VirtualTopic.t")).containsExactly(1, 1);
  }

  @Test
  void aQualifiedNameKeepsTheMeaningWhoseRightsWereChecked() throws JMSException {
    start("");
    schedule("t::q", 1, TWICE);
    Session session = session();
    MessageConsumer subscriber = session.createSharedDurableConsumer(session.createTopic("t"), "q");
    pass(1000);

    assertThat(drain(subscriber)).isEmpty();
    assertThat(drain("q")).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6000})
  void aTransactionsJobsBeginAtItsCommit(int count) throws JMSException {
    start("memoryLimit=4MB");
    Session session = transacted();
    MessageProducer producer = producer(session, "q");
    for (int round = 0; round < 2; round++) {
      session.rollback();
      for (int i = 0; i < count; i++) {
        producer.send(job(session, i, TWICE));
      }
      pass(5000);
      assertThat(depth("q")).isZero();
    }
    session.commit();
    pass(0);
    assertThat(drain("q")).isEqualTo(range(0, count));
    restart();
    pass(1000);

    assertThat(drain("q")).isEqualTo(range(0, count));
    assertThat(jobs()).isEmpty();
  }

  @Test
  void aPreparedBranchsJobBeginsWhenItIsCommittedAfterARestart() throws Exception {
    start("");
    XASession session = broker.connection().createXASession();
    session.getXAResource().start(XID, XAResource.TMNOFLAGS);
    producer(session, "q").send(job(session, 1, TWICE));
    session.getXAResource().end(XID, XAResource.TMSUCCESS);
    session.getXAResource().prepare(XID);
    restart();
    pass(5000);
    assertThat(depth("q")).isZero();

    broker.connection().createXASession().getXAResource().commit(XID, false);
    pass(0);
    pass(1000);
    assertThat(drain("q")).containsExactly(1, 1);
  }

  @Test
  void aDuplicateIdDropsASecondJobAndNoCopy() throws JMSException {
    start("");
    schedule("q", 1, PERIOD, 1000, REPEAT, 1, "_AMQ_DUPL_ID", "x");
    schedule("q", 2, PERIOD, 1000, REPEAT, 1, "_AMQ_DUPL_ID", "x");
    pass(1000);
    pass(1000);

    assertThat(drain("q")).containsExactly(1, 1);
  }

  @Test
  void rightsAndNamesAreCheckedAtTheSend() throws JMSException {
    start("rights.*.send=a,b&rights.*.consume=>&rights.*.manage=>&queues=a&autoCreate=false");
    Session session = session();
    MessageProducer anywhere = session.createProducer(null);

    assertThatThrownBy(() -> anywhere.send(session.createQueue("a,secret"), job(session, 1, TWICE)))
        .isInstanceOf(JMSSecurityException.class);
    assertThatThrownBy(() -> anywhere.send(session.createQueue("b"), job(session, 1, TWICE)))
        .isInstanceOf(InvalidDestinationException.class);
    assertThat(jobs()).isEmpty();
  }

  @Test
  void aCopyNamesTheUserWhoSentTheJob() throws JMSException {
    start("users.ann=pw&user=ann&password=pw&populateUserId=true");
    schedule("q", 1, PERIOD, 1000, REPEAT, 1, "JMSXUserID", "bob");
    pass(1000);

    assertThat(consumer(session(), "q").receiveNoWait().getStringProperty("JMSXUserID"))
        .isEqualTo("ann");
  }

  @ParameterizedTest
  @ValueSource(strings = {"wait", "fail"})
  void aFullQueueHoldsUpItsOwnJobsAndLosesNoFiring(String whenFull) throws JMSException {
    start("destination.full.maxMessages=1&whenFull=" + whenFull);
    schedule("full,beside", 1, PERIOD, 1000, REPEAT, 3, "JMSXGroupID", "g");
    schedule("q", 2, PERIOD, 1000, REPEAT, 3, "JMSXGroupID", "g");
    for (int i = 0; i < 10; i++) {
      pass(1000);
    }
    assertThat(drain("q")).hasSize(4);
    assertThat(depth("beside")).isOne();
    restart();

    List<Integer> received = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      received.addAll(drain("full"));
      pass(2000);
    }
    assertThat(received).hasSize(4);
    assertThat(depth("beside")).isEqualTo(4);
    assertThat(jobs()).isEmpty();
  }

  @Test
  void atTheDiskFloorJobsWaitAndCanBeCancelled() throws JMSException {
    start("diskFloor=64MB");
    schedule("q", 1, TWICE);
    String unwanted = schedule("q", 2, TWICE);
    disk.setUsableBytes(60 << 20);
    idle();
    assertThat(depth("q")).isZero();
    assertThat(admin().cancelJob(unwanted).messages()).isOne();

    disk.setUsableBytes(1L << 40);
    idle();
    assertThat(drain("q")).containsExactly(1, 1);
  }

  @Test
  void aJobWaitsForAQueueThatMayNotBeCreated() throws JMSException {
    start("");
    schedule("q", 1, TWICE);
    broker.close();
    start("autoCreate=false");
    idle();
    assertThat(jobs()).hasSize(1);

    closeAdmin();
    broker.close();
    start("autoCreate=false&queues=q");
    idle();
    assertThat(drain("q")).containsExactly(1, 1);
  }

  @Test
  void aJobOutlivesThePurgeAndDeletionOfItsQueue() throws JMSException {
    start("");
    schedule("q", 1, TWICE);
    pass(1000);
    admin().purge(QueueRef.named("q"), Selection.ALL);
    admin().delete(QueueRef.named("q"));
    pass(1000);

    assertThat(drain("q")).containsExactly(1);
  }

  @Test
  void aJobEndsWithItsTemporaryQueue() throws JMSException {
    start("");
    Session session = session();
    TemporaryQueue queue = session.createTemporaryQueue();
    session.createProducer(queue).send(job(session, 1, PERIOD, 1000, REPEAT, -1));
    pass(1000);
    try (MessageConsumer consumer = session.createConsumer(queue)) {
      assertThat(drain(consumer)).containsExactly(1);
    }
    queue.delete();
    pass(1000);

    assertThat(jobs()).isEmpty();
    assertThat(admin().overview().counters().dropped()).isOne();
  }
}
