package io.spillway.client.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.InvalidDestinationRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DestinationNamesTest {
  @AutoClose
  private final SpillwayConnectionFactory factory =
      new SpillwayConnectionFactory("vm://destination-names?persistent=false");

  @Test
  void aTemporaryDestinationsNameLeadsToIt() throws JMSException {
    try (JMSContext asker = factory.createContext();
        JMSContext replier = factory.createContext()) {
      TemporaryQueue queue = asker.createTemporaryQueue();
      TemporaryTopic topic = asker.createTemporaryTopic();
      JMSConsumer subscriber = asker.createConsumer(topic);

      replier
          .createProducer()
          .send(replier.createQueue(queue.getQueueName()), "by createQueue")
          .send(new SpillwayQueue(queue.getQueueName()), "as JNDI makes it")
          .send(replier.createTopic(topic.getTopicName()), "by createTopic");

      JMSConsumer consumer = asker.createConsumer(queue);
      assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("by createQueue");
      assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("as JNDI makes it");
      assertThat(subscriber.receiveBodyNoWait(String.class)).isEqualTo("by createTopic");
    }
  }

  @Test
  void theNameOfADeletedTemporaryQueueMakesNoOrdinaryOne() throws JMSException {
    try (JMSContext jms = factory.createContext()) {
      TemporaryQueue queue = jms.createTemporaryQueue();
      queue.delete();
      Queue byName = jms.createQueue(queue.getQueueName());

      assertThatThrownBy(() -> jms.createProducer().send(byName, "late"))
          .isInstanceOf(InvalidDestinationRuntimeException.class);
    }
  }

  @Test
  void noLocalOnAQueueLeavesAConnectionsOwnMessagesToOthers() {
    try (JMSContext own = factory.createContext();
        JMSContext other = factory.createContext()) {
      Queue queue = own.createQueue("q");
      JMSConsumer consumer = own.createConsumer(queue, "n = 1 OR n = 2", true);
      own.createProducer().setDisableMessageID(true).setProperty("n", 1).send(queue, "own");
      other.createProducer().setDisableMessageID(true).setProperty("n", 2).send(queue, "other");

      assertThat(consumer.getMessageSelector()).isEqualTo("n = 1 OR n = 2");
      assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("other");
      assertThat(other.createConsumer(queue).receiveBodyNoWait(String.class)).isEqualTo("own");
    }
  }
}
