package io.spillway.client.message;

import static io.spillway.client.message.Loopback.MESSAGES;
import static io.spillway.client.message.Loopback.passed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MapsAndListsTest {
  private static final Object ORDER = Map.of("lines", List.of(Map.of("grade", 'a'), 2L));

  private final MapMessage message = MESSAGES.createMapMessage();

  @Test
  void theySurviveBeingSentAndForwarded() throws JMSException {
    message.setObject("order", ORDER);
    message.setObjectProperty("order", ORDER);

    MapMessage received = passed(passed(message));

    assertThat(received.getObject("order")).isEqualTo(ORDER);
    assertThat(received.getObjectProperty("order")).isEqualTo(ORDER);
    assertThat(received.getBody(Object.class)).isEqualTo(Map.of("order", ORDER));
    assertThat(received.getString("order")).isEqualTo("{lines=[{grade=a}, 2]}");
    assertThatThrownBy(() -> received.getInt("order")).isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> received.getBytes("order")).isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> received.getStringProperty("order"))
        .isInstanceOf(MessageFormatException.class);
  }

  @Test
  void aListIsSentAsItIsAtTheSendAndAReceivedOneCannotBeChanged() throws JMSException {
    List<Object> list = new ArrayList<>();
    message.setObject("list", list);
    message.setObjectProperty("list", list);
    list.add(1);
    MapMessage received = passed(message);
    list.add(2);

    ((List<?>) received.getObject("list")).clear();
    ((List<?>) received.getObjectProperty("list")).clear();

    assertThat(received.getObject("list")).isEqualTo(List.of(1));
    assertThat(received.getObjectProperty("list")).isEqualTo(List.of(1));
  }

  @Test
  void whatCannotBeEncodedIsRefusedWithItsCause() {
    Map.<Object, String>of(
            List.of(new StringBuilder()), "java.lang.StringBuilder",
            List.of(Set.of()), "cannot hold",
            Map.of(1, 2), "not a String",
            Collections.singletonMap(null, 2), "not a String")
        .forEach(
            (value, cause) -> {
              assertThatThrownBy(() -> message.setObject("k", value))
                  .isInstanceOf(MessageFormatException.class)
                  .hasMessageContainingAll("'k'", cause);
              assertThatThrownBy(() -> message.setObjectProperty("k", value))
                  .isInstanceOf(MessageFormatException.class)
                  .hasMessageContainingAll("'k'", cause);
            });
  }

  @Test
  void aListThatWasSpoiledAfterItWasSetFailsTheSend() throws JMSException {
    List<Object> list = new ArrayList<>();
    message.setObject("list", list);
    Message plain = MESSAGES.createMessage();
    plain.setObjectProperty("list", list);
    list.add(new Object());

    assertThatThrownBy(() -> passed(message)).isInstanceOf(MessageFormatException.class);
    assertThatThrownBy(() -> passed(plain)).isInstanceOf(MessageFormatException.class);
  }

  @Test
  void aStreamAndTheReservedPropertiesTakeNone() {
    assertThatThrownBy(() -> MESSAGES.createStreamMessage().writeObject(List.of()))
        .isInstanceOf(MessageFormatException.class);
    for (String name : List.of("JMSXGroupID", "JMSType", "_AMQ_DUPL_ID", "AMQ_SCHEDULED_DELAY")) {
      assertThatThrownBy(() -> message.setObjectProperty(name, List.of()))
          .isInstanceOf(MessageFormatException.class);
    }
  }
}
