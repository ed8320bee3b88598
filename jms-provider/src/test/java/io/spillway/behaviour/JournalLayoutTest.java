package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where messages lie in the journal, and when it is synced. */
class JournalLayoutTest extends BrokerFixture {
  @ParameterizedTest
  @ValueSource(ints = {10_000, 20})
  void concurrentTransactionsEachLieInContiguousRuns(int threshold) throws Exception {
    start("largeTransactionMessages=" + threshold);
    List<Session> sessions = List.of(transacted(), transacted(), transacted(), transacted());
    for (int place = 0; place < 100; place++) {
      for (int owner = 0; owner < sessions.size(); owner++) {
        int number = 100 * owner + place;
        send(sessions.get(owner), "q" + place % 3, number, number + 1);
      }
    }
    List<Task<?>> commits = new ArrayList<>();
    for (Session session : sessions) {
      commits.add(
          inAnotherThread(
              () -> {
                session.commit();
                return null;
              }));
    }
    for (Task<?> commit : commits) {
      commit.result();
    }

    List<Integer> logged =
        journalledMessages().stream().map(add -> (Integer) add.message().property(NUMBER)).toList();
    assertThat(logged).containsExactlyInAnyOrderElementsOf(range(0, 400));
    int run = Math.min(threshold, 100);
    for (int at = 0; at < logged.size(); at += run) {
      assertThat(logged.subList(at, at + run))
          .isEqualTo(range(logged.get(at), logged.get(at) + run));
    }
  }

  @Test
  void aTopicsBodyIsStoredOnceAndEachSubscriptionReadsItApart() throws JMSException {
    start("highWatermark=2");
    Session session = session();
    Topic topic = session.createTopic("t");
    for (int i = 0; i < 8; i++) {
      session.createSharedDurableConsumer(topic, "s" + i).close();
    }
    send(session, session.createProducer(topic), 0, 10);
    for (int i = 0; i < 8; i++) {
      take(session.createSharedDurableConsumer(topic, "s" + i), i);
    }
    assertThat(journalledMessages()).hasSize(10).allMatch(add -> add.targets().size() == 8);

    broker.restart();
    for (int i = 0; i < 8; i++) {
      assertThat(drain(session().createSharedDurableConsumer(topic, "s" + i)))
          .isEqualTo(range(i, 10));
    }
  }

  @ParameterizedTest
  @CsvSource({"explicit, 0, 10", "always, 10, 10", "never, 0, 0"})
  void ackSyncDecidesWhichAcknowledgementsWaitForASync(String ackSync, int automatic, int explicit)
      throws JMSException {
    start("ackSync=" + ackSync);
    fill("q", 22);
    MessageConsumer consumer = consumer(session(), "q");
    take(consumer, 1); // The first delivery syncs the horizon.

    long before = disk.syncs();
    take(consumer, 10);
    assertThat(disk.syncs() - before).isEqualTo(automatic);

    before = disk.syncs();
    MessageConsumer acknowledging = consumer(broker.session(Session.CLIENT_ACKNOWLEDGE), "q");
    for (int i = 0; i < 10; i++) {
      acknowledging.receiveNoWait().acknowledge();
    }
    assertThat(disk.syncs() - before).isEqualTo(explicit);

    take(consumer, 1);
    pass(10);
    assertThat(disk.syncs() - before).as("syncs within 10 ms").isGreaterThan(explicit);
  }

  @Test
  void aConnectionSessionProducerAndTemporaryQueueForEachSendCostNoSync() throws JMSException {
    start("");
    send(session(), "q", 0, 1);
    long before = disk.syncs();
    for (int number = 0; number < 100; number++) {
      try (Connection connection = broker.connection()) {
        Session session = connection.createSession(Session.SESSION_TRANSACTED);
        send(session, session.createProducer(session.createTemporaryQueue()), 0, 1);
        session.commit();
        session.commit();
        send(connection.createSession(), "q", number, number + 1);
      }
    }
    assertThat(disk.syncs() - before).as("one for each persistent send").isEqualTo(100);
  }
}
