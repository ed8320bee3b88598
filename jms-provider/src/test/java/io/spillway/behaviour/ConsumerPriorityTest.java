package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.ConsumerInfo;
import io.spillway.link.BrokerLink;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HeapAccount;
import io.spillway.link.HostLink;
import io.spillway.link.PrefetchConsumer;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A consumer gets a message only when none of higher priority is ready for it. */
class ConsumerPriorityTest extends AdminFixture {
  private final List<String> woken = new CopyOnWriteArrayList<>();

  private void awaitWaiting(int consumers) {
    eventually()
        .until(
            () -> admin().consumers().stream().filter(ConsumerInfo::waiting).count() == consumers);
  }

  /**
   * Opens a consumer that waits for a wake-up, and that comes for a message only when the test says
   * so.
   */
  private ConsumerLink standingBy(int priority, String selector) {
    BrokerLink link = broker.broker().connectAs(null, failure -> {});
    var spec = ConsumerSpec.of(Address.queue("q?consumer-priority=" + priority), selector, false);
    ConsumerLink consumer =
        link.openSession(SessionLink.Mode.DIRECT)
            .openConsumer(spec, () -> woken.add("p" + priority));
    assertThat(consumer.poll(true)).isNull();
    return consumer;
  }

  @ParameterizedTest
  @ValueSource(strings = {"consumer.priority", "consumer-priority"})
  void theHighestOfTheWaitingConsumersGetsEachMessage(String option) throws Exception {
    start("");
    List<Task<Message>> receives = new ArrayList<>();
    for (int priority : List.of(-1, 0, 70, 5)) {
      receives.add(inAnotherThread(consumer(session(), "q?" + option + "=" + priority)::receive));
    }
    Session sender = session();
    int number = 0;
    for (int index : List.of(2, 3, 1, 0)) {
      awaitWaiting(4 - number);
      send(sender, "q", number, number + 1);
      assertThat(numberOf(receives.get(index).result())).isEqualTo(number++);
    }
  }

  @Test
  void aLowerConsumerLeavesAMessageForOneThatHasBeenWokenAndThenTakesTheNext() throws JMSException {
    start("");
    ConsumerLink low = standingBy(1, null);
    ConsumerLink middle = standingBy(2, null);
    ConsumerLink high = standingBy(3, null);
    fill("q", 3);
    assertThat(woken).containsExactly("p3");
    assertThat(middle.poll(true)).isNull();
    assertThat(low.poll(true)).isNull();
    woken.clear();
    assertThat(high.poll(false).message().property(NUMBER)).isEqualTo(0);
    assertThat(woken).contains("p1", "p2");
    assertThat(low.poll(true)).isNull();
    assertThat(middle.poll(false).message().property(NUMBER)).isEqualTo(1);
    assertThat(low.poll(false).message().property(NUMBER)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMessageIsNotStrandedWhenTheHigherConsumerGoesAway(boolean closes) throws JMSException {
    start("");
    ConsumerLink low = standingBy(0, "n >= 0");
    ConsumerLink high = standingBy(9, null);
    fill("q", 1);
    assertThat(low.poll(true)).isNull();
    woken.clear();
    if (closes) {
      high.close();
    } else {
      high.withdraw();
    }
    assertThat(woken).containsExactly("p0");
    assertThat(low.poll(false)).isNotNull();
  }

  @Test
  void aHigherConsumerHoldsUpNeitherWhatItDoesNotSelectNorWhatItIsTooBusyFor() throws JMSException {
    start("");
    standingBy(9, "n = 99");
    consumer(session(), "q?consumer.priority=8");
    fill("q", 3);
    assertThat(drain("q")).isEqualTo(range(0, 3));
  }

  @Test
  void aGroupStaysWithItsConsumer() throws JMSException {
    start("");
    Setup grouped = (message, number) -> message.setStringProperty("JMSXGroupID", "g");
    MessageConsumer low = consumer(session(), "q");
    fill("q", 2, grouped);
    assertThat(take(low, 1)).containsExactly(0);
    standingBy(9, null);
    assertThat(drain(low)).containsExactly(1);
  }

  @Test
  void aLowerConsumerDoesNotPrefetch() throws JMSException {
    start("");
    fill("q", 3);
    consumer(session(), "q?consumer.priority=1");
    try (HostLink link = broker.broker().connectAs(null, failure -> {})) {
      PrefetchConsumer low =
          link.openSession(SessionLink.Mode.DIRECT)
              .openPrefetchConsumer(
                  ConsumerSpec.of(Address.queue("q"), null, false),
                  () -> {},
                  () -> {},
                  HeapAccount.UNLIMITED);
      assertThat(low.prefetch(PrefetchConsumer.Want.NOW, bytes -> true)).isNotNull();
      assertThat(low.prefetch(PrefetchConsumer.Want.AHEAD, bytes -> true)).isNull();
    }
  }

  @Test
  void aHigherExclusiveConsumerTakesOverOnceNothingIsInFlight() throws JMSException {
    start("");
    fill("q", 6);
    Session first = transacted();
    MessageConsumer low = consumer(first, "q?consumer.exclusive=true");
    assertThat(take(low, 2)).containsExactly(0, 1);
    MessageConsumer high = consumer(session(), "q?consumer.exclusive=true&consumer.priority=5");
    MessageConsumer equal = consumer(session(), "q?consumer.priority=5&consumer.exclusive=true");
    assertThat(drain(low)).isEmpty();
    assertThat(drain(high)).isEmpty();
    first.rollback();
    assertThat(drain(equal)).isEmpty();
    assertThat(take(high, 3)).containsExactly(0, 1, 2);
    high.close();
    assertThat(drain(low)).isEmpty();
    assertThat(take(equal, 1)).containsExactly(3);
    equal.close();
    assertThat(drain(low)).containsExactly(4, 5);
  }

  @Test
  void aSharedSubscriptionHasPrioritiesToo() throws Exception {
    start("");
    List<Task<Message>> receives = new ArrayList<>();
    for (String name : List.of("t", "t?consumer-priority=3")) {
      Session session = session();
      receives.add(
          inAnotherThread(session.createSharedConsumer(session.createTopic(name), "s")::receive));
    }
    awaitWaiting(2);
    Session sender = session();
    send(sender, sender.createProducer(sender.createTopic("t")), 0, 1);
    assertThat(numberOf(receives.get(1).result())).isZero();
  }

  @Test
  void aProducerIgnoresThePriority() throws JMSException {
    start("");
    fill("q?consumer.priority=5", 1);
    Message message = consumer(session(), "q").receiveNoWait();
    assertThat(((Queue) message.getJMSDestination()).getQueueName()).isEqualTo("q");
  }

  @ParameterizedTest
  @ValueSource(strings = {"high", "", "1.5", "2147483648"})
  void aPriorityThatIsNoIntIsRefused(String value) {
    start("");
    assertThatThrownBy(() -> consumer(session(), "q?consumer.priority=" + value))
        .isInstanceOf(InvalidDestinationException.class)
        .hasMessageContaining("'consumer.priority' must be a whole number");
  }
}
