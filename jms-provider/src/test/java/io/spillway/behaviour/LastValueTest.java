package io.spillway.behaviour;

import static jakarta.jms.DeliveryMode.NON_PERSISTENT;
import static jakarta.jms.DeliveryMode.PERSISTENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.Counters;
import io.spillway.admin.Selection;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A message replaces the one before it that has the same value of {@code lastValueKey}. */
class LastValueTest extends AdminFixture {
  private static final String ON = "destination.q.lastValueKey=k";
  private static final String SMALL = "&highWatermark=4&lowWatermark=1&largeTransactionMessages=8";

  private static Setup keys(int distinct) {
    return (message, number) -> message.setIntProperty("k", number % distinct);
  }

  private static void put(
      Session session, int number, Object key, int mode, int priority, long delay)
      throws JMSException {
    try (MessageProducer producer = producer(session, "q")) {
      Message message = numbered(session, number);
      message.setObjectProperty("k", key);
      producer.setDeliveryDelay(delay);
      producer.send(message, mode, priority, 0);
    }
  }

  private void put(int number, Object key, int mode) throws JMSException {
    try (Session session = session()) {
      put(session, number, key, mode, 4, 0);
    }
  }

  private void put(int number, Object key) throws JMSException {
    put(number, key, PERSISTENT);
  }

  private void assertEmpty() throws JMSException {
    assertThat(drain("q")).isEmpty();
    assertThat(statistics("q").depth()).isZero();
    assertThat(statistics("q").bytes()).isZero();
    assertThat(statistics("q").inFlight()).isZero();
    assertThat(broker.broker().memoryUsed()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {PERSISTENT, NON_PERSISTENT})
  void onlyTheNewestOfEachValueWaitsAndItGoesToTheBack(int mode) throws JMSException {
    start(ON + SMALL);
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(mode);
    send(session, producer, 0, 95, keys(10));
    send(session, producer, 95, 97);
    assertThat(depth("q")).isEqualTo(12);
    assertThat(browse(session, "q", null)).isEqualTo(range(85, 97));
    assertThat(browseAll(Q, "", 5)).isEqualTo(range(85, 97));
    assertThat(info().counters()).isEqualTo(new Counters(0, 0, 0, 0, 0));
    assertThat(drain("q")).isEqualTo(range(85, 97));
    assertEmpty();
  }

  @Test
  void valuesAreComparedAsTextWhateverThePriorityAndMode() throws JMSException {
    start(ON);
    Session session = session();
    put(session, 0, 5, PERSISTENT, 9, 0);
    put(session, 1, "5", NON_PERSISTENT, 0, 0);
    put(session, 2, "a", NON_PERSISTENT, 0, 0);
    put(session, 3, "a", PERSISTENT, 9, 0);
    put(session, 4, "A", PERSISTENT, 4, 0);
    catchUp();
    assertThat(drain("q")).containsExactly(3, 4, 1);
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 3", "1, 40", "2, 40"})
  void aRollbackDoesNotBringBackValuesWhoseSuccessorsHaveBeenConsumed(int mode, int count)
      throws JMSException {
    start(ON + "&largeTransactionMessages=8&maxDeliveries=2");
    for (int number = 0; number < count; number++) {
      put(number, number, mode);
    }
    Session holder = transacted();
    MessageConsumer consumer = consumer(holder, "q");
    assertThat(drain(consumer)).hasSize(count);
    for (int number = 1; number < count; number++) {
      put(100 + number, number, mode);
    }
    assertThat(drain("q")).isEqualTo(range(101, 100 + count));
    holder.rollback();
    assertThat(drain(consumer)).containsExactly(0);
    put(200, 0, mode);
    holder.rollback(); // Its last attempt, but an old value is not worth a dead letter.
    assertThat(drain("DLQ")).isEmpty();
    assertThat(drain("q")).containsExactly(200);
    assertEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {PERSISTENT, NON_PERSISTENT})
  void aValueThatIsReplacedBeforeItsTransactionGoesToDiskStaysReplaced(int mode)
      throws JMSException {
    start(ON + "&largeTransactionMessages=8");
    put(0, "a", mode);
    Session holder = transacted();
    MessageConsumer consumer = consumer(holder, "q");
    assertThat(drain(consumer)).containsExactly(0);
    put(1, "a", mode);
    fill("other", 20);
    assertThat(drain(consumer(holder, "other"))).hasSize(20);
    holder.rollback();
    assertThat(drain("other")).hasSize(20);
    assertThat(drain("q")).containsExactly(1);
    assertEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.SESSION_TRANSACTED, 4})
  void replacedValuesCanStillBeAcknowledged(int mode) throws JMSException {
    start(ON + SMALL);
    fill("q", 30, keys(30));
    Session holder = broker.session(mode);
    MessageConsumer consumer = consumer(holder, "q");
    List<Message> held = new ArrayList<>();
    while (held.size() < 30) {
      held.add(consumer.receiveNoWait());
    }
    fill("q", 10, keys(10));
    for (Message message : held) {
      message.acknowledge();
    }
    if (holder.getTransacted()) {
      holder.commit();
    }
    assertThat(depth("q")).isEqualTo(10);
    holder.close();
    assertThat(drain("q")).isEqualTo(range(0, 10));
    assertEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aValueInAPreparedBranchIsReplacedAcrossARestart(boolean commit) throws Exception {
    start(ON);
    fill("q", 3, keys(3));
    prepare("q", 2, "other", 0);
    restart();
    put(10, 0);
    assertThat(drain("q")).containsExactly(2, 10);
    XAResource xa = broker.connection().createXASession().getXAResource();
    if (commit) {
      xa.commit(XID, false);
    } else {
      xa.rollback(XID);
    }
    assertThat(drain("q")).isEqualTo(commit ? List.of() : List.of(1));
    assertEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 3000})
  void aTransactionReplacesOnlyWhenItCommits(int count) throws JMSException {
    start(ON + SMALL);
    put(-1, 0);
    Session session = transacted();
    Setup setup = keys(count / 2);
    send(session, producer(session, "q"), 0, count, setup);
    session.rollback();
    assertThat(browseAll(Q, "", 10)).containsExactly(-1);
    send(session, producer(session, "q"), 0, count, setup);
    session.commit();
    assertThat(drain("q")).isEqualTo(range(count / 2, count));
    assertEmpty();
  }

  @Test
  void aDelayedMessageTakesItsTurnWhenItIsDue() throws JMSException {
    start(ON);
    Session session = session();
    put(session, 0, "a", PERSISTENT, 4, 0);
    put(session, 1, "a", PERSISTENT, 4, 5000);
    assertThat(browse(session, "q", null)).containsExactly(0);
    put(session, 2, "a", PERSISTENT, 4, 0);
    put(session, 3, "b", PERSISTENT, 4, 5000);
    assertThat(browse(session, "q", null)).containsExactly(2);
    pass(5000);
    assertThat(depth("q")).isEqualTo(2);
    put(session, 4, "b", PERSISTENT, 4, 0);
    assertThat(drain("q")).containsExactly(1, 4);
  }

  @Test
  void aDelayThatEndsWhileTheBrokerIsDownCountsTheSame() throws JMSException {
    start(ON);
    put(session(), 0, "a", PERSISTENT, 4, 5000);
    put(1, "a");
    clock.advance(Duration.ofSeconds(6));
    restart();
    assertThat(drain("q")).containsExactly(0);
  }

  @Test
  void aValueThatWaitsForRedeliveryIsReplaced() throws JMSException {
    start(ON + "&redeliveryDelay=5s");
    put(0, "a");
    Session holder = transacted();
    assertThat(drain(consumer(holder, "q"))).containsExactly(0);
    holder.rollback();
    restart();
    put(1, "a");
    assertThat(drain("q")).containsExactly(1);
    pass(6000);
    assertEmpty();
  }

  @Test
  void aFullQueueTakesAReplacementAndNothingElse() throws JMSException {
    start(ON + "&maxMessages=3&whenFull=fail");
    fill("q", 12, keys(3));
    restart();
    put(20, 0);
    assertThatThrownBy(() -> put(21, "new")).isInstanceOf(ResourceAllocationException.class);
    assertThat(drain("q")).containsExactly(10, 11, 20);
  }

  @Test
  void aReplacementDropsNoOtherValueFromAFullQueue() throws JMSException {
    start(ON + "&maxMessages=3&whenFull=dropOldest");
    fill("q", 3, keys(3));
    put(20, 2);
    assertThat(drain("q")).containsExactly(0, 1, 20);
  }

  @Test
  void turningItOnThinsOutADeepQueueWithNoConsumer() throws JMSException {
    start("");
    fill("q", 5000, keys(1500));
    broker.close();
    start(ON);
    idle();
    assertThat(depth("q")).isEqualTo(1500);
    admin().purge(Q, Selection.ALL);
    assertEmpty();
  }

  @Test
  void aConsumerThatComesBeforeTheScanGetsNoOldValue() throws JMSException {
    start("");
    fill("q", 5000, keys(1500));
    broker.close();
    start(ON);
    assertThat(drain(consumer(session(), "q", "k = 7"))).containsExactly(4507);
  }

  @Test
  void valuesAreStillFoundAfterManyOthersHavePassedThrough() throws JMSException {
    start(ON);
    put(-1, "kept");
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "q", "n >= 0");
    for (int from = 0; from < 4000; from += 200) {
      send(session, producer(session, "q"), from, from + 200, keys(4000));
      session.commit();
      assertThat(drain(consumer)).hasSize(200);
      session.commit();
    }
    put(-2, "kept");
    assertThat(drain("q")).containsExactly(-2);
  }

  @Test
  void eachSubscriptionKeepsItsOwnLastValues() throws JMSException {
    start("destination.prices.lastValueKey=k");
    Session session = session();
    MessageConsumer early = session.createConsumer(session.createTopic("prices"));
    MessageConsumer late = session.createSharedDurableConsumer(session.createTopic("prices"), "s");
    MessageProducer producer = session.createProducer(session.createTopic("prices"));
    send(session, producer, 0, 4, keys(2));
    assertThat(drain(early)).containsExactly(2, 3);
    send(session, producer, 4, 5, keys(2));
    assertThat(drain(early)).containsExactly(4);
    assertThat(drain(late)).containsExactly(3, 4);
  }

  @Test
  void artemissOptionsAreAcceptedIfTheSettingAgrees() throws JMSException {
    start(ON + "&destination.t.lastValueKey=k&destination.named.lastValueKey=_AMQ_LVQ_NAME");
    fill("q?last-value-key=k", 4, keys(2));
    assertThat(drain("q?last-value=true&last-value-key=k")).containsExactly(2, 3);
    Session session = session();
    MessageConsumer subscriber = session.createConsumer(session.createTopic("t?last-value-key=k"));
    MessageProducer producer = session.createProducer(session.createTopic("t?last-value-key=k"));
    send(session, producer, 0, 2, keys(1));
    assertThat(drain(subscriber)).containsExactly(1);
    fill("named?last-value=true", 1);
    assertThat(drain("named")).containsExactly(0);
  }

  @ParameterizedTest
  @CsvSource({
    "q?last-value-key=K, destination.q.lastValueKey=K",
    "q?last-value=false, destination.q.lastValueKey=none",
    "other?last-value=true, destination.other.lastValueKey=_AMQ_LVQ_NAME"
  })
  void otherwiseTheyAreRefusedWithTheSettingToGive(String name, String setting) {
    start(ON);
    assertThatThrownBy(() -> send(session(), name, 0, 1))
        .isInstanceOf(InvalidDestinationException.class)
        .hasMessageContaining(setting);
    assertThatThrownBy(() -> consumer(session(), name)).hasMessageContaining(setting);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void randomTrafficDeliversTheNewestOfEachValueAndNeverAnOlder(long seed) throws JMSException {
    start(ON + SMALL + "&maxDeliveries=unlimited");
    var random = new Random(seed);
    Map<Integer, Integer> newest = new HashMap<>();
    Map<Integer, Integer> unconsumed = new HashMap<>();
    int next = 0;
    for (int run = 0; run < 4; run++) {
      Session sender = transacted();
      Session holder = transacted();
      MessageConsumer consumer = consumer(holder, "q");
      List<Message> held = new ArrayList<>();
      for (int step = 0; step < 60; step++) {
        for (int left = random.nextInt(12); left > 0; left--) {
          int key = random.nextInt(30);
          put(sender, next, key, 1 + random.nextInt(2), random.nextInt(10), 0);
          newest.put(key, next);
          unconsumed.put(key, next++);
        }
        sender.commit();
        for (int left = random.nextInt(8); left > 0; left--) {
          Message message = consumer.receiveNoWait();
          if (message != null) {
            assertThat(numberOf(message)).isEqualTo(newest.get(message.getIntProperty("k")));
            held.add(message);
          }
        }
        int choice = random.nextInt(8);
        if (choice == 0) {
          holder.commit();
          for (Message message : held) {
            unconsumed.remove(message.getIntProperty("k"), numberOf(message));
          }
          held.clear();
        } else if (choice == 1) {
          holder.rollback();
          held.clear();
        } else if (choice == 2) {
          pass(1000);
        }
      }
      holder.rollback();
      assertThat(browseAll(Q, "", 100)).containsExactlyInAnyOrderElementsOf(unconsumed.values());
      assertThat(depth("q")).isEqualTo(unconsumed.size());
      restart();
    }
    assertThat(drain("q")).containsExactlyInAnyOrderElementsOf(unconsumed.values());
    assertEmpty();
  }
}
