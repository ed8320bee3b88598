package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.NOW;
import static io.spillway.client.message.Loopback.QUEUE;
import static io.spillway.client.message.Loopback.passed;
import static io.spillway.client.message.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import jakarta.jms.BytesMessage;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ForeignMessagesTest {
  @Test
  void headersAndPropertiesAreReadAndTheSendHeadersAreSet() throws Exception {
    Message foreign = foreign(Message.class, MESSAGES.createMessage(), Map.of());
    foreign.setJMSReplyTo((Topic) () -> "replies");
    foreign.setJMSType("order");
    foreign.setJMSCorrelationID("c");
    foreign.setShortProperty("p", (short) 1);

    EncodedMessage sent = send(foreign, new SendOptions(1, 7, 500, 20, false, false));

    assertThat(sent.replyTo()).isEqualTo(Address.topic("replies"));
    assertThat(sent.type()).isEqualTo("order");
    assertThat(sent.correlationId()).isEqualTo("c");
    assertThat(sent.properties()).isEqualTo(Map.of("p", (short) 1));
    assertThat(foreign.getJMSMessageID()).startsWith("ID:").isEqualTo(sent.messageId());
    assertThat(foreign.getJMSDestination()).isEqualTo(QUEUE);
    assertThat(foreign.getJMSDeliveryMode()).isEqualTo(1);
    assertThat(foreign.getJMSPriority()).isEqualTo(7);
    assertThat(foreign.getJMSTimestamp()).isEqualTo(NOW);
    assertThat(foreign.getJMSExpiration()).isEqualTo(NOW + 500);
    assertThat(foreign.getJMSDeliveryTime()).isEqualTo(NOW + 20);
  }

  @Test
  void everyTypeOfBodyIsCopiedWhole() throws Exception {
    TextMessage text = foreign(TextMessage.class, MESSAGES.createTextMessage(), Map.of());
    MapMessage map = foreign(MapMessage.class, MESSAGES.createMapMessage(), Map.of());
    ObjectMessage object = foreign(ObjectMessage.class, MESSAGES.createObjectMessage(), Map.of());
    BytesMessage bytes = foreign(BytesMessage.class, MESSAGES.createBytesMessage(), Map.of());
    StreamMessage stream = foreign(StreamMessage.class, MESSAGES.createStreamMessage(), Map.of());
    text.setText("t");
    map.setChar("c", 'c');
    object.setObject(BigDecimal.TEN);
    bytes.writeBytes(new byte[20_000]);
    stream.writeString(null);
    stream.writeInt(2);
    stream.reset();
    stream.readString();

    assertThat(passed(text).getText()).isEqualTo("t");
    assertThat(passed(map).getChar("c")).isEqualTo('c');
    assertThat(passed(object).getObject()).isEqualTo(BigDecimal.TEN);
    assertThat(passed(bytes).getBodyLength()).isEqualTo(20_000);
    assertThat(send(stream).streamBody()).containsExactly(null, 2);
  }

  @Test
  void aProviderWithoutCorrelationIdsOfBytesIsAccepted() throws Exception {
    Message foreign =
        foreign(
            Message.class,
            MESSAGES.createMessage(),
            Map.of("getJMSCorrelationIDAsBytes", new UnsupportedOperationException()));
    assertThat(send(foreign).correlationId()).isNull();
  }

  @Test
  void anUnreadableMessageFailsTheSendAndIsLeftAlone() throws Exception {
    Exception failure = new MessageFormatException("unreadable");
    TextMessage foreign =
        foreign(TextMessage.class, MESSAGES.createTextMessage(), Map.of("getText", failure));
    assertThatThrownBy(() -> send(foreign)).isSameAs(failure);
    assertThat(foreign.getJMSMessageID()).isNull();
  }

  /** Hides a message behind its interface, and makes some of its methods throw. */
  private static <M extends Message> M foreign(
      Class<M> type, M message, Map<String, Exception> failures) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (failures.containsKey(method.getName())) {
                throw failures.get(method.getName());
              }
              try {
                return method.invoke(message, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }
}
