package io.spillway.behaviour;

import static io.spillway.admin.AdminException.Reason.BAD_REQUEST;
import static io.spillway.admin.AdminException.Reason.CONFLICT;
import static io.spillway.admin.AdminException.Reason.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.MessageInfo;
import io.spillway.admin.Outcome;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.admin.TransactionInfo;
import io.spillway.client.ClientConnection;
import io.spillway.client.Unchecked;
import io.spillway.testing.TestBroker;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator can put right, and what is refused. */
class AdminActionsTest extends AdminFixture {
  private static final String SPILLING = "highWatermark=10&lowWatermark=2";

  @Test
  void aPauseHoldsDeliveriesButNotSendsAndResumingWakesAWaiter() throws Exception {
    start("");
    MessageConsumer consumer = consumer(session(), "q");
    admin().pause(Q);
    fill("q", 2);
    assertThat(drain(consumer)).isEmpty();
    Task<Message> waiter = inAnotherThread(consumer::receive);
    eventually().until(() -> admin().consumers().get(0).waiting());
    admin().resume(Q);
    assertThat(numberOf(waiter.result())).isZero();
  }

  @Test
  void aPurgeTakesWhatIsSelectedWhereverItIsAndLeavesWhatIsInFlight() throws JMSException {
    start(SPILLING);
    fill("q", 700);
    Session session = transacted();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 700, 750);
    session.commit();
    sendDelayed("q", 750, 760, 60_000);
    take(consumer(session, "q"), 2);

    assertThat(admin().purge(Q, Selection.matching("n BETWEEN 5 AND 604").atMost(300)))
        .isEqualTo(Outcome.of(300));
    assertThat(browseAll(Q, "n < 306", 100)).containsExactly(2, 3, 4, 305);
    assertThat(admin().purge(Q, Selection.ALL).messages()).isEqualTo(458);
    session.close();
    restart();
    pass(60_000);
    assertThat(drain("q")).containsExactly(0, 1);
  }

  @Test
  void aMoveKeepsOrderIdsAndDelays() throws JMSException {
    start(SPILLING);
    fill("q", 600);
    sendDelayed("q", 600, 601, 60_000);
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 601, 620);
    MessageInfo first = admin().find(Q, Selection.ALL);

    assertThat(admin().move(Q, Selection.at(first.position()), "one")).isEqualTo(Outcome.of(1));
    assertThat(admin().move(Q, Selection.matching("n > 9"), "rest").messages()).isEqualTo(610);
    assertThat(info().inFlight()).isZero();
    restart();
    assertThat(consumer(session(), "one").receiveNoWait().getJMSMessageID())
        .isEqualTo(first.messageId());
    assertThat(drain("q")).isEqualTo(range(1, 10));
    assertThat(drain("rest")).isEqualTo(range(10, 620).stream().filter(n -> n != 600).toList());
    pass(60_000);
    assertThat(drain("rest")).containsExactly(600);
  }

  @Test
  void aMoveToAFullQueueMovesWhatFitsAndLeavesTheRestAsItWas() throws JMSException {
    start("destination.small.maxMessages=3&whenFull=fail");
    fill("q", 5);
    sendDelayed("q", 5, 6, 60_000);
    assertRefused(
        CONFLICT,
        "(whenFull=fail). 3 messages had been moved",
        () -> admin().move(Q, Selection.ALL, "small"));
    assertThat(drain("small")).containsExactly(0, 1, 2);
    assertThat(drain("q")).containsExactly(3, 4);
    pass(60_000);
    assertThat(drain("q")).containsExactly(5);
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  @Test
  void closingTheBrokerInTheMiddleOfAMoveLosesNothingInMemory() throws Exception {
    start("destination.small.maxMessages=3&sendTimeout=1m");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 0, 10);
    catchUp();
    BrokerAdmin direct = broker.broker().admin();
    Task<Outcome> move = inAnotherThread(() -> direct.move(Q, Selection.ALL, "small"));
    eventually().until(() -> direct.queue(Q).depth() == 7);
    restart();
    assertThatThrownBy(move::result).hasMessageContaining("3 messages had been moved");
    assertThat(drain("q")).isEqualTo(range(3, 10));
  }

  @Test
  void movesBesideConsumersAndSendersNeitherLoseNorDouble() throws Exception {
    startLive(SPILLING);
    int count = 3000;
    var seen = new ConcurrentLinkedQueue<Integer>();
    for (String queue : List.of("q", "other")) {
      consumer(session(), queue)
          .setMessageListener(message -> seen.add(Unchecked.get(() -> numberOf(message))));
    }
    Task<Boolean> sender =
        inAnotherThread(
            () -> {
              fill("q", count);
              return true;
            });
    while (!sender.future().isDone() || seen.size() < count) {
      admin().move(Q, Selection.ALL.atMost(40), "other");
      admin().move(QueueRef.named("other"), Selection.matching("n / 2 * 2 = n"), "q");
    }
    sender.result();
    eventually().until(() -> admin().overview().depth() == 0);
    assertThat(seen.stream().sorted().toList()).isEqualTo(range(0, count));
    assertThat(admin().overview().inFlight()).isZero();
  }

  private void failOnce(Session session, MessageConsumer consumer) throws JMSException {
    assertThat(drain(consumer)).isNotEmpty();
    session.rollback();
    consumer.close();
  }

  @Test
  void aRetryReturnsEachLetterToWhereItFailedAndToNoOtherSubscriber() throws JMSException {
    start("maxDeliveries=1");
    Session session = transacted();
    Topic news = session.createTopic("news");
    MessageConsumer failing = session.createSharedDurableConsumer(news, "failing");
    MessageConsumer healthy = session().createSharedDurableConsumer(news, "healthy");
    send(session, session.createProducer(news), 0, 1);
    session.commit();
    assertThat(drain(healthy)).containsExactly(0);
    failOnce(session, failing);
    send(session(), "first", 1, 2);
    admin().move(QueueRef.named("first"), Selection.ALL, "q");
    failOnce(session, consumer(session, "q"));
    send(session(), "DLQ", 2, 3);

    assertThat(admin().retry(DLQ, Selection.ALL))
        .extracting(Outcome::messages, Outcome::skipped)
        .containsExactly(2L, 1L);
    assertThat(admin().find(Q, Selection.ALL))
        .extracting(MessageInfo::properties, MessageInfo::deliveries)
        .containsExactly(Map.of(NUMBER, "1"), 0);
    assertThat(drain(session.createSharedDurableConsumer(news, "failing"))).containsExactly(0);
    assertThat(drain(healthy)).isEmpty();
    assertThat(drain("DLQ")).containsExactly(2);
  }

  @Test
  void aRetryEndsEvenIfItsLettersComeStraightBack() throws JMSException {
    startLive("maxDeliveries=1");
    Session session = transacted();
    consumer(session, "q").setMessageListener(message -> Unchecked.run(session::rollback));
    fill("q", 600);
    eventually().until(() -> depth("DLQ") == 600);
    assertThat(admin().retry(DLQ, Selection.ALL)).isEqualTo(Outcome.of(600));
  }

  @Test
  void aQueueIsDeletedForGoodButNotWhileAnybodyCountsOnIt() throws JMSException {
    start(SPILLING);
    fill("q", 30);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q");
    assertRefused(CONFLICT, "1 consumer(s)", () -> admin().delete(Q));
    take(consumer, 1);
    consumer.close();
    assertRefused(CONFLICT, "1 message(s) in flight", () -> admin().delete(Q));
    session.commit();
    send(session, "q", 30, 31);
    assertRefused(CONFLICT, "has yet to get what transaction", () -> admin().delete(Q));
    session.commit();

    admin().delete(Q);
    assertRefused(NOT_FOUND, "'q'", this::info);
    send(session(), "q", 99, 100);
    restart();
    assertThat(drain("q")).containsExactly(99);
  }

  @Test
  void aDeletedSubscriptionOrVirtualTopicQueueIsFedNoMore() throws JMSException {
    start("");
    Session session = session();
    Topic topic = session.createTopic("VirtualTopic.t");
    session.createSharedDurableConsumer(topic, "s").close();
    consumer(session, "Consumer.a.VirtualTopic.t").close();
    admin().queues(QueueQuery.deepest(9)).queues().forEach(each -> admin().delete(each.ref()));
    send(session, session.createProducer(topic), 0, 1);
    assertThat(admin().overview().traffic().added()).isZero();
    restart();
    assertThat(admin().overview().queues()).isZero();

    session().createTemporaryQueue();
    QueueRef temporary = admin().queues(QueueQuery.deepest(1)).queues().get(0).ref();
    assertRefused(CONFLICT, "as long as its connection", () -> admin().delete(temporary));
  }

  @Test
  void aClosedConnectionIsToldAndItsMessagesLoseNoAttempt() throws Exception {
    start("maxDeliveries=1");
    fill("q", 1);
    ClientConnection connection = broker.connection();
    connection.setClientID("stuck");
    var told = new CompletableFuture<JMSException>();
    connection.setExceptionListener(told::complete);
    connection.start();
    take(consumer(connection.createSession(Session.SESSION_TRANSACTED), "q"), 1);

    admin().closeConnection(admin().transactions().get(0).connectionId());
    assertThat(admin().connections()).noneMatch(each -> each.clientId().equals("stuck"));
    assertThat(told.get()).hasMessageContaining("an administrator asked");
    assertThat(consumer(session(), "q").receiveNoWait().getJMSRedelivered()).isTrue();
  }

  @Test
  void aBranchIsCommittedByHandAndItsManagerIsTold() throws Exception {
    start("");
    fill("q", 2);
    XAResource xa = prepare("q", 2, "out", 1);
    assertThat(admin().transactions())
        .containsExactly(
            new TransactionInfo("7:0102:03", TransactionInfo.State.XA_PREPARED, 0, "", 1, 2, 0));
    assertRefused(
        CONFLICT,
        "is prepared and undecided, and so cannot be forgotten",
        () -> admin().forget("7:0102:03"));
    admin().decide("7:0102:03", true);
    assertRefused(
        CONFLICT,
        "was decided by hand, and so cannot be decided",
        () -> admin().decide("7:0102:03", false));

    assertThat(info()).extracting(QueueInfo::depth, QueueInfo::inFlight).containsExactly(0L, 0L);
    assertThat(drain("out")).containsExactly(100);
    assertThatThrownBy(() -> xa.rollback(XID))
        .isInstanceOfSatisfying(
            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_HEURCOM));
  }

  @Test
  void aBranchIsRolledBackByHandAfterARestartAndForgotten() throws Exception {
    start("");
    fill("q", 2);
    prepare("q", 2, "out", 1);
    restart();
    assertThat(info().inFlight()).isEqualTo(2);
    admin().decide("7:0102:03", false);
    assertThat(info().inFlight()).isZero();
    assertThat(admin().transactions())
        .extracting(TransactionInfo::state)
        .containsExactly(TransactionInfo.State.XA_ROLLED_BACK_BY_HAND);
    admin().forget("7:0102:03");
    assertThat(admin().overview().branchesInDoubt()).isZero();
    assertThat(drain("q")).containsExactly(0, 1);
    assertThat(drain("out")).isEmpty();
  }

  @Test
  void aQueueThatAMoveIsWaitingToEnterCannotBeDeleted() throws Exception {
    startLive("destination.small.maxMessages=1&sendTimeout=1m");
    fill("q", 2);
    BrokerAdmin admin = admin();
    Task<Outcome> move = inAnotherThread(() -> admin.move(Q, Selection.ALL, "small"));
    eventually().until(() -> depth("small") == 1);

    assertRefused(
        AdminException.Reason.CONFLICT, "moved to it", () -> admin.delete(QueueRef.named("small")));

    MessageConsumer consumer = consumer(session(), "small");
    assertThat(numberOf(consumer.receive(PATIENCE_MILLIS))).isZero();
    assertThat(numberOf(consumer.receive(PATIENCE_MILLIS))).isOne();
    assertThat(move.future().get().messages()).isEqualTo(2);
  }

  @Test
  void aMoveReachesNoQueueOrTopicBeyondItsUsersRights() throws JMSException {
    start(
        "users.ann=a&allowAnonymous=true&rights.*.send=q&rights.ann.manage=q,Consumer.ann.>,app.*.*");
    fill("q", 1);

    try (BrokerAdmin ann = broker.admin("ann", "a")) {
      assertRefused(
          AdminException.Reason.FORBIDDEN,
          "'VirtualTopic.pay'",
          () -> ann.move(Q, Selection.ALL, "Consumer.ann.VirtualTopic.pay"));
      assertRefused(
          AdminException.Reason.FORBIDDEN,
          "'app.secret'",
          () -> ann.move(Q, Selection.ALL, "app.secret?consumer.exclusive=true?exclusive=true"));
    }
  }

  @Test
  void aBackupStopsShortOfTheDiskFloor(@TempDir Path elsewhere) {
    startLive("diskFloor=1000TB");

    assertRefused(
        AdminException.Reason.CONFLICT,
        "diskFloor",
        () -> admin().backup(elsewhere.resolve("copy").toString()));

    assertThat(elsewhere).isEmptyDirectory();
  }

  @Test
  void aBackupIsAStoreThatABrokerOpens(@TempDir Path elsewhere) throws JMSException {
    startLive("");
    fill("q", 20);
    Path copy = elsewhere.resolve("copy");
    admin().backup(copy.toString());
    assertRefused(BAD_REQUEST, "not empty", () -> admin().backup(copy.toString()));
    assertRefused(BAD_REQUEST, "absolute", () -> admin().backup("copy"));
    assertRefused(BAD_REQUEST, "outside", () -> admin().backup(directory + "/x/../journal/copy"));
    assertRefused(BAD_REQUEST, "No backup", () -> admin().backup("/\0"));
    admin().purge(Q, Selection.ALL);
    try (var restored = new TestBroker(copy, "")) {
      assertThat(drain(consumer(restored.session(Session.AUTO_ACKNOWLEDGE), "q")))
          .isEqualTo(range(0, 20));
    }
  }

  @Test
  void aMovesTargetIsTheQueueThatAClientReachesByThatName() throws JMSException {
    start("");
    fill("q", 2);
    assertRefused(BAD_REQUEST, "spelling", () -> admin().move(Q, Selection.ALL, "r?exclusiv=true"));
    assertRefused(
        BAD_REQUEST, "temporary", () -> admin().move(Q, Selection.ALL, "spillway-temp-1"));
    admin().move(Q, Selection.ALL, "r?consumer.prefetchSize=1");

    assertThat(drain("r")).containsExactly(0, 1);
  }

  @Test
  void aRetryLeavesALetterWhoseSubscriptionIsNowToAnotherTopic() throws JMSException {
    start("maxDeliveries=1");
    Session session = transacted();
    Topic topic = session.createTopic("prices");
    try (MessageConsumer consumer = session.createSharedDurableConsumer(topic, "s")) {
      send(session, session.createProducer(topic), 0, 1);
      session.commit();
      assertThat(take(consumer, 1)).containsExactly(0);
      session.rollback();
    }
    MessageConsumer other = session.createSharedDurableConsumer(session.createTopic("news"), "s");
    admin().retry(DLQ, Selection.ALL);

    assertThat(drain(other)).isEmpty();
    assertThat(drain("DLQ")).containsExactly(0);
  }
}
