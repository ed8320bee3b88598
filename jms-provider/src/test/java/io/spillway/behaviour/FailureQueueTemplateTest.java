package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueInfo;
import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import org.junit.jupiter.api.Test;

/** A dead-letter queue and an expiry queue for each destination. */
class FailureQueueTemplateTest extends AdminFixture {
  private static final String TEMPLATES =
      "maxDeliveries=1&deadLetterQueue=DLQ.{queue}&expiryQueue={queue}.expired";

  @Test
  void aDeadLetterGoesToItsQueuesOwnStaysThereAndCanBeRetried() throws JMSException {
    start(TEMPLATES);
    send(session(), "q,other", 0, 2);
    failAll("q");
    failAll("DLQ.q");
    restart();

    QueueRef letters = QueueRef.named("DLQ.q");
    assertThat(browseAll(letters, "", 10)).containsExactly(0, 1);
    assertThat(drain("DLQ.DLQ.q")).isEmpty();
    assertThat(admin().queue(letters).diagnosis().get(0).text()).contains("dead-letter queue");
    admin().retry(letters, Selection.matching(""));
    assertThat(drain("q")).containsExactly(0, 1);
  }

  @Test
  void aSubscriptionUsesTheTopicThatTheMessageWasSentTo() throws JMSException {
    start(TEMPLATES);
    Session failing = transacted();
    MessageConsumer exact = failing.createSharedDurableConsumer(failing.createTopic("t.eu"), "s");
    MessageConsumer wildcard = failing.createConsumer(failing.createTopic("t.>"));
    send(session(), "topic://t.eu", 0, 1);
    send(session(), "topic://t.us", 1, 2);
    drain(exact);
    drain(wildcard);
    failing.rollback();

    assertThat(drain("DLQ.t.eu")).containsExactly(0, 0);
    assertThat(drain("DLQ.t.us")).containsExactly(1);
  }

  @Test
  void optionsInTheTopicsNameAreNoPartOfItsQueuesName() throws JMSException {
    start(TEMPLATES + "&destination.t.>.lastValueKey=k");
    Session failing = transacted();
    MessageConsumer wildcard = failing.createConsumer(failing.createTopic("t.>"));
    Session session = session();
    MessageProducer producer = session.createProducer(session.createTopic("t.eu?last-value-key=k"));
    send(session, producer, 0, 1, (message, number) -> {});
    drain(wildcard);
    failing.rollback();

    assertThat(drain("DLQ.t.eu")).containsExactly(0);
  }

  @Test
  void destinationsThatCannotHaveTheirOwnShareOne() throws JMSException {
    start(TEMPLATES + "&maxDestinations=4");
    Session failing = transacted();
    TemporaryQueue temporary = failing.createTemporaryQueue();
    String longest = "n".repeat(4096);
    send(session(), temporary.getQueueName(), 0, 1);
    send(session(), longest, 1, 2);
    drain(failing.createConsumer(temporary));
    failing.rollback();
    send(session(), "q", 2, 3);
    failAll(longest);
    failAll("q");
    failAll("DLQ.$other");

    assertThat(drain("DLQ.$temp")).containsExactly(0);
    assertThat(drain("DLQ.$other")).containsExactly(1, 2);
  }

  @Test
  void eachExpiryQueueIsCappedAndHasNoExpiryQueueOfItsOwn() throws JMSException {
    start(TEMPLATES + "&destination.b.expired.maxMessages=2");
    Session session = session();
    MessageProducer producer = producer(session, "q,b,c.expired");
    producer.setTimeToLive(1000);
    send(session, producer, 0, 3);
    idle();

    QueueInfo expired = admin().queue(QueueRef.named("q.expired"));
    assertThat(expired.limits().maxBytes()).isEqualTo(256 << 20);
    assertThat(expired.hasProblem()).isFalse();
    assertThat(drain("q.expired")).containsExactly(0, 1, 2);
    assertThat(drain("b.expired")).containsExactly(1, 2);
    assertThat(depth("c.expired")).isZero();
    assertThat(drain("c.expired.expired")).isEmpty();
  }

  private void failAll(String queue) throws JMSException {
    try (Session session = transacted()) {
      assertThat(drain(consumer(session, queue))).isNotEmpty();
      session.rollback();
    }
  }
}
