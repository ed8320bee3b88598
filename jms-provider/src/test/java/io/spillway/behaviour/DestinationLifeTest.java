package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Declared destinations, autoCreate, and deleteWhenIdle. */
class DestinationLifeTest extends AdminFixture {
  private static final String IDLE = "deleteWhenIdle=1m";

  @Test
  void aDeclaredQueueExistsFromTheStartAndCannotBeDeleted() throws JMSException {
    start(IDLE + "&queues=q, Consumer.A.VirtualTopic.X, a::b");
    waitOut();
    send(session(), "topic://VirtualTopic.X,a::b", 0, 2);
    restart();

    assertThat(names()).containsExactly("Consumer.A.VirtualTopic.X", "a::b", "q");
    assertThat(drain("Consumer.A.VirtualTopic.X")).containsExactly(0, 1);
    assertRefused(AdminException.Reason.CONFLICT, "declared", () -> admin().delete(Q));
  }

  @Test
  void withoutAutoCreateOnlyWhatIsDeclaredOrStoredCanBeUsed() throws JMSException {
    start("");
    send(session(), "shop.stored", 0, 1);
    broker.close();
    start("destination.shop.>.autoCreate=false&queues=shop.in&topics=shop.news&" + IDLE);
    Session session = session();
    MessageConsumer all = session.createConsumer(session.createTopic("shop.>"));

    send(session, "shop.in,shop.stored,topic://shop.news,free", 1, 2);
    for (String name : List.of("shop.typo", "topic://shop.in", "shop.in,shop.typo")) {
      assertThatThrownBy(
              () ->
                  session
                      .createProducer(null)
                      .send(session.createQueue(name), numbered(session, 9)))
          .isInstanceOf(InvalidDestinationException.class)
          .hasMessageContaining("autoCreate=false");
    }
    assertThatThrownBy(() -> consumer(session, "shop.typo")).hasMessageContaining("'queues'");
    assertThatThrownBy(() -> consumer(session, "topic://shop.typo"))
        .hasMessageContaining("'topics'");
    assertThatThrownBy(() -> browse(session, "shop.typo", null)).hasMessageContaining("autoCreate");
    assertRefused(
        AdminException.Reason.BAD_REQUEST,
        "autoCreate",
        () -> admin().move(QueueRef.named("free"), Selection.matching(""), "shop.typo"));
    assertThat(drain(all)).containsExactly(1);
    assertThat(drain("shop.in")).containsExactly(1);
    assertThat(drain("shop.stored")).containsExactly(0, 1);
    all.close();
    waitOut();
    assertThat(names()).containsExactly("free", "shop.in", "shop.stored");
  }

  @Test
  void withoutAutoCreateTheQueuesThatSettingsNameStillWork() throws JMSException {
    start(
        "autoCreate=false&deadLetterQueue=DLQ.{queue}&maxDeliveries=1&forward.f.from=in&forward.f.to=q&forward.f.mode=forwardOnly");
    MessageConsumer letters = consumer(session(), "DLQ.q");
    send(session(), "in", 0, 1);
    Session failing = transacted();
    take(consumer(failing, "q"), 1);
    failing.rollback();

    assertThat(drain(letters)).containsExactly(0);
    assertThat(drain("ExpiryQueue")).isEmpty();
    assertThatThrownBy(() -> drain("DLQ.typo")).hasMessageContaining("autoCreate=false");
  }

  @Test
  void nothingIsDeletedByDefault() throws JMSException {
    start("");
    drain("q");
    waitOut();

    assertThat(names()).containsExactly("q");
  }

  @Test
  void onlyAnEmptyQueueThatNobodyUsesIsDeletedAndItsNextUseBringsItBack() throws JMSException {
    start(IDLE + "&destination.kept.deleteWhenIdle=never");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    send(session, producer, 0, 1);
    send(session, "full", 0, 1);
    sendDelayed("delayed", 0, 1, 3_600_000);
    consumer(session, "read");
    for (String queue : List.of("q", "kept", "paused", "recent")) {
      drain(queue);
    }
    admin().pause(QueueRef.named("paused"));
    pass(1000);
    pass(40_000);
    drain("recent");
    pass(40_000);

    assertThat(names()).containsExactly("delayed", "full", "kept", "paused", "read", "recent");
    send(session, producer, 1, 2);
    restart();
    assertThat(drain("q")).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10_000})
  void aQueueThatAnOpenTransactionHasSentToIsKept(int threshold) throws JMSException {
    start(IDLE + "&largeTransactionMessages=" + threshold);
    drain("Consumer.A.VirtualTopic.X");
    Session session = transacted();
    send(session, "q,topic://VirtualTopic.X", 0, 1);
    waitOut();
    session.commit();

    assertThat(drain("q")).containsExactly(0);
    assertThat(drain("Consumer.A.VirtualTopic.X")).containsExactly(0);
    send(session, "q", 1, 2);
    session.rollback();
    waitOut();
    assertThat(names()).isEmpty();
  }

  @Test
  void aQueueThatAPreparedBranchHasSentToIsKeptAfterARestart() throws Exception {
    start(IDLE);
    prepare("other", 0, "q", 1);
    restart();
    waitOut();
    broker.connection().createXASession().getXAResource().commit(XID, false);

    assertThat(drain("q")).containsExactly(100);
  }

  @Test
  void aQueueIsKeptWhileASendToItWaitsForRoomElsewhere() throws Exception {
    start(IDLE + "&destination.full.maxMessages=1&sendTimeout=1h");
    send(session(), "full", 0, 1);
    Session session = session();
    Task<Integer> sender = inAnotherThread(() -> send(session, "q,full", 1, 2)).onceWaiting();
    waitOut();
    assertThat(take(consumer(session(), "full"), 1)).containsExactly(0);
    sender.result();

    assertThat(drain("q")).containsExactly(1);
  }

  @Test
  void noSendIsLostToADeletionThatRacesWithIt() throws Exception {
    start("deleteWhenIdle=1s");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    var done = new AtomicBoolean();
    Task<Boolean> time =
        inAnotherThread(
            () -> {
              while (!done.get()) {
                clock.advance(Duration.ofSeconds(1));
                background.finish();
              }
              return true;
            });
    try {
      for (int number = 0; number < 200; number++) {
        send(session, producer, number, number + 1);
        try (MessageConsumer consumer = consumer(session, "q")) {
          assertThat(drain(consumer)).containsExactly(number);
        }
      }
    } finally {
      done.set(true);
    }
    time.result();
  }

  @Test
  void anAbandonedSubscriptionGoesWithItsBacklog() throws JMSException {
    start(IDLE);
    Session session = session();
    Topic topic = session.createTopic("t");
    session.createSharedDurableConsumer(topic, "abandoned").close();
    session.createSharedDurableConsumer(topic, "active");
    pass(1000);
    send(session, session.createProducer(topic), 0, 3);
    pass(60_000);
    assertThat(admin().overview().counters().dropped()).isEqualTo(3);
    restart();

    assertThat(drain(session().createSharedDurableConsumer(topic, "abandoned"))).isEmpty();
    assertThat(drain(session().createSharedDurableConsumer(topic, "active")))
        .isEqualTo(range(0, 3));
  }

  @Test
  void aStoredQueueWhoseNameWouldComeToMeanAnotherIsNotDeletedAsIdle() throws JMSException {
    start("queues=a::b");
    send(session(), "a::b", 0, 1);
    broker.close();
    start(IDLE);
    assertThat(drain("a::b")).containsExactly(0);
    waitOut();
    send(session(), "a::b", 1, 2);

    assertThat(names()).containsExactly("a::b");
  }

  @Test
  void aWildcardConsumerKeepsAVirtualTopicsQueueWhileItIsOpen() throws JMSException {
    start(IDLE);
    assertThat(drain("Consumer.A.VirtualTopic.X")).isEmpty();
    MessageConsumer wildcard = consumer(session(), "Consumer.A.>");
    waitOut();
    send(session(), "topic://VirtualTopic.X", 0, 1);
    assertThat(drain(wildcard)).containsExactly(0);

    wildcard.close();
    waitOut();
    assertThat(names()).isEmpty();
  }

  private void waitOut() {
    for (int i = 0; i < 3; i++) {
      pass(61_000);
    }
  }

  private List<String> names() {
    catchUp();
    return admin().queues(QueueQuery.deepest(100)).queues().stream()
        .map(QueueInfo::name)
        .sorted()
        .toList();
  }
}
