package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeaderSelectorTest extends Conformance {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "JMSPriority < 3",
        "JMSDeliveryMode = 'NON_PERSISTENT'",
        "JMSType = 'wanted'",
        "JMSCorrelationID = 'c2' OR JMSCorrelationID = 'c3'",
        "JMSCorrelationID IS NOT NULL AND JMSCorrelationID <> 'c1'",
        "JMSTimestamp > 0",
        "JMSXGroupID = 'g'"
      })
  void aHeaderSelectsOnQueuesAndTopics(String selector) throws Exception {
    MessageConsumer subscriber = session.createConsumer(topic, selector);
    for (Destination to : List.of(queue, topic)) {
      JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
      context
          .createProducer()
          .setDisableMessageTimestamp(true)
          .setJMSCorrelationID("c1")
          .send(to, "unwanted");
      context
          .createProducer()
          .setPriority(2)
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .setJMSType("wanted")
          .setJMSCorrelationID("c2")
          .setProperty("JMSXGroupID", "g")
          .send(to, "wanted");
    }

    assertThat(drain(subscriber)).containsExactly("wanted");
    assertThat(drain(session.createConsumer(queue, selector))).containsExactly("wanted");
    assertThat(drain(queue)).containsExactly("unwanted");
  }

  @Test
  void aMessageIsFoundByItsId() throws Exception {
    Message wanted = session.createTextMessage("wanted");
    send(queue, "before");
    session.createProducer(queue).send(wanted);
    send(queue, "after");
    String selector = "JMSMessageID = '" + wanted.getJMSMessageID() + "'";

    assertThat(drain(session.createConsumer(queue, selector))).containsExactly("wanted");
  }

  @Test
  void theDeliveryCountSelects() throws Exception {
    send(queue, "a", "b");
    MessageConsumer retries = session.createConsumer(queue, "JMSXDeliveryCount > 1");
    assertThat(retries.receiveNoWait()).isNull();
    try (Session transacted = connection.createSession(Session.SESSION_TRANSACTED)) {
      take(transacted.createConsumer(queue));
    }

    assertThat(drain(retries)).containsExactly("a#2");
  }
}
