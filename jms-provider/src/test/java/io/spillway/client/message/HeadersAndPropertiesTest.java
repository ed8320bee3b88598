package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.NOW;
import static io.spillway.client.message.Loopback.QUEUE;
import static io.spillway.client.message.Loopback.passed;
import static io.spillway.client.message.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.client.destination.SpillwayQueue;
import io.spillway.client.destination.SpillwayTopic;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.TextMessage;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersAndPropertiesTest {
  private final TextMessage message = MESSAGES.createTextMessage();

  @Test
  void senderAndReceiverSeeTheSameHeaders() throws Exception {
    message.setJMSReplyTo(new SpillwayTopic("replies"));
    message.setJMSType("order");
    message.setJMSCorrelationID("c");
    message.setJMSMessageID("ignored");
    message.setJMSPriority(1);
    message.setJMSRedelivered(true);

    EncodedMessage sent =
        send(message, new SendOptions(DeliveryMode.NON_PERSISTENT, 9, 500, 20, false, false));
    Message received = MESSAGES.decode(sent, 1, null);

    assertThat(sent.delayed()).isTrue();
    assertThat(received.getJMSRedelivered()).isFalse();
    for (Message view : List.of(message, received)) {
      assertThat(view.getJMSMessageID()).startsWith("ID:").isEqualTo(sent.messageId());
      assertThat(view.getJMSDestination()).isEqualTo(QUEUE);
      assertThat(view.getJMSReplyTo()).isEqualTo(new SpillwayTopic("replies"));
      assertThat(view.getJMSType()).isEqualTo("order");
      assertThat(view.getJMSCorrelationID()).isEqualTo("c");
      assertThat(view.getJMSDeliveryMode()).isEqualTo(DeliveryMode.NON_PERSISTENT);
      assertThat(view.getJMSPriority()).isEqualTo(9);
      assertThat(view.getJMSTimestamp()).isEqualTo(NOW);
      assertThat(view.getJMSExpiration()).isEqualTo(NOW + 500);
      assertThat(view.getJMSDeliveryTime()).isEqualTo(NOW + 20);
    }
  }

  @Test
  void everySendOfEveryConnectionGetsItsOwnId() throws Exception {
    Set<String> ids = new HashSet<>();
    for (int connection = 0; connection < 1000; connection++) {
      Messages messages = new Messages(List.of(), false);
      for (int i = 0; i < 10; i++) {
        messages.encodeForSend(message, QUEUE, Address.queue("q"), Loopback.DEFAULTS, NOW);
        ids.add(message.getJMSMessageID());
      }
    }
    assertThat(ids).hasSize(10_000);
  }

  @Test
  void disabledIdsAndTimestampsAreLeftOutButExpiryStillWorks() throws Exception {
    send(message);
    EncodedMessage sent = send(message, new SendOptions(2, 4, 5, 0, true, true));
    assertThat(sent.messageId()).isNull();
    assertThat(message.getJMSMessageID()).isNull();
    assertThat(sent.timestamp()).isZero();
    assertThat(sent.expiration()).isEqualTo(NOW + 5);
    assertThat(sent.delayed()).isFalse();
  }

  @Test
  void theLongestTimesDoNotWrapIntoThePast() throws Exception {
    EncodedMessage sent =
        send(message, new SendOptions(2, 4, Long.MAX_VALUE, Long.MAX_VALUE, false, false));
    assertThat(sent.expiration()).isEqualTo(Long.MAX_VALUE);
    assertThat(sent.deliveryTime()).isEqualTo(Long.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource({"0, 4", "3, 4", "2, -1", "2, 10"})
  void aModeOrPriorityOutOfRangeIsRefused(int mode, int priority) {
    assertThatThrownBy(() -> send(message, new SendOptions(mode, priority, 0, 0, false, false)))
        .isInstanceOf(JMSException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "AMQ_SCHEDULED_DELAY, 300, 300",
    "AMQ_SCHEDULED_DELAY, -1, 0",
    "_AMQ_SCHED_DELIVERY, 1000300, 300",
    "_AMQ_SCHED_DELIVERY, 5, 0"
  })
  void otherBrokersDelayPropertiesAreHonoured(String name, long value, long delay)
      throws Exception {
    for (Object form : List.of(value, (int) value, Long.toString(value))) {
      message.setObjectProperty(name, form);
      assertThat(send(message).deliveryTime()).isEqualTo(NOW + delay);
      assertThat(send(message).delayed()).isEqualTo(delay > 0);
    }
    message.setStringProperty(name, "soon");
    assertThatThrownBy(() -> send(message))
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining(name);
  }

  @Test
  void aForwardedMessageIsNotDelayedAgain() throws Exception {
    message.setLongProperty("AMQ_SCHEDULED_DELAY", 300);
    assertThat(send(passed(message)).delayed()).isFalse();
  }

  @Test
  void aCorrelationIdOfBytesComesBackExactly() throws Exception {
    byte[] id = {0, (byte) 0xFF, (byte) 0xC0};
    message.setJMSCorrelationIDAsBytes(id);
    id[0] = 9;
    assertThat(passed(passed(message)).getJMSCorrelationIDAsBytes()).containsExactly(0, 0xFF, 0xC0);

    message.setJMSCorrelationIDAsBytes(new byte[] {'a'});
    assertThat(passed(message).getJMSCorrelationID()).isEqualTo("a");
    message.setJMSCorrelationID("b");
    assertThat(passed(message).getJMSCorrelationIDAsBytes()).containsExactly('b');
  }

  @Test
  void theDeliveryCountComesFromTheDeliveryAndIsNeverStored() throws Exception {
    message.setIntProperty("JMSXDeliveryCount", 99);
    message.setStringProperty("a", null);
    Message received = MESSAGES.decode(send(message), 3, null);

    assertThat(received.getJMSRedelivered()).isTrue();
    assertThat(received.propertyExists("a")).isTrue();
    assertThat(received.propertyExists("JMSXDeliveryCount")).isTrue();
    assertThat(namesOf(received)).isEqualTo(List.of("a", "JMSXDeliveryCount"));
    assertThat(received.getIntProperty("JMSXDeliveryCount")).isEqualTo(3);
    assertThat(send(received).properties()).containsOnlyKeys("a");
  }

  @Test
  void receivedPropertiesAreReadOnlyUntilCleared() throws Exception {
    message.setText("body");
    message.setIntProperty("a", 1);
    TextMessage received = passed(message);
    assertThatThrownBy(() -> received.setIntProperty("b", 2))
        .isInstanceOf(MessageNotWriteableException.class);

    received.clearProperties();
    assertThat(namesOf(received)).isEmpty();
    received.setIntProperty("b", 2);

    assertThat(send(received).properties()).isEqualTo(Map.of("b", 2));
    assertThat(received.getText()).isEqualTo("body");
    assertThatThrownBy(() -> received.setText("x"))
        .isInstanceOf(MessageNotWriteableException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-B3-TraceId", "a.b", "$x", "1st", "JMS_IBM_Format", "two words", "NOT"})
  void namesThatFrameworksUseAreAccepted(String name) throws Exception {
    message.setStringProperty(name, "v");
    assertThat(passed(message).getStringProperty(name)).isEqualTo("v");
  }

  @Test
  void aMissingNameOrAnUnfitValueIsRefused() throws Exception {
    for (String name : Arrays.asList(null, "")) {
      assertThatThrownBy(() -> message.setIntProperty(name, 1))
          .isInstanceOf(IllegalArgumentException.class);
    }
    for (Object value : List.of('c', new byte[1], BigDecimal.ONE, Set.of())) {
      assertThatThrownBy(() -> message.setObjectProperty("p", value))
          .isInstanceOf(MessageFormatException.class);
    }
    assertThat(namesOf(message)).isEmpty();
  }

  @Test
  void acknowledgeReachesTheSessionIfThereIsOne() throws Exception {
    AtomicInteger calls = new AtomicInteger();
    message.acknowledge();
    passed(message).acknowledge();
    MESSAGES.decode(send(message), 1, calls::incrementAndGet).acknowledge();
    assertThat(calls).hasValue(1);
  }

  @Test
  void printingShowsOneLineAndNoContent() throws Exception {
    message.setText("secret");
    message.setStringProperty("p", "secret");
    send(message);
    message.setJMSDestination(new SpillwayQueue("a\nb"));
    assertThat(message.toString())
        .contains(message.getJMSMessageID(), "queue://a?b")
        .doesNotContain("secret");
  }

  private static List<?> namesOf(Message message) throws JMSException {
    Enumeration<?> names = message.getPropertyNames();
    return Collections.list(names);
  }
}
