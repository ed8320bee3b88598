package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.IllegalStateException;
import jakarta.jms.JMSRuntimeException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AcknowledgementTest extends Conformance {
  @Test
  void clientAcknowledgeCoversAllOfTheSessionsConsumers() throws Exception {
    Queue other = session.createQueue("other");
    send(queue, "a", "b");
    send(other, "c");
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    Message first = take(client.createConsumer(queue));
    try (MessageConsumer closedEarly = client.createConsumer(other)) {
      take(closedEarly);
    }
    first.acknowledge();
    client.close();

    assertThat(drain(queue)).containsExactly("b");
    assertThat(drain(other)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 101})
  void individualAcknowledgeCoversOneMessage(int mode) throws Exception {
    send(queue, "a", "b", "c");
    Session individual = connection.createSession(mode);
    MessageConsumer consumer = individual.createConsumer(queue);
    take(consumer);
    Message second = take(consumer);
    take(consumer);
    second.acknowledge();
    second.acknowledge();
    assertThat(individual.getAcknowledgeMode()).isEqualTo(mode);
    individual.close();

    assertThat(drain(queue)).containsExactly("a#2", "c#2");
  }

  @Test
  void eachRecoverRaisesTheCountOfWhatWasSeenAndNothingElse() throws Exception {
    send(queue, "a", "b", "c");
    Session client = connection.createSession(Session.CLIENT_ACKNOWLEDGE);
    MessageConsumer consumer = client.createConsumer(queue);
    take(consumer);
    take(consumer);
    client.recover();
    take(consumer);
    client.recover();

    assertThat(drain(consumer)).containsExactly("a#3", "b#2", "c");
  }

  @Test
  void rollbackReturnsWhatWasReceivedAndDropsWhatWasSent() throws Exception {
    Queue out = session.createQueue("out");
    send(queue, "a", "b");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = transacted.createConsumer(queue);
    MessageProducer producer = transacted.createProducer(out);
    producer.send(take(consumer));
    transacted.rollback();
    assertThat(drain(out)).isEmpty();

    Message again = take(consumer);
    assertThat(describe(again)).isEqualTo("a#2");
    producer.send(again);
    assertThat(drain(out)).isEmpty();
    transacted.commit();
    transacted.close();

    assertThat(drain(out)).containsExactly("a");
    assertThat(drain(queue)).containsExactly("b");
  }

  @Test
  void closingAConsumerLeavesItsMessagesInTheTransaction() throws Exception {
    send(queue, "a");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    try (MessageConsumer consumer = transacted.createConsumer(queue)) {
      take(consumer);
    }
    assertThat(drain(queue)).isEmpty();
    transacted.rollback();

    assertThat(drain(queue)).containsExactly("a#2");
  }

  @Test
  void acknowledgeDoesNothingInATransaction() throws Exception {
    send(queue, "a");
    Session transacted = connection.createSession(Session.SESSION_TRANSACTED);
    take(transacted.createConsumer(queue)).acknowledge();
    connection.close();

    assertThat(drain(queue)).containsExactly("a#2");
  }

  @ParameterizedTest
  @ValueSource(ints = {Session.AUTO_ACKNOWLEDGE, Session.CLIENT_ACKNOWLEDGE, 4})
  void acknowledgeFailsOnceTheSessionIsClosed(int mode) throws Exception {
    send(queue, "a");
    Message message = take(connection.createSession(mode).createConsumer(queue));
    connection.close();

    assertThatThrownBy(message::acknowledge).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void anUnknownSessionModeIsRefused() {
    assertThatThrownBy(() -> connection.createSession(7)).hasMessageContaining("mode 7");
    assertThatThrownBy(() -> factory.createContext(7)).isInstanceOf(JMSRuntimeException.class);
  }
}
