package io.spillway.behaviour;

import static io.spillway.admin.AdminException.Reason.BAD_REQUEST;
import static io.spillway.admin.AdminException.Reason.CONFLICT;
import static io.spillway.admin.AdminException.Reason.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.Outcome;
import io.spillway.admin.Preview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator learns what an action will do before it is done, and it then does no more. */
class AdminPreviewTest extends AdminFixture {
  private List<String> queueNames() {
    return admin().queues(QueueQuery.deepest(9)).queues().stream().map(QueueInfo::name).toList();
  }

  @Test
  void aPreviewCountsWhatIsWaitingAndTheActionTakesNothingLater() throws JMSException {
    start("highWatermark=8&lowWatermark=2");
    fill("q", 300);
    take(consumer(transacted(), "q"), 3);

    Preview all = admin().previewPurge(Q, Selection.ALL);
    assertThat(all.messages()).isEqualTo(297);
    assertThat(admin().previewPurge(Q, Selection.matching("n < 280")).messages()).isEqualTo(277);
    assertThat(admin().previewPurge(Q, Selection.matching("n < 280").atMost(5)).messages())
        .isEqualTo(5);

    Session session = session();
    MessageProducer urgent = producer(session, "q");
    urgent.setPriority(9);
    send(session, urgent, 300, 302);
    Selection counted = Selection.ALL.asOf(all.asOf());
    assertThat(admin().previewPurge(Q, counted).messages()).isEqualTo(297);
    assertThat(admin().purge(Q, counted)).isEqualTo(Outcome.of(297));
    assertThat(browseAll(Q, "", 9)).containsExactly(300, 301);
  }

  @Test
  void whatWasSeenBeforeARestartCannotBeActedOnAfterIt() throws JMSException {
    start("");
    fill("q", 1);
    String asOf = admin().previewPurge(Q, Selection.ALL).asOf();
    String position = admin().find(Q, Selection.ALL).position();
    long connection = admin().connections().get(0).id();
    pass(1000);
    restart();
    session();

    assertRefused(CONFLICT, "restarted", () -> admin().purge(Q, Selection.at(position).asOf(asOf)));
    assertRefused(BAD_REQUEST, "asOf", () -> admin().purge(Q, Selection.ALL.asOf("")));
    assertRefused(NOT_FOUND, "restarted", () -> admin().closeConnection(connection));
    assertThat(drain("q")).containsExactly(0);
  }

  @Test
  void aDeleteIsRefusedIfTheQueueHasGrown() throws JMSException {
    start("");
    fill("q", 50);
    assertRefused(CONFLICT, "now holds 50", () -> admin().deleteIfAtMost(Q, 0));
    assertThat(depth("q")).isEqualTo(50);
    admin().deleteIfAtMost(Q, 50);
    assertThat(queueNames()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "maxMessages=100", "deleteWhenIdle=1h"})
  void deletingAnEmptyQueueNeverLosesASendThatRacesWithIt(String options) throws Exception {
    startLive(options);
    BrokerAdmin operator = admin();
    Session session = session();
    for (int round = 0; round < 100; round++) {
      String name = "race" + round;
      consumer(session, name).close();
      MessageProducer producer = producer(session, name);
      producer.setDeliveryMode(
          round % 4 == 0 ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT);
      var delete = CompletableFuture.runAsync(() -> deleteIfEmpty(operator, name));
      send(session, producer, round, round + 1);
      delete.get();
      assertThat(drain(name)).containsExactly(round);
    }
  }

  private static void deleteIfEmpty(BrokerAdmin operator, String name) {
    try {
      operator.deleteIfAtMost(QueueRef.named(name), 0);
    } catch (AdminException e) {
      assertThat(e.reason()).isEqualTo(CONFLICT);
    }
  }

  @Test
  void anUncommittedSendToItsVirtualTopicKeepsAnEmptyQueue() throws JMSException {
    start("");
    String name = "Consumer.A.VirtualTopic.orders";
    consumer(session(), name).close();
    Session session = transacted();
    send(session, session.createProducer(session.createTopic("VirtualTopic.orders")), 0, 1);

    assertRefused(CONFLICT, "on their way", () -> admin().deleteIfAtMost(QueueRef.named(name), 0));
    session.commit();
    assertThat(drain(name)).containsExactly(0);
    admin().deleteIfAtMost(QueueRef.named(name), 0);
    assertThat(queueNames()).isEmpty();
  }

  @Test
  void whatATargetDropsIsForetoldAndCounted() throws JMSException {
    startLive("destination.small.maxMessages=10&destination.small.whenFull=dropOldest");
    fill("q", 29);
    fill("small", 4);

    Preview preview = admin().previewMove(Q, Selection.ALL, "small");
    assertThat(preview.dropped()).isEqualTo(23);
    assertThat(preview.warnings())
        .singleElement()
        .asString()
        .contains("destroy 23 messages", "maxMessages=10");
    assertThat(admin().move(Q, Selection.ALL, "small"))
        .isEqualTo(new Outcome(29, 0, 23, List.of()));
    assertThat(drain("small")).isEqualTo(range(19, 29));
  }

  @Test
  void aPreviewWarnsOfEveryOtherKindOfTarget() throws JMSException {
    start(
        "destination.full.maxMessages=3&destination.latest.lastValueKey=n"
            + "&destination.tiny.maxBytes=1KB&destination.tiny.whenFull=dropOldest");
    fill("q", 20);
    fill("plain", 1);

    assertThat(admin().previewMove(Q, Selection.ALL, "plain").warnings()).isEmpty();
    assertThat(String.join(" ", admin().previewMove(Q, Selection.ALL, "full").warnings()))
        .contains("Queue 'full' is new", "room for 3 more messages");
    assertThat(String.join(" ", admin().previewMove(Q, Selection.ALL, "latest").warnings()))
        .contains("may replace");
    assertThat(admin().previewMove(Q, Selection.ALL, "tiny").dropped()).isBetween(10L, 19L);
    assertThat(queueNames()).containsExactly("q", "plain");
  }

  @Test
  void aTargetIsTrimmedUnlessAQueueHasThatVeryName() throws JMSException {
    start("");
    fill("q", 4);
    fill("odd ", 1);
    for (String typed : List.of("orders ", "\torders\r\n", "\u00a0orders\u200b")) {
      assertThat(admin().previewMove(Q, Selection.ALL, typed).target()).isEqualTo("orders");
      admin().move(Q, Selection.ALL.atMost(1), typed);
    }
    assertRefused(BAD_REQUEST, "not 0", () -> admin().move(Q, Selection.ALL, "  "));
    assertRefused(BAD_REQUEST, "already", () -> admin().move(Q, Selection.ALL, "q "));
    admin().move(Q, Selection.ALL, "odd ");
    assertThat(queueNames()).containsExactly("orders", "odd ", "q");
  }

  @Test
  void aRetrySaysWhyEachMessageStays() throws JMSException {
    start("maxDeliveries=1");
    Session session = transacted();
    var subscriber = session.createSharedDurableConsumer(session.createTopic("news"), "gone");
    send(session, session.createProducer(session.createTopic("news")), 0, 2);
    send(session, "q", 2, 5);
    session.commit();
    try (subscriber;
        var worker = consumer(session, "q")) {
      take(subscriber, 2);
      take(worker, 3);
      session.rollback();
    }
    session.unsubscribe("gone");
    admin().delete(Q);
    send(session(), "DLQ", 5, 6);

    Preview preview = admin().previewRetry(DLQ, Selection.ALL);
    assertThat(queueNames()).containsExactly("DLQ");
    Outcome outcome = admin().retry(DLQ, Selection.ALL);

    assertThat(
            List.of(preview.messages(), preview.skipped(), outcome.messages(), outcome.skipped()))
        .containsOnly(3L);
    assertThat(outcome.whySkipped())
        .hasSize(2)
        .contains("2 messages stay. Topic 'news' no longer has the subscription 'gone'.");
    assertThat(preview.warnings())
        .containsAll(outcome.whySkipped())
        .contains("Queue 'q' is new, and will be created.");
  }

  @Test
  void aBackupCountsWhatItLeavesOut(@TempDir Path elsewhere) throws JMSException {
    start("highWatermark=8&lowWatermark=2");
    fill("q", 5);
    assertThat(admin().makeBackup(elsewhere.resolve("whole").toString()).messagesLeftOut())
        .isZero();

    Session session = session();
    MessageProducer producer = producer(session, "fast");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    send(session, producer, 0, 40); // Some stay in memory, and the rest spill.
    take(consumer(transacted(), "fast"), 2);
    Session other = transacted();
    take(consumer(other, "fast"), 4);
    other.commit();
    send(session, session.createProducer(session.createTemporaryQueue()), 0, 3);

    assertThat(admin().makeBackup(elsewhere.resolve("part").toString()).messagesLeftOut())
        .isEqualTo(39);
  }

  @Test
  void subscriptionsOfOneNameAreToldApartByTheirClient() throws JMSException {
    start("");
    for (String client : List.of("billing", "audit")) {
      Connection connection = broker.connection();
      connection.setClientID(client);
      Session session = connection.createSession();
      session.createDurableConsumer(session.createTopic("news"), "main");
    }
    var query =
        new QueueQuery("BILL", Set.of(QueueInfo.Kind.values()), QueueQuery.Order.NAME, 0, 9);
    List<QueueInfo> found = admin().queues(query).queues();
    assertThat(found).extracting(QueueInfo::clientId).containsExactly("billing");
    assertRefused(
        CONFLICT,
        "'main' of client 'billing'",
        () -> admin().delete(QueueRef.withId(found.get(0).id())));
  }
}
