package io.spillway.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;

class DestinationBeansTest {
  private static SpillwayConnectionFactory factory() {
    return new SpillwayConnectionFactory("vm://beans?persistent=false");
  }

  @Test
  void theyEqualWhatASessionGives() throws JMSException {
    try (var factory = factory();
        JMSContext jms = factory.createContext()) {
      Queue temporary = jms.createTemporaryQueue();
      var topic = new SpillwayTopic();
      topic.setPhysicalName("a");
      Map.of(
              new SpillwayQueue("a"),
              jms.createQueue("a"),
              topic,
              jms.createTopic("a"),
              new SpillwayQueue(temporary.getQueueName()),
              temporary)
          .forEach(
              (bean, given) -> {
                assertThat(bean)
                    .isEqualTo(given)
                    .hasSameHashCodeAs(given)
                    .hasToString(given.toString());
                assertThat(given).isEqualTo(bean);
              });
      assertThat((Object) topic)
          .isEqualTo(new SpillwayTopic("a"))
          .isNotEqualTo(new SpillwayQueue("a"));
    }
  }

  @Test
  void theyTravelInAnObjectMessageAndAReference() throws Exception {
    try (var factory = factory();
        JMSContext jms = factory.createContext()) {
      var queue = new SpillwayQueue("orders");
      for (var bean : List.of(queue, new SpillwayTopic("prices"))) {
        jms.createProducer().send(queue, bean);

        assertThat(jms.createConsumer(jms.createQueue("orders")).receiveBodyNoWait(Object.class))
            .isEqualTo(bean)
            .hasSameClassAs(bean);
        assertThat(NamingManager.getObjectInstance(bean.getReference(), null, null, null))
            .isEqualTo(bean)
            .hasSameClassAs(bean);
      }
    }
  }

  @Test
  void whatASessionOrAMessageGivesCanBeCastAndNotRenamed() throws JMSException {
    try (var factory = factory();
        JMSContext jms = factory.createContext()) {
      var queue = (SpillwayQueue) jms.createQueue("orders");
      jms.createProducer().setJMSReplyTo(jms.createTopic("replies")).send(queue, queue);
      Message message = jms.createConsumer(queue).receiveNoWait();

      assertThat(((SpillwayQueue) message.getJMSDestination()).getPhysicalName())
          .isEqualTo("orders");
      assertThat(((SpillwayTopic) message.getJMSReplyTo()).getPhysicalName()).isEqualTo("replies");
      assertThat(message.getBody(SpillwayQueue.class)).isEqualTo(queue);
      assertThatThrownBy(() -> queue.setName("other")).isInstanceOf(IllegalStateException.class);
    }
  }

  @Test
  void aBadNameIsRefusedAtOnceAndAMissingOneAtItsUse() {
    for (String name : Arrays.asList(null, "", "x".repeat(5000), "q?consumer.exclusiv=true")) {
      assertThatThrownBy(() -> new SpillwayQueue(name))
          .isInstanceOf(IllegalArgumentException.class);
    }
    try (var factory = factory();
        JMSContext jms = factory.createContext()) {
      assertThatThrownBy(() -> jms.createConsumer(new SpillwayQueue()))
          .hasMessageContaining("neither a queue name");
    }
  }
}
