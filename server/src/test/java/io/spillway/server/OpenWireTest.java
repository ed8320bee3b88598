package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.ActiveMQSession;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.BrokerInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** ActiveMQ Classic's client, sending and consuming outside transactions. */
class OpenWireTest extends OpenWireFixture {
  @Test
  void everyAcknowledgeModeConsumesMoreThanItsPrefetchInOrder() throws JMSException {
    start("");
    String small = "jms.prefetchPolicy.all=4";
    for (String options :
        List.of(small, small + "&jms.optimizeAcknowledge=true", "jms.prefetchPolicy.all=0")) {
      Connection connection = classic(options);
      for (int mode = Session.AUTO_ACKNOWLEDGE;
          mode <= ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE;
          mode++) {
        try (Session session = connection.createSession(false, mode)) {
          send(session, "q", numbers(0, 10).toArray(String[]::new));
          MessageConsumer consumer = consumer(session, "q");
          for (String number : numbers(0, 10)) {
            TextMessage message = next(consumer);
            assertThat(message.getText()).isEqualTo(number);
            if (mode == ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE || number.equals("9")) {
              message.acknowledge();
            }
          }
          assertThat(consumer.receiveNoWait()).isNull();
          assertThat(consumer.receive(1)).isNull();
        }
      }
      connection.close();
      assertThat(drain("q")).as(options).isEmpty();
    }
    assertThat(failures).isEmpty();
  }

  @Test
  void closingFlagsOnlyTheMessagesThatTheApplicationHad() throws JMSException {
    start("");
    fill("q", 4);
    Session session = classicSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer first = consumer(session, "q");
    texts(first, 2);
    first.close();

    MessageConsumer second = consumer(session, "q");
    for (int count : List.of(2, 2, 1, 1)) {
      assertThat(next(second).getIntProperty("JMSXDeliveryCount")).isEqualTo(count);
    }
  }

  @Test
  void aBrowserSeesMoreThanItsPrefetchAndEnds() throws JMSException {
    start("");
    fill("q", 600);
    Session session =
        classicSession("jms.prefetchPolicy.queueBrowserPrefetch=10", Session.AUTO_ACKNOWLEDGE);
    List<String> seen = new ArrayList<>();
    for (var each = session.createBrowser(session.createQueue("q")).getEnumeration();
        each.hasMoreElements(); ) {
      seen.add(((TextMessage) each.nextElement()).getText());
    }
    assertThat(seen).isEqualTo(numbers(0, 600));
    assertThat(admin().queue(QueueRef.named("q")).depth()).isEqualTo(600);
  }

  @Test
  void aDurableSubscriptionKeepsMessagesUntilItIsRemoved() throws JMSException {
    start("");
    Session session =
        classicAt(listener.url(), null, "ann").createSession(false, Session.AUTO_ACKNOWLEDGE);
    Topic topic = session.createTopic("news");
    session.createDurableSubscriber(topic, "s").close();
    session.createProducer(topic).send(session.createTextMessage("kept"));

    MessageConsumer subscriber = session.createDurableSubscriber(topic, "s");
    assertThat(next(subscriber).getText()).isEqualTo("kept");
    assertThatThrownBy(() -> classicAt(listener.url(), null, "ann"))
        .isInstanceOf(InvalidClientIDException.class);
    subscriber.close();
    session.unsubscribe("s");
    assertThatThrownBy(() -> session.unsubscribe("s"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aSenderThatWaitsForRoomDoesNotHoldUpItsConnectionsConsumer() throws Exception {
    start("destination.q.maxMessages=2&sendTimeout=2m");
    Connection connection = classic("");
    Session sending = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    Future<?> sent =
        inAnotherThread(
            () -> {
              send(sending, "q", numbers(0, 20).toArray(String[]::new));
              return null;
            });
    BrokerAdmin admin = admin();
    eventually().ignoreExceptions().until(() -> admin.queue(QueueRef.named("q")).depth() == 2);

    MessageConsumer consumer =
        consumer(connection.createSession(false, Session.AUTO_ACKNOWLEDGE), "q");
    assertThat(texts(consumer, 20)).isEqualTo(numbers(0, 20));
    sent.get();
  }

  @Test
  @Tag("slow")
  void asynchronousSendsGetTheirWindowBackAndHearOfRefusals() throws JMSException {
    start("maxMessageSize=10KB");
    Session session =
        classicSession(
            "jms.useAsyncSend=true&jms.producerWindowSize=4096", Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    producer.send(session.createTextMessage("x".repeat(20_000)));
    producer.send(session.createTextMessage("x".repeat(200_000)));
    for (String number : numbers(0, 50)) {
      producer.send(session.createTextMessage(number));
    }
    assertThat(texts(consumer(session, "q"), 50)).isEqualTo(numbers(0, 50));
    eventually().until(() -> failures.size() == 2);
    assertThat(failures)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("maxMessageSize"));
  }

  @Test
  @Tag("slow")
  void theConsumersOfOneConnectionShareABatchUnlessOneIsExclusive() throws JMSException {
    start("");
    Connection connection = classic("");
    Session one = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    Session other = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    List<MessageConsumer> workers = List.of(consumer(one, "q"), consumer(other, "q"));
    consumer(one, "x?consumer.priority=1");
    MessageConsumer exclusive = consumer(other, "x?consumer.exclusive=true");
    roundTrip(one);
    fill("q", 10);
    fill("x", 10);

    for (MessageConsumer worker : workers) {
      assertThat(texts(worker, 2)).hasSize(2);
    }
    assertThat(texts(exclusive, 10)).isEqualTo(numbers(0, 10));
  }

  @Test
  @Tag("slow")
  void aGreatManyUnacknowledgedMessagesTakeBoundedMemory() throws JMSException {
    start("memoryLimit=1MB");
    fill("q", 30_000);
    Session session = classicSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = consumer(session, "q");
    assertThat(texts(consumer, 19_999)).isEqualTo(numbers(0, 19_999));
    assertThat(admin().overview().memoryUsed()).isLessThan(2 << 20);
    next(consumer).acknowledge();
    texts(consumer, 5000);
    consumer.close();
    roundTrip(session);

    assertThat(drain("q")).isEqualTo(numbers(20_000, 30_000));
    assertThat(failures).isEmpty();
  }

  @Test
  @Tag("slow")
  void anAcknowledgementNeverTakesInAMessageThatTheApplicationHasNotHad() throws JMSException {
    start("");
    Session session =
        classicSession("jms.messagePrioritySupported=true", Session.CLIENT_ACKNOWLEDGE);
    var consumer = (ActiveMQMessageConsumer) consumer(session, "q");
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    int sent = 0;
    for (int priority : List.of(9, 1, 9)) {
      producer.send(
          session.createTextMessage("p" + priority), DeliveryMode.PERSISTENT, priority, 0);
      int expected = ++sent;
      eventually().until(() -> consumer.getMessageSize() == expected);
    }
    next(consumer);
    next(consumer).acknowledge();
    consumer.close();
    roundTrip(session);

    assertThat(drain("q")).contains("p1");
    eventually().until(() -> !failures.isEmpty());
    assertThat(failures.get(0)).hasMessageContaining("none was acknowledged");
  }

  @Test
  @Tag("slow")
  void aMessageThatExpiresInThePrefetchGoesToTheExpiryQueue() throws JMSException {
    start("destination.q.expiryQueue=late");
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    var consumer = (ActiveMQMessageConsumer) consumer(session, "q");
    Message message = session.createTextMessage("old");
    session.createProducer(session.createQueue("q")).send(message, DeliveryMode.PERSISTENT, 4, 300);
    eventually().until(() -> System.currentTimeMillis() > message.getJMSExpiration());

    assertThat(consumer.receive(1)).isNull();
    assertThat(take(consumer(session(), "late"))).isEqualTo("old");
  }

  @Test
  @Tag("slow")
  void aCommandThatIsNotSupportedGetsAnError() throws JMSException {
    start("");
    ActiveMQConnection connection = classic("");
    assertThatThrownBy(() -> connection.syncSendPacket(new BrokerInfo()))
        .hasMessageContaining("network of brokers");
    assertThatThrownBy(() -> connection.destroyDestination(new ActiveMQTopic("t")))
        .hasMessageContaining("cannot be destroyed");
    fill("q", 1);
    connection.destroyDestination(new ActiveMQQueue("q"));
    assertThat(drain("q")).isEmpty();
  }
}
