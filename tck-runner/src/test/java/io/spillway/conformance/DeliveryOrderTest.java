package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Priority, expiry, delay and groups. */
class DeliveryOrderTest extends Conformance {
  private void sendWith(Destination to, String text, int priority, long timeToLive)
      throws JMSException {
    session
        .createProducer(to)
        .send(session.createTextMessage(text), DeliveryMode.PERSISTENT, priority, timeToLive);
  }

  private Message sendDelayed(Destination to, String text, long delayMillis) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    producer.setDeliveryDelay(delayMillis);
    Message message = session.createTextMessage(text);
    producer.send(message);
    return message;
  }

  private void sendInGroup(String group, String text) throws JMSException {
    Message message = session.createTextMessage(text);
    message.setStringProperty("JMSXGroupID", group);
    session.createProducer(queue).send(message);
  }

  @Test
  void higherPrioritiesComeFirstAndEachKeepsItsOrder() throws Exception {
    MessageConsumer subscriber = session.createConsumer(topic);
    for (Destination to : List.of(queue, topic)) {
      for (String text : List.of("0a", "4a", "9a", "4b", "0b", "9b", "5a")) {
        sendWith(to, text, text.charAt(0) - '0', 0);
      }
    }
    List<String> expected = List.of("9a", "9b", "5a", "4a", "4b", "0a", "0b");

    assertThat(browse()).isEqualTo(expected);
    assertThat(drain(queue)).isEqualTo(expected);
    assertThat(drain(subscriber)).isEqualTo(expected);
  }

  private List<String> browse() throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Enumeration<?> all = session.createBrowser(queue).getEnumeration();
        all.hasMoreElements(); ) {
      texts.add(describe((Message) all.nextElement()));
    }
    return texts;
  }

  @Test
  void aBrowserSeesADeepQueueWholeAndTakesNothing() throws Exception {
    List<String> texts = IntStream.range(0, 2500).mapToObj(i -> "m" + i).toList();
    JMSContext batch = context(JMSContext.SESSION_TRANSACTED);
    texts.forEach(text -> batch.createProducer().send(queue, text));
    batch.commit();

    assertThat(browse()).isEqualTo(texts);
    assertThat(drain(queue)).isEqualTo(texts);
  }

  @Test
  void expiredMessagesAreNeitherDeliveredNorBrowsedNorDeadLettered() throws Exception {
    session.createSharedDurableConsumer(topic, "offline").close();
    for (Destination to : List.of(queue, topic)) {
      sendWith(to, "head", 4, 0);
      sendWith(to, "expires", 4, 30);
      sendWith(to, "tail", 4, 3_600_000);
    }
    long expired = System.currentTimeMillis() + 30;
    until(() -> assertThat(System.currentTimeMillis()).isGreaterThan(expired));

    assertThat(browse()).containsExactly("head", "tail");
    assertThat(drain(queue)).containsExactly("head", "tail");
    assertThat(drain(session.createSharedDurableConsumer(topic, "offline")))
        .containsExactly("head", "tail");
    assertThat(drain(session.createQueue("DLQ"))).isEmpty();
  }

  @Test
  void aDelayedMessageIsNeverEarlyAndHoldsUpNoOther() throws Exception {
    sendDelayed(queue, "much later", 600_000);
    send(queue, "now");
    MessageConsumer consumer = session.createConsumer(queue);

    assertThat(describe(take(consumer))).isEqualTo("now");
    Message delayed = sendDelayed(queue, "later", 300);
    assertThat(describe(take(consumer))).isEqualTo("later");
    assertThat(System.currentTimeMillis()).isGreaterThanOrEqualTo(delayed.getJMSDeliveryTime());
    assertThat(consumer.receiveNoWait()).isNull();
  }

  @Test
  void aDelayedMessageGoesToThoseWhoSubscribedBeforeItWasSent() throws Exception {
    MessageConsumer early = session.createConsumer(topic);
    sendDelayed(topic, "a", 200);
    MessageConsumer late = session.createConsumer(topic);

    assertThat(describe(take(early))).isEqualTo("a");
    assertThat(late.receive(GLANCE_MILLIS)).isNull();
  }

  @Test
  void aGroupStaysWithItsConsumerAndMovesOnInOrderWhenThatCloses() throws Exception {
    for (String text : List.of("x1", "x2", "x3", "y1", "y2")) {
      sendInGroup(text.substring(0, 1), text);
    }
    MessageConsumer owner = connection.createSession().createConsumer(queue);
    MessageConsumer other = connection.createSession().createConsumer(queue);
    assertThat(describe(take(owner))).isEqualTo("x1");
    assertThat(drain(other)).containsExactly("y1", "y2");

    Background<Message> waiting = new Background<>(() -> take(other)).blocks();
    owner.close();
    assertThat(describe(waiting.result())).isEqualTo("x2");
    assertThat(drain(other)).containsExactly("x3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"work?consumer.exclusive=true", "work?exclusive=true"})
  void anExclusiveConsumerGetsEverythingUntilItCloses(String name) throws Exception {
    Queue exclusive = session.createQueue(name);
    MessageConsumer first = connection.createSession().createConsumer(exclusive);
    MessageConsumer standby = connection.createSession().createConsumer(exclusive);
    send(queue, "a", "b");
    assertThat(describe(take(first))).isEqualTo("a");
    assertThat(standby.receiveNoWait()).isNull();
    first.close();

    assertThat(describe(take(standby))).isEqualTo("b");
  }

  @Test
  void aMessageThatWasSentIsThereForTheNextConsumer() throws Exception {
    for (int i = 0; i < 200; i++) {
      send(queue, "m" + i);
      assertThat(drain(queue)).containsExactly("m" + i);
    }
  }
}
