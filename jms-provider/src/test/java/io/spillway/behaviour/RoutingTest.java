package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets a message, beyond what the specification asks. */
class RoutingTest extends BrokerFixture {
  @ParameterizedTest
  @CsvSource({"solo, solo", "q, q?consumer.exclusive=true", "q, q?exclusive=true"})
  void anExclusiveConsumerGetsEverythingUntilItCloses(String queue, String asked) throws Exception {
    start("destination.solo.exclusive=true");
    MessageConsumer first = consumer(session(), asked);
    MessageConsumer second = consumer(session(), asked);
    fill(queue, 10);
    assertThat(second.receiveNoWait()).isNull();
    Task<Message> standby = inAnotherThread(() -> second.receive()).onceWaiting();
    assertThat(take(first, 4)).isEqualTo(range(0, 4));
    first.close();
    assertThat(numberOf(standby.result())).isEqualTo(4);
    assertThat(drain(second)).isEqualTo(range(5, 10));
  }

  @ParameterizedTest
  @CsvSource({
    "orders.*, '[1]'",
    "orders.>, '[0, 1, 2]'",
    "orders.#, '[0, 1, 2]'",
    "*.eu, '[1, 3]'"
  })
  void aWildcardSubscriptionGetsEachMatchingTopicAlsoAfterARestart(String pattern, String expected)
      throws JMSException {
    start("");
    Topic wildcard = session().createTopic(pattern);
    session().createSharedDurableConsumer(wildcard, "s");
    broker.restart();
    Session session = session();
    MessageConsumer passing = session.createConsumer(wildcard);
    int number = 0;
    for (String topic : List.of("orders", "orders.eu", "orders.eu.fr", "bills.eu", "orders2")) {
      number =
          send(session, session.createProducer(session.createTopic(topic)), number, number + 1);
    }
    assertThat(drain(passing)).hasToString(expected);
    assertThat(drain(session.createSharedDurableConsumer(wildcard, "s"))).hasToString(expected);
  }

  @Test
  void aVirtualTopicFeedsEachApplicationsQueueAlsoAfterARestart() throws JMSException {
    start("");
    for (String queue : List.of("A.VirtualTopic.X", "B.VirtualTopic.X", "A.VirtualTopic.Y")) {
      consumer(session(), "Consumer." + queue).close();
    }
    broker.restart();
    Session session = session();
    Topic topic = session.createTopic("VirtualTopic.X");
    MessageConsumer subscriber = session.createConsumer(topic);
    send(session, session.createProducer(topic), 0, 3);
    assertThat(drain(subscriber)).isEqualTo(range(0, 3));
    assertThat(drain("Consumer.A.VirtualTopic.X")).isEqualTo(range(0, 3));
    assertThat(drain("Consumer.B.VirtualTopic.X")).isEqualTo(range(0, 3));
    assertThat(drain("Consumer.A.VirtualTopic.Y")).isEmpty();
  }

  @Test
  void aDuplicateIdIsDroppedWithinTheWindowAlsoAfterARestart() throws JMSException {
    start("duplicateIdWindow=10");
    sendWithIds(session(), "q", 0, 5);
    sendWithIds(session(), "q", 3, 8);
    assertThat(drain("q")).isEqualTo(range(0, 8));
    broker.restart();
    sendWithIds(session(), "q", 0, 20);
    assertThat(drain("q")).isEqualTo(range(8, 20));
    idle();
    broker.restart();
    sendWithIds(session(), "q", 19, 20);
    sendWithIds(session(), "q", 0, 1);
    sendWithIds(session(), "elsewhere", 19, 20);
    assertThat(drain("q")).containsExactly(0);
    assertThat(drain("elsewhere")).containsExactly(19);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10_000})
  void aDuplicateIdCountsOnlyIfItsTransactionCommits(int threshold) throws JMSException {
    start("largeTransactionMessages=" + threshold);
    Session session = transacted();
    sendWithIds(session, "q", 0, 5);
    session.rollback();
    sendWithIds(session, "q", 0, 3);
    sendWithIds(session, "q", 0, 4);
    session.commit();
    broker.restart();
    sendWithIds(session(), "q", 0, 5);
    assertThat(drain("q")).isEqualTo(range(0, 5));
  }

  private static void sendWithIds(Session session, String queue, int from, int to)
      throws JMSException {
    Setup withId = (message, number) -> message.setStringProperty("_AMQ_DUPL_ID", "id" + number);
    send(session, producer(session, queue), from, to, withId);
  }

  @Test
  void eachQueueTakesItsSettingsFromTheMostSpecificPattern() throws JMSException {
    start(
        "highWatermark=5&destination.orders.>.highWatermark=10&destination.orders.eu.highWatermark=15");
    for (var each : Map.of("bills", 5, "orders.us", 10, "orders.eu", 15).entrySet()) {
      fill(each.getKey(), 20);
      assertThat(statistics(each.getKey()).inMemory()).isEqualTo(each.getValue());
    }
  }

  @Test
  void aClashingSubscriptionOrClientIdChangesNothing() throws JMSException {
    start("");
    Session session = identified("shop");
    Topic topic = session.createTopic("t");
    Topic other = session.createTopic("other");
    MessageConsumer durable = session.createDurableConsumer(topic, "own");
    MessageConsumer shared = session.createSharedDurableConsumer(topic, "shared");
    send(session, session.createProducer(topic), 0, 3);

    assertThatThrownBy(() -> identified("shop")).isInstanceOf(InvalidClientIDException.class);
    assertThatThrownBy(() -> identified("shop")).isInstanceOf(InvalidClientIDException.class);
    List<ThrowingCallable> clashes =
        List.of(
            () -> session.createDurableConsumer(topic, "own"),
            () -> session.createDurableConsumer(other, "own"),
            () -> session.createSharedDurableConsumer(topic, "own"),
            () -> session.createDurableConsumer(topic, "shared"),
            () -> session.createSharedDurableConsumer(other, "shared"),
            () -> session.createSharedDurableConsumer(topic, "shared", "n > 1"),
            () -> session.unsubscribe("own"),
            () -> session().unsubscribe("shared"));
    assertThat(clashes)
        .allSatisfy(clash -> assertThatThrownBy(clash).isInstanceOf(JMSException.class));
    assertThat(take(shared, 1)).containsExactly(0);
    durable.close();
    assertThatThrownBy(() -> session.createSharedDurableConsumer(topic, "own"))
        .isInstanceOf(JMSException.class);
    assertThatThrownBy(() -> session.createDurableConsumer(topic, "own", "n >", false))
        .isInstanceOf(JMSException.class);

    broker.restart();
    Session again = identified("shop");
    assertThat(drain(again.createDurableConsumer(topic, "own"))).isEqualTo(range(0, 3));
    assertThat(drain(again.createSharedDurableConsumer(topic, "shared"))).isEqualTo(range(1, 3));
  }

  private Session identified(String clientId) throws JMSException {
    Connection connection = broker.connection();
    connection.setClientID(clientId);
    connection.start();
    return connection.createSession();
  }
}
