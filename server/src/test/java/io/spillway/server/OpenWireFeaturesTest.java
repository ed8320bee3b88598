package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueRef;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQMessageConsumer;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Where ActiveMQ Classic's client meets the broker's other features. */
@Tag("slow")
class OpenWireFeaturesTest extends OpenWireFixture {
  /** Only such a client drops the messages whose ids it has seen. */
  private Session failoverSession(String options, int mode) throws JMSException {
    return classicAt("failover:(" + listener.url() + ")?" + options, null, null)
        .createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  @Test
  void aVirtualTopicsCopiesNameTheirQueuesAndSoAreNoRepeats() throws JMSException {
    start("");
    Session session = failoverSession("", Session.AUTO_ACKNOWLEDGE);
    List<String> queues = List.of("Consumer.A.VirtualTopic.t", "Consumer.B.VirtualTopic.t");
    MessageConsumer both = consumer(session, String.join(",", queues));
    Topic topic = session.createTopic("VirtualTopic.t");
    session.createProducer(topic).send(session.createTextMessage("news"));

    var copies = List.of((ActiveMQMessage) next(both), (ActiveMQMessage) next(both));
    assertThat(copies)
        .allSatisfy(copy -> assertThat((Object) copy.getOriginalDestination()).isEqualTo(topic))
        .extracting(copy -> copy.getDestination().getPhysicalName())
        .containsExactlyInAnyOrderElementsOf(queues);
  }

  @Test
  void theDeadLettersOfOneMessageAllArriveAndNameWhereTheyFailed() throws JMSException {
    start("");
    Session session =
        failoverSession("jms.redeliveryPolicy.maximumRedeliveries=0", Session.SESSION_TRANSACTED);
    Message sent = session.createTextMessage("bad");
    session.createProducer(session.createQueue("a,b")).send(sent);
    session.commit();
    for (String queue : List.of("a", "b")) {
      next(consumer(session, queue));
      session.rollback();
    }

    MessageConsumer letters = consumer(session, "DLQ");
    for (String queue : List.of("a", "b")) {
      var letter = (ActiveMQMessage) next(letters);
      assertThat(letter.getJMSMessageID()).isEqualTo(sent.getJMSMessageID());
      assertThat(letter.getJMSDestination()).isEqualTo(new ActiveMQQueue("DLQ"));
      assertThat(letter.getOriginalDestination().getPhysicalName()).isEqualTo(queue);
    }
    session.commit();
    assertThat(admin().queue(QueueRef.named("DLQ")).depth()).isZero();
  }

  @Test
  void aRepeatThatASubscriberDropsIsNoDeadLetter() throws JMSException {
    start("");
    Session session = failoverSession("", Session.AUTO_ACKNOWLEDGE);
    MessageConsumer subscriber = session.createConsumer(session.createTopic("t.>"));
    session.createProducer(session.createTopic("t.a,t.b")).send(session.createTextMessage("two"));
    session.createProducer(session.createTopic("t.a")).send(session.createTextMessage("one"));

    assertThat(texts(subscriber, 2)).containsExactly("two", "one");
    roundTrip(session);
    assertThat(drain("DLQ")).isEmpty();
  }

  @Test
  void aPullGoesOnAfterItsClientHasDroppedARepeat() throws Exception {
    start("");
    Session session = failoverSession("jms.prefetchPolicy.all=0", Session.AUTO_ACKNOWLEDGE);
    MessageConsumer subscriber = session.createConsumer(session.createTopic("t.>"));
    session.createProducer(session.createTopic("t.a,t.b")).send(session.createTextMessage("two"));
    next(subscriber);

    Future<Message> second = inAnotherThread(() -> subscriber.receive(50));
    assertThat(second.get(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)).isNull();
  }

  @Test
  void aRetroactiveFactoryAlsoReadsTopicsThatRetainNothing() throws JMSException {
    start("destination.kept.retainMessages=1");
    Session session = classicSession("jms.useRetroactiveConsumer=true", Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createTopic("kept,live"));
    producer.send(session.createTextMessage("old"));
    MessageConsumer kept = session.createConsumer(session.createTopic("kept"));
    MessageConsumer live = session.createConsumer(session.createTopic("live"));
    producer.send(session.createTextMessage("new"));

    assertThat(texts(kept, 2)).containsExactly("old", "new");
    assertThat(texts(live, 1)).containsExactly("new");
  }

  @Test
  void theConsumerOfHighestPriorityGetsAllThatItsPrefetchHolds() throws JMSException {
    start("");
    var first =
        (ActiveMQMessageConsumer)
            consumer(
                classicSession(Session.AUTO_ACKNOWLEDGE),
                "q?consumer.priority=1&consumer.prefetchSize=100");
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer second = consumer(session, "q");
    roundTrip(session);
    fill("q", 110);

    assertThat(texts(second, 10)).isEqualTo(numbers(100, 110));
    assertThat(texts(first, 100)).isEqualTo(numbers(0, 100));
  }

  @Test
  void aConsumerIsToldOfItsFirstMessageOfEachGroup() throws JMSException {
    start("");
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(session.createQueue("q"));
    for (String group : List.of("a", "a", "b", "a", "a")) {
      Message message = session.createTextMessage(group);
      message.setStringProperty("JMSXGroupID", group);
      producer.send(message);
    }

    List<Boolean> flags = new ArrayList<>();
    for (int count : List.of(3, 2)) {
      try (MessageConsumer consumer = consumer(session, "q")) {
        for (int i = 0; i < count; i++) {
          flags.add(next(consumer).getBooleanProperty("JMSXGroupFirstForConsumer"));
        }
      }
    }
    assertThat(flags).containsExactly(true, false, true, true, false);
  }

  @Test
  void prefetchedMessagesDoNotTimeOutWhileTheirConsumerIsAtWork() throws Exception {
    start("destination.q.ackTimeout=3s");
    fill("q", 40);
    Session session = classicSession(Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer = consumer(session, "q");
    for (String number : numbers(0, 40)) {
      assertThat(next(consumer).getText()).isEqualTo(number);
      Thread.sleep(100); // The work, which in all takes longer than the timeout.
    }
    roundTrip(session);

    assertThat(admin().queue(QueueRef.named("q")).depth()).isZero();
    assertThat(failures).isEmpty();
  }

  @Test
  void aMessageThatHasTimedOutComesAgainOnTheSameConnection() throws JMSException {
    start("destination.q.ackTimeout=200ms");
    fill("q", 1);
    MessageConsumer consumer =
        consumer(failoverSession("jms.prefetchPolicy.all=0", Session.CLIENT_ACKNOWLEDGE), "q");
    String id = next(consumer).getJMSMessageID();

    Message again = next(consumer);
    assertThat(again.getJMSMessageID()).isEqualTo(id);
    assertThat(again.getJMSRedelivered()).isTrue();
  }

  @Test
  void aFullProducerWindowDoesNotHoldUpItsConnectionsAcknowledgements() throws Exception {
    start("destination.q.maxMessages=5&sendTimeout=1m&networkMemory=256MB");
    Connection connection = classic("jms.useAsyncSend=true&jms.producerWindowSize=1024000");
    Session sending = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    MessageConsumer consumer =
        consumer(connection.createSession(false, Session.AUTO_ACKNOWLEDGE), "q");
    MessageProducer producer = sending.createProducer(sending.createQueue("q"));
    for (int i = 0; i < 90; i++) {
      producer.send(sending.createTextMessage("x".repeat(10_000)));
    }

    assertThat(texts(consumer, 90)).hasSize(90);
    assertThat(failures).isEmpty();
  }

  @Test
  void connectionsThatAreNotYetUsedMayTakeHalfOfMaxConnections() throws JMSException {
    start("loginTimeout=3s&maxConnections=3");
    var factory = new ActiveMQConnectionFactory(listener.url());
    var one = (ActiveMQConnection) factory.createConnection();
    var other = (ActiveMQConnection) factory.createConnection();
    eventually().until(() -> one.isTransportFailed() || other.isTransportFailed());

    try (Connection kept = one.isTransportFailed() ? other : one) {
      send(kept.createSession(false, Session.AUTO_ACKNOWLEDGE), "q", "late");
    }
    assertThat(drain("q")).containsExactly("late");
    assertThat(log()).contains("only half of maxConnections");
  }
}
