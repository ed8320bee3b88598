package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.NOW;
import static io.spillway.client.message.Loopback.passed;
import static io.spillway.client.message.Loopback.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.client.destination.SpillwayTopic;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReservedPropertiesTest {
  private static final SendOptions LIVES_2000 =
      new SendOptions(DeliveryMode.PERSISTENT, 4, 2000, 0, false, false);

  @ParameterizedTest
  @ValueSource(strings = {"AMQ_SCHEDULED_DELAY", "AMQ_SCHEDULED_PERIOD"})
  void aMessageThatClassicsPropertyDelaysStartsItsLifetimeWhenItIsDue(String property)
      throws JMSException {
    EncodedMessage sent = send(with(property, 3000), LIVES_2000);

    assertThat(sent.deliveryTime()).isEqualTo(NOW + 3000);
    assertThat(sent.expiration()).isEqualTo(NOW + 5000);
    assertThat(sent.properties()).isEmpty();
  }

  @Test
  void anyOtherDelayLeavesTheLifetimeCountingFromTheSend() throws JMSException {
    var delayed = new SendOptions(DeliveryMode.PERSISTENT, 4, 2000, 1000, false, false);
    assertThat(send(MESSAGES.createMessage(), delayed).expiration()).isEqualTo(NOW + 2000);
    assertThat(send(with("_AMQ_SCHED_DELIVERY", NOW + 1000), LIVES_2000).expiration())
        .isEqualTo(NOW + 2000);
  }

  @ParameterizedTest
  @CsvSource({"AMQ_SCHEDULED_REPEAT, often", "AMQ_SCHEDULER_ACTION, REMOVEALL"})
  void whatTheSchedulerCannotDoIsRefused(String property, String value) {
    assertThatThrownBy(() -> send(with(property, value)))
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining(property);
  }

  @Test
  void onlyAScheduleMarksAMessageAsAJob() throws JMSException {
    assertThat(Schedule.isJob(send(with("AMQ_SCHEDULED_CRON", "0 * * * *")))).isTrue();
    assertThat(send(with(Schedule.PERSISTENT_COPIES.name(), true)).properties()).isEmpty();
  }

  @Test
  void aScheduleThatAsksForNothingIsSent() throws JMSException {
    assertThat(send(with("AMQ_SCHEDULED_REPEAT", 0)).delayed()).isFalse();
    assertThat(send(with("AMQ_SCHEDULED_CRON", "")).delayed()).isFalse();
  }

  @Test
  void aStoredMessageKeepsItsPropertiesWhateverTheirNames() throws JMSException {
    Map<String, Object> properties =
        Map.of("AMQ_SCHEDULED_CRON", "0 * * * *", "JMSType", "stored", "_AMQ_GROUP_ID", "g");
    Message stored =
        MESSAGES.decode(
            new MessageBuilder(Address.queue("q")).properties(properties).build(), 1, null);

    assertThat(stored.getStringProperty("JMSType")).isEqualTo("stored");
    assertThat(send(stored).properties()).isEqualTo(properties);
  }

  @Test
  void artemissNamesPutAMessageInAGroupAndCloseIt() throws JMSException {
    Message message = with("_AMQ_GROUP_ID", "g");
    message.setStringProperty("_AMQ_GROUP_SEQUENCE", "-1");

    assertThat(send(message).groupId()).isEqualTo("g");
    assertThat(send(message).property("JMSXGroupSeq")).isEqualTo(-1);
    assertThat(passed(message).getStringProperty("_AMQ_GROUP_ID")).isEqualTo("g");
  }

  @Test
  void aHeaderCanBeSetAndReadAsAProperty() throws JMSException {
    Message message = with("JMSCorrelationID", "42");
    message.setStringProperty("JMSType", "order");
    message.setStringProperty("JMSReplyTo", "topic://replies");
    Message received = passed(message);

    assertThat(received.getJMSCorrelationID()).isEqualTo("42");
    assertThat(received.getJMSType()).isEqualTo("order");
    assertThat(received.getJMSReplyTo()).isEqualTo(new SpillwayTopic("replies"));
    assertThat(received.getIntProperty("JMSCorrelationID")).isEqualTo(42);
    assertThat(received.getLongProperty("JMSTimestamp")).isEqualTo(NOW);
    assertThat(send(message).properties()).isEmpty();
  }

  private static Message with(String name, Object value) throws JMSException {
    Message message = MESSAGES.createMessage();
    message.setObjectProperty(name, value);
    return message;
  }
}
