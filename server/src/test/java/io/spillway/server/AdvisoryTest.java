package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.BrokerAdmin;
import io.spillway.admin.QueueRef;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdvisoryTest extends AdvisoryFixture {
  private static final String DESTINATION = "orignalDestination";

  private BrokerAdmin remoteAdmin() throws JMSException {
    return closeLater(closeLater(new SpillwayConnectionFactory(listener.url())).createAdmin());
  }

  private String urlFor(String scheme) {
    return switch (scheme) {
      case "vm" -> "vm://" + brokerName;
      case "failover" -> "failover:(" + listener.url() + ")";
      default -> listener.url();
    };
  }

  @Test
  void connectionsAreReplayedAndThenReported() throws JMSException {
    start("");
    MessageConsumer advisories = watch(session(), "Connection");
    Message own = next(advisories);
    assertThat(own.getJMSType()).isEqualTo("Advisory");
    assertThat(own.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
    assertThat(own.getStringProperty("originBrokerName")).isEqualTo(brokerName);
    assertThat(own.getStringProperty("originBrokerURL")).isEqualTo(listener.url());
    assertThat(own.getStringProperty("protocol")).isEqualTo("spillway");

    connect("vm://" + brokerName + "?clientId=till").close();
    assertThat(next(2, advisories, "clientId", "protocol"))
        .containsExactly("added till embedded", "removed till embedded");
  }

  @Test
  void consumersAreCountedWithWildcardsAndListsThatCoverTheDestination() throws JMSException {
    start("");
    Session session = session();
    MessageConsumer first = session.createConsumer(session.createQueue("a.b"), "x = 1");
    MessageConsumer advisories = watch(session(), "Consumer.Queue.a.b");
    consumer(session, "other");
    consumer(session, "a.>").close();
    consumer(session, "c,a.b?consumer.priority=1");
    first.close();
    session.close();
    assertThat(next(6, advisories, "consumerCount", DESTINATION, "selector"))
        .containsExactly(
            "added 1 queue://a.b x = 1",
            "added 2 queue://a.b null",
            "removed 1 queue://a.b null",
            "added 2 queue://a.b null",
            "removed 1 queue://a.b x = 1",
            "removed 0 queue://a.b null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"vm", "tcp", "failover"})
  void producersThatNameADestinationAreReported(String scheme) throws JMSException {
    start("");
    MessageConsumer advisories = watch(session(), "Producer.>");
    Session session = connect(urlFor(scheme)).createSession();
    session.createProducer(null);
    MessageProducer first = session.createProducer(session.createQueue("q"));
    session.createProducer(session.createQueue("q"));
    first.close();
    first.close();
    session.close();
    assertThat(next(4, advisories, "producerCount", DESTINATION))
        .containsExactly(
            "added 1 queue://q", "added 2 queue://q", "removed 1 queue://q", "removed 0 queue://q");
  }

  @Test
  void aFailoverClientsProducersComeBackWithIt() throws JMSException {
    start("");
    Connection connection = connect(urlFor("failover"));
    Session session = connection.createSession();
    session.createProducer(session.createQueue("gone")).close();
    session.createProducer(session.createQueue("q"));
    BrokerAdmin admin = remoteAdmin();
    long id = admin.connections().stream().filter(it -> it.sessions() > 0).findAny().get().id();
    MessageConsumer advisories = watch(session(), "Producer.Queue.q");
    assertThat(next(advisories, "producerCount")).isEqualTo("added 1");
    admin.closeConnection(id);
    assertThat(next(2, advisories, "producerCount")).containsExactly("removed 0", "added 1");
  }

  @Test
  void producersThatAreNeverClosedAreReportedOnlyUpToALimit() throws JMSException {
    start("");
    Session session = session();
    for (int i = 0; i < 300; i++) {
      session.createProducer(session.createQueue("q"));
    }
    send(session, "q", "all have arrived");
    assertThat(next(watch(session(), "Producer.Queue.q"), "producerCount")).isEqualTo("added 256");
  }

  @Test
  void destinationsOfEachKindAreReplayedAndThenReported() throws JMSException {
    start("queues=declared&topics=news");
    Session session = session();
    MessageConsumer advisories =
        watch(
            session(),
            "Queue,ActiveMQ.Advisory.Topic,ActiveMQ.Advisory.TempQueue,ActiveMQ.Advisory.Queue");
    assertThat(next(2, advisories, DESTINATION))
        .containsExactlyInAnyOrder("added queue://declared", "added topic://news");

    send(session, "made", "x");
    assertThat(next(advisories, DESTINATION)).isEqualTo("added queue://made");
    remoteAdmin().delete(QueueRef.named("made"));
    assertThat(next(advisories, DESTINATION)).isEqualTo("removed queue://made");
    session.createConsumer(session.createTopic("prices")).close();
    session.createConsumer(session.createTopic("prices"));
    assertThat(next(advisories, DESTINATION)).isEqualTo("added topic://prices");
    TemporaryQueue temporary = session.createTemporaryQueue();
    temporary.delete();
    assertThat(next(2, advisories, DESTINATION))
        .containsExactly("added " + temporary, "removed " + temporary);
  }

  @Test
  void aDeadLetterIsReportedWithItsPropertiesAndWithoutItsBody() throws JMSException {
    start("maxDeliveries=1");
    MessageConsumer advisories = watch(session(), "MessageDLQd.Queue.q");
    Session session = session(Session.SESSION_TRANSACTED);
    Message message = session.createTextMessage("the body");
    message.setIntProperty("order", 7);
    session.createProducer(session.createQueue("q")).send(message);
    session.commit();
    take(consumer(session, "q"));
    session.rollback();

    Message advisory = next(advisories);
    assertThat(advisory.getStringProperty("orignalMessageId")).isEqualTo(message.getJMSMessageID());
    assertThat(advisory.getObjectProperty("originalProperties")).isEqualTo(Map.of("order", 7));
    assertThat(advisory.getBody(Object.class)).isNull();
  }

  @Test
  void expiryIsReportedWhetherAMessageIsMovedOrDiscardedFromMemoryOrDisk() throws JMSException {
    start("destination.spilled.highWatermark=1");
    MessageConsumer advisories = watch(session(), "Expired.>");
    Session session = session();
    MessageProducer producer = session.createProducer(null);
    producer.setTimeToLive(1);
    producer.send(session.createQueue("moved"), session.createMessage());
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    producer.send(session.createQueue("spilled"), session.createMessage(), 1, 4, 0);
    producer.send(session.createQueue("spilled"), session.createMessage());
    session.createConsumer(session.createTopic("t.*"));
    producer.send(session.createTopic("t.one"), session.createMessage());
    assertThat(next(3, advisories, DESTINATION))
        .containsExactlyInAnyOrder(
            "expired queue://moved", "expired queue://spilled", "expired topic://t.one");
  }

  @Test
  void aSlowSubscriberLosesItsOldestAndHoldsNobodyUp() throws JMSException {
    start("maxMessages=5&whenFull=fail");
    MessageConsumer advisories = watch(connect("vm://" + brokerName).createSession(), "Queue");
    Session session = session();
    for (String name : numbers(0, 20)) {
      consumer(session, name);
    }
    BrokerAdmin admin = remoteAdmin();
    eventually().until(() -> admin.overview().counters().dropped() == 15);
    assertThat(next(5, advisories, DESTINATION))
        .isEqualTo(numbers(15, 20).stream().map(name -> "added queue://" + name).toList());
  }

  @Test
  void anAdvisoryThatFailsIsNoDeadLetter() throws JMSException {
    start("maxDeliveries=1&queues=q");
    Session session = session(Session.SESSION_TRANSACTED);
    next(watch(session, "Queue"));
    session.rollback();
    assertThat(remoteAdmin().overview().depth()).isZero();
  }

  @Test
  void noClientCanSendAnAdvisory() throws JMSException {
    start("forward.f.from=topic://in&forward.f.to=topic://ActiveMQ.Advisory.Queue");
    Session session = session();
    MessageProducer producer = session.createProducer(null);
    for (String name : List.of("ActiveMQ.Advisory.Queue", "a,ActiveMQ.Advisory.Queue", "in")) {
      assertThatThrownBy(() -> producer.send(session.createTopic(name), session.createMessage()))
          .isInstanceOf(InvalidDestinationException.class)
          .hasMessageContaining("only the broker sends there");
    }
  }

  @Test
  void aWiderWildcardGetsNoAdvisoriesAndKeepsNoneFromAListsOtherMember() throws JMSException {
    start("queues=q&autoCreate=false&topics=t");
    Session session = session();
    MessageConsumer everything = session.createConsumer(session.createTopic(">"));
    MessageConsumer both =
        session.createConsumer(session.createTopic(">,ActiveMQ.Advisory.Queue.>"));
    assertThat(next(both, DESTINATION)).isEqualTo("added queue://q");
    session.createProducer(session.createTopic("t")).send(session.createTextMessage("first"));
    assertThat(take(everything)).isEqualTo("first");
  }

  @Test
  void aSubscriptionHasASelectorButCannotBeDurableOrShared() throws JMSException {
    start("queues=a,b");
    Session session = session();
    Topic topic = session.createTopic("ActiveMQ.Advisory.Queue");
    MessageConsumer selective = session.createConsumer(topic, DESTINATION + " = 'queue://b'");
    assertThat(next(selective, DESTINATION)).isEqualTo("added queue://b");
    assertThatThrownBy(() -> session.createSharedDurableConsumer(topic, "s"))
        .isInstanceOf(InvalidDestinationException.class);
    assertThatThrownBy(() -> watch(session, "Queue::s"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aSubscriberThatComesAfterTheLastHasLeftGetsAFreshReplay() throws JMSException {
    start("");
    Session session = session();
    MessageConsumer old = consumer(session, "old");
    try (MessageConsumer advisories = watch(session, "Consumer.>")) {
      assertThat(next(advisories, DESTINATION)).isEqualTo("added queue://old");
    }
    old.close();
    consumer(session, "new");
    assertThat(next(watch(session, "Consumer.>"), DESTINATION)).isEqualTo("added queue://new");
  }
}
