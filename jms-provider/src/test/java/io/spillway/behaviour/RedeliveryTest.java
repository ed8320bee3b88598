package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of messages that were received and not acknowledged. */
class RedeliveryTest extends BrokerFixture {
  @Test
  void messagesThatTheApplicationNeverSawUseUpNoAttempts() throws JMSException {
    start("maxDeliveries=1");
    fill("q", 100);
    for (int number = 0; number < 100; number++) {
      try (Connection connection = broker.connection()) {
        connection.start();
        Message message =
            consumer(connection.createSession(Session.CLIENT_ACKNOWLEDGE), "q").receiveNoWait();
        assertThat(numberOf(message)).isEqualTo(number);
        assertThat(message.getJMSRedelivered()).isFalse();
        message.acknowledge();
      }
    }
    assertThat(depth("DLQ")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "rollback, 10000",
    "recover, 10000",
    "close, 10000",
    "rollback, 7",
    "recover, 7",
    "close, 7"
  })
  void theSameMessagesReturnFirstInOrderAndFlagged(String how, int threshold) throws JMSException {
    start("highWatermark=150&largeTransactionMessages=" + threshold);
    fill("q", 5000);
    Session session =
        how.equals("rollback") ? transacted() : broker.session(Session.CLIENT_ACKNOWLEDGE);
    assertThat(take(consumer(session, "q"), 200)).isEqualTo(range(0, 200));
    switch (how) {
      case "rollback" -> session.rollback();
      case "recover" -> session.recover();
      default -> session.close();
    }

    MessageConsumer consumer = consumer(session(), "q");
    for (int number = 0; number < 400; number++) {
      Message message = consumer.receiveNoWait();
      assertThat(numberOf(message)).isEqualTo(number);
      assertThat(message.getJMSRedelivered()).isEqualTo(number < 200);
    }
    assertThat(depth("q")).isEqualTo(4600);
  }

  @Test
  void theLastRollbackItselfMovesAMessageToTheDeadLetterQueue() throws JMSException {
    start("maxDeliveries=3&destination.orders.deadLetterQueue=orders.dead");
    Session session = transacted();
    producer(session, "orders").send(numbered(session, 7), DeliveryMode.PERSISTENT, 4, 60_000);
    session.commit();
    MessageConsumer consumer = consumer(session, "orders");
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertThat(depth("orders.dead")).isZero();
      assertThat(consumer.receiveNoWait().getIntProperty("JMSXDeliveryCount")).isEqualTo(attempt);
      session.rollback();
    }
    assertThat(depth("orders.dead")).isOne();
    assertThat(depth("orders")).isZero();

    pass(120_000);
    broker.restart();
    MessageConsumer dead = consumer(session(), "orders.dead");
    Message letter = dead.receiveNoWait();
    assertThat(numberOf(letter)).isEqualTo(7);
    assertThat(letter.getStringProperty("JMS_Spillway_OriginalDestination")).isEqualTo("orders");
    assertThat(letter.getStringProperty("JMS_Spillway_DeadLetterReason"))
        .contains("maxDeliveries=3");
    assertThat(dead.receiveNoWait()).isNull();
    assertThat(drain("orders")).isEmpty();
  }

  @Test
  void aDeadLetterThatFailsAgainStaysWhereItIs() throws JMSException {
    start("maxDeliveries=1");
    fill("DLQ", 1);
    Session session = transacted();
    MessageConsumer consumer = consumer(session, "DLQ");
    for (int attempt = 0; attempt < 3; attempt++) {
      assertThat(drain(consumer)).containsExactly(0);
      session.rollback();
    }
    assertThat(depth("DLQ")).isOne();
  }

  @Test
  void thePauseGrowsToItsLimitSurvivesARestartAndHoldsUpNoOtherMessage() throws JMSException {
    start("redeliveryDelay=1s&redeliveryMultiplier=3&maxRedeliveryDelay=5s");
    fill("q", 1);
    for (long pause : new long[] {1000, 3000, 5000, 5000}) {
      Session session = transacted();
      assertThat(drain(consumer(session, "q"))).containsExactly(0);
      session.rollback();
      send(session(), "q", 1, 2);
      broker.restart();
      pass(pause - 1);
      assertThat(drain("q")).containsExactly(1);
      pass(1);
    }
    assertThat(drain("q")).containsExactly(0);
  }

  @ParameterizedTest
  @CsvSource({"4, 10000", "101, 10000", "4, 3", "101, 3"})
  void anIndividualAcknowledgementRemovesOnlyItsOwnMessage(int mode, int threshold)
      throws JMSException {
    start("highWatermark=10&largeTransactionMessages=" + threshold);
    Session session = broker.session(mode);
    MessageProducer producer = producer(session, "q");
    for (int number = 0; number < 30; number++) {
      int deliveryMode = number % 4 < 2 ? DeliveryMode.PERSISTENT : DeliveryMode.NON_PERSISTENT;
      producer.send(numbered(session, number), deliveryMode, 4, 0);
    }
    MessageConsumer consumer = consumer(session, "q");
    List<Message> messages = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      messages.add(consumer.receiveNoWait());
    }
    for (int number = 28; number >= 0; number -= 2) {
      messages.get(number).acknowledge();
      messages.get(number).acknowledge();
    }
    assertThat(depth("q")).isEqualTo(15);

    List<Integer> odd = range(0, 30).stream().filter(number -> number % 2 == 1).toList();
    session.recover();
    assertThat(drain(consumer)).isEqualTo(odd);
    broker.restart();
    assertThat(drain("q")).isEqualTo(odd);
    assertThat(broker.broker().memoryUsed()).isZero();
  }
}
