package io.spillway.ra;

import static io.spillway.ra.Container.WAIT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The adapter has a {@code JMSProducer} of its own, which must behave as the provider's does. */
class ContextProducerTest {
  @AutoClose private final Container container = new Container();
  @AutoClose private final Pool pool = container.pool();

  ContextProducerTest() throws Exception {}

  @Test
  void itSendsWhatTheProvidersSends() throws Exception {
    assertThat(sentThrough(pool.factory)).hasSize(5).isEqualTo(sentThrough(container.outside));
  }

  @Test
  void itRefusesWhatTheProvidersRefuses() {
    assertThat(refusalsOf(pool.factory)).isEqualTo(refusalsOf(container.outside));
  }

  private static List<List<Object>> sentThrough(ConnectionFactory factory) throws JMSException {
    try (JMSContext jms = factory.createContext()) {
      Queue queue = jms.createQueue("q");
      JMSProducer plain = jms.createProducer();
      jms.createProducer()
          .setPriority(8)
          .setDeliveryMode(DeliveryMode.NON_PERSISTENT)
          .setTimeToLive(600_000)
          .setJMSType("type")
          .setJMSCorrelationID("id")
          .setJMSReplyTo(queue)
          .setProperty("flag", true)
          .setProperty("byte", (byte) 1)
          .setProperty("short", (short) 2)
          .setProperty("int", 3)
          .setProperty("long", 4L)
          .setProperty("float", 5f)
          .setProperty("double", 6d)
          .setProperty("text", "7")
          .setProperty("object", (Object) 8)
          .send(queue, "text")
          .send(queue, Map.<String, Object>of("key", 1));
      plain.send(queue, new byte[] {1, 2}).send(queue, (Serializable) 9L);
      jms.createProducer()
          .setDisableMessageID(true)
          .setDisableMessageTimestamp(true)
          .setDeliveryDelay(1)
          .send(queue, "last");

      JMSConsumer consumer = jms.createConsumer(queue);
      List<List<Object>> seen = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        seen.add(describe(consumer.receive(WAIT_MILLIS)));
      }
      return seen;
    }
  }

  private static List<Object> describe(Message message) throws JMSException {
    Map<Object, Object> properties = new HashMap<>();
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      properties.put(name, message.getObjectProperty(name));
    }
    return Arrays.asList(
        Arrays.deepToString(new Object[] {message.getBody(Object.class)}),
        properties,
        message.getJMSPriority(),
        message.getJMSDeliveryMode(),
        message.getJMSExpiration() > 0,
        message.getJMSTimestamp() > 0,
        message.getJMSMessageID() == null,
        message.getJMSType(),
        message.getJMSCorrelationID(),
        message.getJMSReplyTo());
  }

  private static List<Class<?>> refusalsOf(ConnectionFactory factory) {
    try (JMSContext jms = factory.createContext()) {
      JMSProducer producer = jms.createProducer().setProperty("flag", true);
      return Stream.<Runnable>of(
              () -> producer.setPriority(10),
              () -> producer.setDeliveryMode(7),
              () -> producer.setProperty("", 1),
              () -> producer.setProperty("list", List.of()),
              () -> producer.getIntProperty("flag"),
              () -> producer.getPropertyNames().clear(),
              () -> producer.send(null, "text"),
              () -> producer.send(jms.createQueue("q"), (Message) null),
              () -> jms.createConsumer(jms.createQueue("q"), "("))
          .<Class<?>>map(call -> catchThrowableOfType(RuntimeException.class, call::run).getClass())
          .toList();
    }
  }
}
