package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.spillway.admin.ConnectionInfo;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.Overview;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueInfo.Kind;
import io.spillway.admin.QueuePage;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueQuery.Order;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.admin.TopicInfo;
import io.spillway.admin.Traffic;
import io.spillway.admin.TransactionInfo;
import io.spillway.client.ClientConnection;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What the listings say, against what was done. */
class AdminFiguresTest extends AdminFixture {
  @Test
  void everyMessageIsInMemoryOrSpilledOrInFlight() throws JMSException {
    start("highWatermark=10&lowWatermark=2&largeTransactionMessages=4");
    send(session(), "q", 0, 50);
    sendDelayed("q", 50, 53, 60_000);
    long size = info().bytes() / 53;
    Session session = transacted();
    take(consumer(session, "q"), 7);
    idle();

    QueueInfo info = info();
    assertThat(List.of(info.depth(), info.inFlight(), info.delayed())).containsExactly(53L, 7L, 3L);
    assertThat(info.inMemory()).isBetween(1, 10);
    assertThat(info.bytesSpilled()).isEqualTo((53 - 7 - info.inMemory()) * size);
    assertThat(info.limits()).isEqualTo(new QueueInfo.Limits(10, 2, 0, 0));
    session.rollback();
    assertThat(info().inFlight()).isZero();
    take(consumer(session, "q"), 9);
    session.commit();
    assertThat(List.of(info().depth(), info().inFlight())).containsExactly(44L, 0L);
    assertThat(admin().transactions()).isEmpty();
  }

  @Test
  void theOldestAgeFollowsTheFrontAndReadsOneMessageAtMost() throws JMSException {
    start("");
    fill("q", 2000);
    pass(60_000);
    send(session(), "q", 2000, 2002);
    pass(5000);
    assertThat(info().oldestAgeMillis()).isEqualTo(65_000);
    restart();
    for (int i = 0; i < 3; i++) {
      assertThat(info().oldestAgeMillis()).isEqualTo(65_000);
      admin().overview();
    }
    assertThat(statistics("q").messagesRead()).isOne();
    admin().purge(Q, Selection.ALL.atMost(2000));
    assertThat(info().oldestAgeMillis()).isEqualTo(5000);
    assertThat(statistics("q").messagesRead()).as("a purge reads no body").isEqualTo(2);
    admin().purge(Q, Selection.ALL);
    assertThat(info().oldestAgeMillis()).isZero();
  }

  @Test
  void theDelayedAreCountedThroughTimeRestartsPurgesAndRedelivery() throws JMSException {
    start("redeliveryDelay=1h&maxRedeliveryDelay=1h");
    sendDelayed("q", 0, 5000, 100_000);
    sendDelayed("q", 5000, 10_000, 200_000);
    idle();
    assertThat(info().delayed()).isEqualTo(10_000);
    restart();
    pass(5000);
    assertThat(info().delayed()).isEqualTo(10_000);
    assertThat(statistics("q").messagesRead()).isZero();
    pass(100_000);
    assertThat(info().delayed()).isEqualTo(5000);
    admin().purge(Q, Selection.matching("n >= 9000"));
    assertThat(info().delayed()).isEqualTo(4000);
    try (Session session = transacted()) {
      take(consumer(session, "q"), 3);
      session.rollback();
    }
    assertThat(info().delayed()).isEqualTo(4003);
    pass(100_000);
    assertThat(info().delayed()).isEqualTo(3);
  }

  @Test
  void aSessionThatSettlesOneByOneIsAsOldAsWhatItStillHolds() throws JMSException {
    start("");
    fill("q", 2);
    try (BrokerLink link = broker.broker().connect(null, null, failure -> {})) {
      SessionLink session = link.openSession(SessionLink.Mode.DIRECT);
      ConsumerLink consumer =
          session.openConsumer(
              new ConsumerSpec(Address.queue("q"), null, false, null, false, false), () -> {});
      Delivery first = consumer.ask();
      pass(60_000);
      consumer.ask();
      pass(1000);
      session.acknowledge(first, SessionLink.Acknowledgement.AUTOMATIC);
      assertThat(admin().transactions())
          .extracting(TransactionInfo::received, TransactionInfo::ageMillis)
          .containsExactly(tuple(1L, 1000L));
    }
  }

  @Test
  void ratesCoverTheLastSecondsAndTotalsOutliveTheirQueue() throws JMSException {
    start("");
    fill("q", 100);
    try (Session session = session()) {
      take(consumer(session, "q"), 50);
    }
    pass(5000);
    assertThat(info().traffic()).isEqualTo(new Traffic(100, 50, 20, 10));
    assertThat(admin().overview().traffic()).isEqualTo(info().traffic());
    pass(5000);
    assertThat(info().traffic()).isEqualTo(new Traffic(100, 50, 0, 0));
    admin().delete(Q);
    assertThat(admin().overview().traffic()).isEqualTo(new Traffic(100, 100, 0, 10));
  }

  @Test
  void listsEveryKindOfQueueAndWhoIsConnected() throws JMSException {
    start("memoryLimit=8MB");
    ClientConnection connection = broker.connection();
    connection.setClientID("app");
    Session session = connection.createSession();
    session.createDurableConsumer(session.createTopic("news"), "audit", "n > 0", false);
    session.createConsumer(session.createTopic("news"));
    String temporary = session.createTemporaryQueue().getQueueName();
    send(session, session.createProducer(session.createTopic("news")), 0, 3);
    fill("q", 5);

    assertThat(admin().queues(QueueQuery.deepest(10)).queues())
        .extracting(
            QueueInfo::kind,
            QueueInfo::name,
            QueueInfo::subscription,
            QueueInfo::selector,
            QueueInfo::depth)
        .containsExactly(
            tuple(Kind.QUEUE, "q", "", "", 5L),
            tuple(Kind.SUBSCRIPTION, "news", "", "", 3L),
            tuple(Kind.DURABLE_SUBSCRIPTION, "news", "audit", "n > 0", 2L),
            tuple(Kind.TEMPORARY, temporary, "", "", 0L));
    assertThat(admin().topics()).containsExactly(new TopicInfo("news", 2, 2, 5));
    assertThat(admin().connections())
        .extracting(
            ConnectionInfo::clientId,
            ConnectionInfo::state,
            ConnectionInfo::sessions,
            ConnectionInfo::consumers)
        .contains(tuple("app", ConnectionInfo.State.NEVER_STARTED, 1, 2));
    assertThat(admin().consumers())
        .extracting(
            ConsumerInfo::destination, ConsumerInfo::selector, each -> each.connection().clientId())
        .containsExactly(tuple("news", "", "app"), tuple("news", "n > 0", "app"));
    assertThat(admin().overview())
        .extracting(Overview::queues, Overview::depth, Overview::consumers, Overview::memoryLimit)
        .containsExactly(4, 10L, 2, 8L << 20);
  }

  @Test
  void aListIsFilteredOrderedAndPaged() throws JMSException {
    start("");
    fill("Shop.a", 1);
    fill("shop.b", 3);
    fill("shop.c", 2);
    fill("other", 9);
    consumer(session(), "shop.b");
    eventually().until(() -> !admin().queue(QueueRef.named("shop.b")).hasProblem());

    assertThat(names(Order.NAME, 0, 9)).containsExactly("Shop.a", "shop.b", "shop.c");
    assertThat(names(Order.DEPTH, 1, 1)).containsExactly("shop.c");
    assertThat(names(Order.PROBLEMS, 0, 9)).containsExactly("shop.c", "Shop.a", "shop.b");
    assertThat(names(Order.NAME, 7, 1)).isEmpty();
  }

  private List<String> names(Order order, int offset, int limit) {
    QueuePage page =
        admin().queues(new QueueQuery("SHOP", Set.of(Kind.QUEUE), order, offset, limit));
    assertThat(page.total()).isEqualTo(3);
    return page.queues().stream().map(QueueInfo::name).toList();
  }
}
