package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.admin.MessageInfo;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the broker does with maps and lists inside a message. */
class NestedValuesTest extends AdminFixture {
  private static final List<Object> TAGS = List.of("a", Map.of("k", 1));

  private void sendNested(Object value) throws JMSException {
    Session session = session();
    MapMessage message = session.createMapMessage();
    message.setObjectProperty("tags", value);
    message.setIntProperty(NUMBER, 1);
    message.setObject("tags", value);
    producer(session, "q").send(message);
  }

  @Test
  void theSettersRefuseThemIfTheyAreTurnedOff() throws JMSException {
    try (var factory = new SpillwayConnectionFactory("vm://flat?persistent=false")) {
      factory.setNestedMapAndListEnabled(false);
      try (JMSContext jms = factory.createContext()) {
        MapMessage message = jms.createMapMessage();
        message.setObject("count", 1);

        assertThatThrownBy(() -> message.setObject("tags", TAGS))
            .isInstanceOf(MessageFormatException.class);
        assertThatThrownBy(() -> message.setObjectProperty("tags", TAGS))
            .hasMessageContaining("nestedMapAndListEnabled=false");
      }
    }
  }

  @Test
  void aSelectorSeesOnlyThatOneIsThere() throws JMSException {
    start("");
    sendNested(TAGS);

    for (String selector : List.of("tags IS NOT NULL", NUMBER + " = 1", "NOT (tags = 'a')")) {
      assertThat(browse(session(), "q", selector)).as(selector).containsExactly(1);
    }
    for (String selector :
        List.of(
            "tags IS NULL",
            "tags = 'a'",
            "tags <> 'a'",
            "tags = tags",
            "tags IN ('a')",
            "tags LIKE '%'",
            "tags + 1 > 0",
            "tags")) {
      assertThat(browse(session(), "q", selector)).as(selector).isEmpty();
    }
  }

  @Test
  void aDeadLetterKeepsThemAcrossARestart() throws JMSException {
    start("maxDeliveries=1");
    sendNested(TAGS);
    Session session = transacted();
    assertThat(consumer(session, "q").receive(10_000)).isNotNull();
    session.rollback();
    eventually().until(() -> depth("DLQ") == 1);
    restart();

    MapMessage letter = (MapMessage) consumer(session(), "DLQ").receive(10_000);

    assertThat(letter.getObjectProperty("tags")).isEqualTo(TAGS);
    assertThat(letter.getObject("tags")).isEqualTo(TAGS);
  }

  @Test
  void anOperatorSeesThemAsTextOfBoundedSize() throws JMSException {
    start("");
    sendNested(List.of("a", Map.of("k", new byte[] {1, -1})));
    sendNested(Collections.nCopies(100_000, true));

    List<MessageInfo> views = admin().browse(Q, "", "", 10).messages();

    assertThat(views.get(0).properties()).containsEntry("tags", "[a, {k=01ff}]");
    assertThat(views.get(0).body()).isEqualTo("tags=[a, {k=01ff}]");
    assertThat(views.get(0).truncated()).isFalse();
    assertThat(views.get(1).properties().get("tags")).startsWith("[true, true").hasSize(256);
    assertThat(views.get(1).body()).hasSize(256);
    assertThat(views.get(1).truncated()).isTrue();
  }
}
