package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueQuery;
import io.spillway.admin.QueueRef;
import io.spillway.tools.StoreTools;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Topics that retain their latest messages, and the subscribers that come later. */
class RetroactiveTest extends AdminFixture {
  private static final String ASK = "?consumer.retroactive=true";

  private MessageConsumer subscribe(String topic) throws JMSException {
    Session session = session();
    return session.createConsumer(session.createTopic(topic));
  }

  private MessageConsumer subscribeDurably(String topic, String selector) throws JMSException {
    Session session = session();
    return session.createSharedDurableConsumer(session.createTopic(topic), "s", selector);
  }

  private void publish(String topic, int from, int to) throws JMSException {
    send(session(), "topic://" + topic, from, to);
  }

  private void exportAndImport() throws JMSException {
    closeAdmin();
    broker.close();
    var export = new ByteArrayOutputStream();
    StoreTools.export(directory, export, (done, total) -> {});
    directory = directory.resolve("imported");
    StoreTools.importInto(
        directory, new ByteArrayInputStream(export.toByteArray()), (done, total) -> {});
  }

  private List<QueueInfo> queues() {
    return admin().queues(QueueQuery.deepest(99)).queues().stream()
        .sorted(Comparator.comparing(QueueInfo::name))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"retainMessages=1,39", "retainMessages=25,15", "retainTime=5s,20"})
  void aSubscriberThatAsksGetsWhatIsRetainedAndThenTheRest(String limit, int first)
      throws JMSException {
    start("highWatermark=10&destination.t." + limit);
    publish("t", 0, 20);
    pass(4000);
    publish("t", 20, 40);
    pass(2000);
    restart();
    MessageConsumer asking = subscribe("t" + ASK);
    MessageConsumer ordinary = subscribe("t");
    publish("t", 40, 42);

    assertThat(drain(asking)).isEqualTo(range(first, 42));
    assertThat(drain(ordinary)).containsExactly(40, 41);
  }

  @Test
  void theLimitsHoldWithNoSubscriberAndRefuseNoTransaction() throws JMSException {
    start("retainBytes=2KB&retainTime=1m&maxMessages=5&whenFull=fail&largeTransactionMessages=99");
    fill("topic://t", 500);
    idle();
    QueueInfo retained = queues().get(0);

    assertThat(retained.subscription()).isEqualTo("$retained");
    assertThat(retained.bytes()).isBetween(1500L, 2048L);
    assertThat(retained.hasProblem()).isFalse();
    assertThat(drain(subscribe("t" + ASK))).isEqualTo(range(500 - (int) retained.depth(), 500));
    pass(60_000);
    assertThat(queues().get(0).depth()).isZero();
  }

  @Test
  void withTheSettingEveryNewSubscriptionGetsThemOnce() throws JMSException {
    start("retainMessages=9&destination.t.retroactive=true");
    publish("t,topic://u", 0, 4);
    assertThat(take(subscribeDurably("*", "n > 0"), 1)).containsExactly(1);
    publish("t", 4, 5);
    restart();

    assertThat(drain(subscribeDurably("*", "n > 0"))).containsExactly(2, 3, 4);
    assertThat(drain(subscribe("t::q"))).isEqualTo(range(0, 5));
    assertThat(drain(subscribe("u"))).isEmpty();
  }

  @Test
  void aWildcardGetsItsTopicsInTheOrderOfPublicationAndAListGetsEachOnce() throws JMSException {
    start("destination.t.>.retainMessages=2");
    for (int number = 0; number < 9; number++) {
      publish("t." + number % 3, number, number + 1);
    }
    publish("u", 9, 10);

    assertThat(drain(subscribe(">" + ASK))).isEqualTo(range(3, 9));
    assertThat(drain(subscribe("t.1,t.*" + ASK))).containsExactlyInAnyOrderElementsOf(range(3, 9));
  }

  @Test
  void expiryDelayAndLastValuesApplyToRetainedMessages() throws JMSException {
    start("retainMessages=2&destination.last.lastValueKey=k");
    Session session = session();
    MessageProducer producer = producer(session, "topic://t");
    producer.send(numbered(session, 0), DeliveryMode.NON_PERSISTENT, 4, 0);
    producer.send(numbered(session, 1), DeliveryMode.PERSISTENT, 4, 1000);
    sendDelayed("topic://t", 2, 3, 5000);
    Setup keyed = (message, number) -> message.setIntProperty("k", Math.min(number, 1));
    send(session, producer(session, "topic://last"), 0, 5, keyed);
    pass(2000);

    MessageConsumer consumer = subscribe("t" + ASK);
    assertThat(drain(consumer)).containsExactly(0);
    pass(4000);
    assertThat(drain(consumer)).containsExactly(2);
    assertThat(drain("ExpiryQueue")).isEmpty();
    assertThat(drain(subscribe("last" + ASK))).containsExactly(0, 4);
  }

  @ParameterizedTest
  @CsvSource({"3,1", "3,2", "10000,1", "10000,2"})
  void aTransactionThatIsOpenWhenASubscriptionBeginsLeavesNoGap(int threshold, int mode)
      throws JMSException {
    start("retainMessages=2&largeTransactionMessages=" + threshold);
    publish("t", 0, 2);
    Session session = transacted();
    MessageProducer producer = producer(session, "topic://t");
    producer.setDeliveryMode(mode);
    send(session, producer, 2, 10);
    catchUp();
    MessageConsumer passing = subscribe("t" + ASK);
    subscribeDurably("t" + ASK, "n <> 3").close();
    send(session, producer, 10, 14);
    session.commit();

    assertThat(drain(passing)).isEqualTo(range(0, 14));
    restart();
    assertThat(drain(subscribeDurably("t", "n <> 3")))
        .containsExactly(0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13);
  }

  @Test
  void norDoesABranchThatIsPrepared() throws Exception {
    start("retainMessages=1");
    publish("t", 0, 1);
    prepare("other", 0, "topic://t", 3);
    subscribeDurably("t" + ASK, null).close();
    restart();
    MessageConsumer passing = subscribe("t" + ASK);
    broker.connection().createXASession().getXAResource().commit(XID, false);

    assertThat(drain(passing)).containsExactly(0, 100, 101, 102);
    assertThat(drain(subscribeDurably("t", null))).containsExactly(0, 100, 101, 102);
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource({"1,1", "1,2", "0,1", "0,2"})
  void subscribersThatBeginAmidTrafficSeeNoGapAndNoDuplicate(int sessionMode, int deliveryMode)
      throws Exception {
    startLive("retainMessages=30&highWatermark=20&largeTransactionMessages=7");
    var stop = new AtomicBoolean();
    Task<Integer> publisher =
        inAnotherThread(
            () -> {
              Session session = broker.session(sessionMode);
              MessageProducer producer = producer(session, "topic://t");
              producer.setDeliveryMode(deliveryMode);
              int next = 0;
              while (!stop.get()) {
                next = send(session, producer, next, next + 1 + next % 11);
                if (session.getTransacted()) {
                  session.commit();
                }
              }
              return next;
            });
    Session session = session();
    for (int round = 0; round < 30; round++) {
      try (MessageConsumer consumer = session.createConsumer(session.createTopic("t" + ASK))) {
        List<Integer> numbers = new ArrayList<>();
        while (numbers.size() < 60) {
          numbers.add(numberOf(consumer.receive(PATIENCE_MILLIS)));
        }
        assertThat(numbers).isEqualTo(range(numbers.get(0), numbers.get(0) + 60));
      }
    }
    stop.set(true);
    publisher.result();
  }

  @Test
  void askingInVainIsRefused() throws JMSException {
    start("destination.t.*.retainMessages=1&rights.*.consume=t.a,u,u.>,q");
    Session session = session();
    Topic retaining = session.createTopic("t.a" + ASK);

    for (String name : List.of("u", "u.>", "t.a,u")) {
      assertThatThrownBy(() -> subscribe(name + ASK))
          .isInstanceOf(InvalidDestinationException.class)
          .hasMessageContaining("retains nothing");
    }
    assertThatThrownBy(() -> session.createConsumer(retaining, null, true))
        .hasMessageContaining("noLocal");
    for (String name : List.of("t.*", "secret")) {
      assertThatThrownBy(() -> subscribe(name + ASK)).isInstanceOf(JMSSecurityException.class);
    }
    assertThat(drain("q" + ASK)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"retroactive=true", "destination.a.retainTime=1s&destination.b.retroactive=true"})
  void soIsASettingThatWouldDoNothing(String settings) {
    assertThatThrownBy(() -> start(settings)).hasMessageContaining("retainMessages");
  }

  @Test
  void retainedMessagesAreExportedAndGoWithTheirSettingOrAtAnOperatorsWord() throws JMSException {
    start("retainMessages=2");
    publish("t,topic://u,topic://v", 0, 2);
    admin().pause(QueueRef.withId(queues().get(0).id()));
    exportAndImport();
    start("retainMessages=2&destination.v.retainMessages=0");
    idle();

    assertThat(queues()).extracting(QueueInfo::name).containsExactly("t", "u");
    admin().delete(QueueRef.withId(queues().get(1).id()));
    publish("u", 2, 3);
    assertThat(drain(subscribe("t" + ASK))).containsExactly(0, 1);
    assertThat(drain(subscribe("u" + ASK))).containsExactly(2);
  }

  @Test
  void afterAnImportTheOldestAreStillDroppedFirstWhateverTheirPriorities() throws JMSException {
    start("retainMessages=1500");
    Session session = transacted();
    MessageProducer producer = session.createProducer(session.createTopic("t"));
    for (int hundred = 0; hundred < 15; hundred++) {
      producer.setPriority(hundred % 10);
      send(session, producer, 100 * hundred, 100 * hundred + 100, (message, number) -> {});
      session.commit();
    }
    exportAndImport();
    start("retainMessages=1350");

    assertThat(drain(subscribe("t" + ASK)).stream().sorted().toList()).isEqualTo(range(150, 1500));
  }

  @Test
  @Tag("slow")
  void aLongHistoryIsCopiedWithinTheMemoryLimit() throws JMSException {
    startLive("retainMessages=200000&memoryLimit=2MB");
    fill("topic://t", 210_000);
    MessageConsumer consumer = subscribe("t" + ASK);

    assertThat(broker.broker().memoryUsed()).isLessThan(3 << 20);
    publish("t", 210_000, 210_001);
    assertThat(drain(consumer)).isEqualTo(range(10_000, 210_001));
  }
}
