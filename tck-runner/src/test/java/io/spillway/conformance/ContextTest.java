package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.InvalidClientIDRuntimeException;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatRuntimeException;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ContextTest extends Conformance {
  @ParameterizedTest
  @ValueSource(ints = {JMSContext.AUTO_ACKNOWLEDGE, JMSContext.DUPS_OK_ACKNOWLEDGE})
  void aFailedReceiveBodyIsAsIfNeverCalled(int mode) throws Exception {
    send(queue, "a", "b");
    JMSConsumer consumer = context(mode).createConsumer(queue);
    for (int moreThanMaxDeliveries = 0; moreThanMaxDeliveries < 12; moreThanMaxDeliveries++) {
      assertThatThrownBy(() -> consumer.receiveBody(byte[].class))
          .isInstanceOf(MessageFormatRuntimeException.class);
    }

    assertThat(describe(consumer.receiveNoWait())).isEqualTo("a");
    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("b");
  }

  @ParameterizedTest
  @ValueSource(ints = {JMSContext.CLIENT_ACKNOWLEDGE, JMSContext.SESSION_TRANSACTED})
  void inOtherModesAFailedReceiveBodyIsADelivery(int mode) throws Exception {
    send(queue, "a", "b");
    JMSContext context = context(mode);
    JMSConsumer consumer = context.createConsumer(queue);
    assertThatThrownBy(() -> consumer.receiveBody(Map.class, PATIENCE_MILLIS))
        .isInstanceOf(MessageFormatRuntimeException.class);
    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("b");
    context.close();

    assertThat(drain(queue)).containsExactly("a#2", "b#2");
  }

  @Test
  void receiveBodyRefusesMessagesWithoutOne() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    JMSConsumer consumer = context.createConsumer(queue);
    StreamMessage stream = context.createStreamMessage();
    stream.writeInt(1);
    for (Message message : List.of(context.createMessage(), context.createTextMessage(), stream)) {
      context.createProducer().send(queue, message);

      assertThatThrownBy(() -> consumer.receiveBody(Object.class))
          .isInstanceOf(MessageFormatRuntimeException.class);
      assertThat(consumer.receiveNoWait().getJMSMessageID()).isEqualTo(message.getJMSMessageID());
    }
  }

  @Test
  void aConnectionClosesWithItsLastContext() {
    JMSContext first = context(JMSContext.AUTO_ACKNOWLEDGE);
    first.setClientID("shared");
    JMSContext second = closeLater(first.createContext(JMSContext.CLIENT_ACKNOWLEDGE));
    TemporaryQueue temporary = first.createTemporaryQueue();
    first.close();
    first.close();

    second.createProducer().send(temporary, "a");
    assertThat(second.createConsumer(temporary).receiveBodyNoWait(String.class)).isEqualTo("a");
    assertThatThrownBy(first::start).isInstanceOf(IllegalStateRuntimeException.class);
    JMSContext rival = context(JMSContext.AUTO_ACKNOWLEDGE);
    assertThatThrownBy(() -> rival.setClientID("shared"))
        .isInstanceOf(InvalidClientIDRuntimeException.class);

    second.close();
    rival.setClientID("shared");
    assertThat(rival.getClientID()).isEqualTo("shared");
  }

  @Test
  void withoutAutoStartNothingComesUntilStart() throws Exception {
    send(queue, "a");
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    context.setAutoStart(false);
    JMSConsumer consumer = context.createConsumer(queue);
    assertThat(consumer.receiveNoWait()).isNull();
    context.start();

    assertThat(consumer.receiveBodyNoWait(String.class)).isEqualTo("a");
  }

  @Test
  void aProducersHeadersAndPropertiesOverrideOnlyTheirOwn() throws Exception {
    JMSContext context = context(JMSContext.AUTO_ACKNOWLEDGE);
    Message message = context.createMessage();
    message.setJMSType("kept");
    message.setJMSCorrelationID("replaced");
    message.setIntProperty("kept", 1);
    message.setIntProperty("replaced", 1);
    context
        .createProducer()
        .setJMSCorrelationID("new")
        .setProperty("replaced", 2L)
        .send(queue, message);

    Message received = take(session.createConsumer(queue));
    assertThat(received.getJMSType()).isEqualTo("kept");
    assertThat(received.getJMSCorrelationID()).isEqualTo("new");
    assertThat(received.getObjectProperty("kept")).isEqualTo(1);
    assertThat(received.getObjectProperty("replaced")).isEqualTo(2L);
  }
}
