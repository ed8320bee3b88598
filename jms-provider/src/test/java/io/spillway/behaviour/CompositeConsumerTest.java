package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.AdminException;
import io.spillway.admin.ConsumerInfo;
import io.spillway.admin.QueueRef;
import io.spillway.client.ClientConnection;
import io.spillway.link.BrokerException;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.PrefetchConsumer.Want;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ServerSession;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import jakarta.jms.TransactionRolledBackException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One consumer of a list of destinations, or of the queues that match a wildcard. */
class CompositeConsumerTest extends AdminFixture {
  @ParameterizedTest
  @ValueSource(strings = {"o.a,o.b", "o.*", "o.>", "o.#", "o.a,o.>,*.b"})
  void itTakesFromEachQueueInTurnAndInOrder(String name) throws JMSException {
    start("highWatermark=10");
    fill("o.a", 100);
    send(session(), "o.b", 100, 103);
    send(session(), "other", 200, 201);

    List<Integer> numbers = drain(name);

    assertThat(numbers).containsExactlyInAnyOrderElementsOf(range(0, 103));
    assertThat(numbers.subList(0, 6)).containsSubsequence(100, 101, 102);
    assertThat(numbers).containsSubsequence(range(0, 100));
  }

  @Test
  void aWaitingWildcardGetsTheMessagesOfQueuesThatAreCreatedLater() throws Exception {
    start("");
    MessageConsumer consumer = consumer(session(), "o.*");
    for (int number = 0; number < 3; number++) {
      Task<Message> waiting = inAnotherThread(consumer::receive).onceWaiting();
      send(session(), "o.too.long", 9, 10);
      send(session(), "o." + number, number, number + 1);

      assertThat(waiting.result().getJMSDestination()).hasToString("queue://o." + number);
    }
    assertThat(drain(consumer)).isEmpty();
    assertThat(admin().consumers()).hasSize(3);
  }

  @Test
  void aListMayMixKindsAndGetsATopicsMessageOnce() throws JMSException {
    start("");
    Session session = session();
    TemporaryQueue reply = session.createTemporaryQueue();
    Topic list = session.createTopic("t.*,*.a,t.a,queue://q," + reply);
    MessageConsumer consumer = session.createConsumer(list, "n < 9");
    int number = 0;
    for (String name : List.of("topic://t.a", "topic://t.b", "topic://u.a", "q", "" + reply)) {
      number = send(session, name, number, number + 1);
      send(session, name, 9, 10);
    }

    assertThat(drain(consumer)).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
    consumer.close();
    assertThat(admin().topics()).isEmpty();
    assertThat(drain("q")).containsExactly(9);
  }

  @Test
  void whatCannotBeDoneIsRefusedAndLeavesNothingBehind() throws JMSException {
    start("destination.no.autoCreate=false&maxDestinations=2");
    Session session = session();

    assertThatThrownBy(() -> session.createSharedDurableConsumer(session.createTopic("t,u"), "s"))
        .isInstanceOf(InvalidDestinationException.class)
        .hasMessageContaining("has one topic");
    assertThatThrownBy(() -> browse(session, "o.*", null)).hasMessageContaining("one queue");
    assertThatThrownBy(() -> consumer(session, "a,no")).hasMessageContaining("autoCreate");
    assertThatThrownBy(() -> session.createConsumer(session.createTopic("t,u,v")))
        .hasMessageContaining("maxDestinations");
    assertThat(admin().overview().queues()).isZero();
    assertThat(admin().topics()).isEmpty();
  }

  @Test
  void aWildcardReachesOnlyWhatItsUserMayConsume() throws JMSException {
    start("rights.*.send=>&rights.*.consume=Consumer.>,o.*,VirtualTopic.open");
    Session session = session();
    send(session, "Consumer.a.VirtualTopic.secret", 0, 1);
    MessageConsumer consumer = consumer(session, "Consumer.>,o.*");
    send(session, "Consumer.b.VirtualTopic.secret", 1, 2);
    send(session, "Consumer.b.VirtualTopic.open", 2, 3);
    send(session, "o.>", 3, 4);

    assertThat(drain(consumer)).containsExactly(2);
    for (String name : List.of("o.#", "*", "o.a,secret", "o.a,topic://secret")) {
      assertThatThrownBy(() -> consumer(session, name)).isInstanceOf(JMSSecurityException.class);
    }
  }

  @Test
  void aWildcardReachesNoTemporaryQueueAndNoSubscription() throws JMSException {
    start("");
    Session session = session();
    session.createSharedDurableConsumer(session.createTopic("t"), "s").close();
    send(session, session.createProducer(session.createTemporaryQueue()), 0, 1);
    send(session, "topic://t,q", 1, 2);

    assertThat(drain(consumer(session, ">"))).containsExactly(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "deadLetterQueue=DLQ | > | >,DLQ",
        "deadLetterQueue=DLQ.{queue} | > | DLQ.>",
        "deadLetterQueue={queue}.dead | o.> | >.dead",
        "destination.o.a.deadLetterQueue=dead.a | *.a | dead.*"
      })
  void aWildcardDoesNotGetItsOwnDeadLetters(String setting, String wildcard, String reader)
      throws JMSException {
    start("maxDeliveries=1&" + setting);
    send(session(), "o.a", 0, 1);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, wildcard);
    assertThat(drain(consumer)).containsExactly(0);
    session.rollback();
    idle();

    assertThat(drain(consumer)).isEmpty();
    assertThat(drain(reader)).containsExactly(0);
  }

  @Test
  void aQueueThatHasAWildcardsNameIsMeantInstead() throws JMSException {
    start("");
    consumer(session(), "Consumer.A.VirtualTopic.>").close();
    send(session(), "topic://VirtualTopic.x", 2, 3);
    send(session(), "o.*", 0, 1);
    send(session(), "o.a", 1, 2);
    restart();

    assertThat(browse(session(), "o.*", null)).containsExactly(0);
    assertThat(drain("o.*")).containsExactly(0);
    assertThat(drain("Consumer.A.VirtualTopic.>")).containsExactly(2);
  }

  @Test
  void aWildcardKeepsNoQueueFromBeingDeletedButAListDoes() throws JMSException {
    start("deleteWhenIdle=5s");
    Session session = session();
    MessageConsumer consumer = consumer(session, "o.*,named");
    send(session, "o.idle,o.deleted", 0, 1);
    assertThat(drain(consumer)).containsExactly(0, 0);

    admin().delete(QueueRef.named("o.deleted"));
    assertRefused(
        AdminException.Reason.CONFLICT,
        "1 consumer",
        () -> admin().delete(QueueRef.named("named")));
    idle();
    idle();

    assertThat(admin().overview().queues()).isOne();
    send(session, "o.idle,o.deleted", 1, 2);
    assertThat(drain(consumer)).containsExactly(1, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10_000})
  void transactionsAndBranchesSpanItsQueues(int threshold) throws Exception {
    start("largeTransactionMessages=" + threshold);
    send(session(), "o.a,o.b", 0, 5);
    try (Session session = transacted()) {
      MessageConsumer consumer = consumer(session, "o.*");
      assertThat(drain(consumer)).hasSize(10);
      session.rollback();
      assertThat(take(consumer, 2)).containsExactly(0, 0);
      session.commit();
    }
    prepare("o.*", 4, "other", 0);
    restart();
    broker.connection().createXASession().getXAResource().commit(XID, false);

    assertThat(drain("o.*")).containsExactly(3, 3, 4, 4);
  }

  @Test
  void groupsExclusiveTurnsDelaysAndLastValuesHoldAtEachQueue() throws JMSException {
    start("destination.x.*.exclusive=true&destination.x.last.lastValueKey=k");
    Session session = session();
    MessageConsumer first = consumer(session(), "g.*,x.*");
    MessageConsumer second = consumer(session(), "g.*,x.*");
    Setup grouped = (message, number) -> message.setStringProperty("JMSXGroupID", "g");
    send(session, producer(session, "g.a"), 0, 2, grouped);
    assertThat(take(first, 1)).containsExactly(0);
    Setup keyed = (message, number) -> message.setStringProperty("k", "k");
    send(session, producer(session, "x.last"), 2, 5, keyed);
    sendDelayed("x.late", 5, 6, 1000);

    assertThat(drain(second)).isEmpty();
    assertThat(drain(first)).containsExactlyInAnyOrder(1, 4);
    pass(1000);
    assertThat(drain(first)).containsExactly(5);
    send(session, "x.late", 6, 7);
    first.close();
    assertThat(drain(second)).containsExactly(6);
  }

  @Test
  void itComesFirstByPriorityOnlyWhileItWaits() throws Exception {
    start("queues=o.a");
    MessageConsumer high = consumer(session(), "o.*?consumer.priority=5");
    MessageConsumer low = consumer(session(), "o.a");
    Task<Message> lowWaits = inAnotherThread(low::receive);
    Task<Message> highWaits = inAnotherThread(high::receive);
    eventually().until(() -> admin().consumers().stream().allMatch(ConsumerInfo::waiting));
    highWaits.onceWaiting();
    send(session(), "o.a", 0, 1);
    assertThat(numberOf(highWaits.result())).isZero();

    assertThat(drain(high)).isEmpty();
    send(session(), "o.a", 1, 2);
    assertThat(numberOf(lowWaits.result())).isOne();
    assertThat(drain(high)).isEmpty();
    MessageConsumer selective = consumer(session(), "o.*?consumer.priority=9", "n > 0");
    assertThat(drain(selective)).isEmpty();
    send(session(), "o.a", 2, 3);
    assertThat(drain(low)).containsExactly(2);
  }

  @Test
  void eachQueueKeepsItsOwnAckTimeout() throws JMSException {
    start("destination.o.a.ackTimeout=1s");
    send(session(), "o.a,o.b", 0, 1);
    Session session = transacted();
    assertThat(drain(consumer(session, "o.*"))).hasSize(2);
    pass(1100);

    assertThat(drain("o.b")).isEmpty();
    assertThat(drain("o.a")).containsExactly(0);
    assertThatThrownBy(session::commit).isInstanceOf(TransactionRolledBackException.class);
  }

  @ParameterizedTest
  @CsvSource({"o.*,o.b", "o.b,o.*", "o.*,*.b"})
  void whatAnotherHasPrefetchedIsRecalled(String fast, String asking) throws JMSException {
    start("");
    fill("o.b", 1000);
    assertThat(take(consumer(session(), fast), 900)).isEqualTo(range(0, 900));

    assertThat(drain(asking)).containsExactlyInAnyOrderElementsOf(range(900, 1000));
  }

  @Test
  void aQueueWhoseMessagesAreNeverPrefetchedGetsItsTurns() throws JMSException {
    start("destination.o.last.lastValueKey=k");
    fill("o.busy", 2000);
    MessageConsumer consumer = consumer(session(), "o.*");
    assertThat(take(consumer, 200)).hasSize(200);
    send(session(), "o.last", 5000, 5020);

    assertThat(take(consumer, 1000)).containsSubsequence(range(5000, 5020));
  }

  @Test
  void eachQueueIsChargedAndAConsumerIsToldOfOneThatDoesNotFit() throws JMSException {
    start("queues=o.a");
    var room = new AtomicInteger(1);
    HeapAccount heap =
        new HeapAccount() {
          @Override
          public void charge(long bytes) {
            if (room.getAndUpdate(left -> Math.max(0, left - 1)) == 0) {
              throw new BrokerException(BrokerException.Reason.NO_ROOM, "No heap.");
            }
          }

          @Override
          public void release(long bytes) {
            room.incrementAndGet();
          }
        };
    var wakeUps = new AtomicInteger();
    try (HostLink link = broker.broker().connectAs(null, failure -> {})) {
      var spec = ConsumerSpec.of(Address.queue("o.*"), null, false);
      PrefetchConsumer consumer =
          link.openSession(SessionLink.Mode.DIRECT)
              .openPrefetchConsumer(spec, wakeUps::incrementAndGet, () -> {}, heap);
      assertThat(consumer.prefetch(Want.WAITING, bytes -> true)).isNull();
      send(session(), "o.b", 0, 1);

      assertThat(wakeUps).hasValue(1);
      assertThatThrownBy(() -> consumer.prefetch(Want.WAITING, bytes -> true))
          .hasMessage("No heap.");
      room.set(1);
      assertThat(consumer.prefetch(Want.WAITING, bytes -> false)).isNull();
      assertThat(consumer.prefetch(Want.WAITING, bytes -> true)).isNotNull();
    }
    assertThat(room).hasValue(2);
    assertThat(drain("o.b")).containsExactly(0);
  }

  @Test
  void aConnectionConsumerFeedsItsSessionsFromEveryQueue() throws Exception {
    startLive("");
    Queue<Message> received = new ConcurrentLinkedQueue<>();
    ClientConnection connection = broker.connection();
    Session worker = connection.createSession();
    worker.setMessageListener(received::add);
    ServerSession only =
        new ServerSession() {
          @Override
          public Session getSession() {
            return worker;
          }

          @Override
          public void start() {
            worker.run();
          }
        };
    connection.createConnectionConsumer(worker.createQueue("o.*"), null, () -> only, 3);
    connection.start();
    send(session(), "o.a,o.b", 0, 10);

    eventually().until(() -> received.size() == 20 && depth("o.a") + depth("o.b") == 0);
  }

  /** Each sender waits for its message to arrive, so that one lost wake-up stops the test. */
  @Test
  @Tag("slow")
  void noWakeUpIsLostAmongListenersReceiversAndIdlers() throws Exception {
    startLive("");
    Queue<Integer> received = new ConcurrentLinkedQueue<>();
    var last = new AtomicInteger[] {new AtomicInteger(-1), new AtomicInteger(-1)};
    Session shared = session();
    for (String name : List.of("o.*", "o.0,o.1,o.2", "o.>?consumer.priority=1", "o.1")) {
      consumer(shared, name)
          .setMessageListener(
              message -> {
                try {
                  received.add(numberOf(message));
                  last[numberOf(message) % 2].set(numberOf(message));
                } catch (JMSException e) {
                  throw new IllegalStateException(e);
                }
              });
      assertThat(drain(consumer(session(), name))).isEmpty();
    }
    List<Task<Object>> senders = new ArrayList<>();
    for (int first : List.of(0, 1)) {
      senders.add(inAnotherThread(() -> sendEachOnceTheLastHasArrived(first, last[first])));
    }
    for (Task<Object> sender : senders) {
      sender.result();
    }

    assertThat(received.stream().sorted()).isEqualTo(range(0, 4000));
  }

  private Object sendEachOnceTheLastHasArrived(int first, AtomicInteger last) throws JMSException {
    Session session = session();
    MessageProducer producer = session.createProducer(null);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int number = first; number < 4000; number += 2) {
      producer.send(session.createQueue("o." + number % 7), numbered(session, number));
      while (last.get() != number && !Thread.currentThread().isInterrupted()) {
        Thread.yield();
      }
    }
    return session;
  }

  @Test
  @Tag("slow")
  void tenThousandQueuesAreServedFairly() throws JMSException {
    startLive("maxDestinations=20000");
    Session session = session();
    MessageConsumer consumer = consumer(session(), "o.>");
    MessageProducer producer = session.createProducer(null);
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    for (int number = 0; number < 20_000; number++) {
      producer.send(session.createQueue("o." + number / 2), numbered(session, number));
    }
    catchUp();

    List<Integer> numbers = drain(consumer);

    assertThat(numbers.stream().sorted()).isEqualTo(range(0, 20_000));
    assertThat(numbers.subList(0, 5000)).allMatch(number -> number % 2 == 0);
  }
}
