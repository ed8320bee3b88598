package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forwarding rules, the names of virtual topics, and JMSXUserID. */
class ForwardingTest extends AdminFixture {
  private static final String ODD_TO_B =
      "forward.odd.from=q&forward.odd.to=b&forward.odd.selector=n = 1 OR n = 3";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "copy        | [0, 1, 2, 3] | [0, 1, 2, 3]",
        "divert      | [0, 2]       | [0, 2]",
        "forwardOnly | []           | [0, 1, 2, 3]"
      })
  void theModeDecidesWhatTheSourceAndOtherRulesGet(String mode, String kept, String copied)
      throws JMSException {
    start(ODD_TO_B + "&forward.odd.mode=" + mode + "&forward.tap.from=q&forward.tap.to=tap");
    send(session(), "q", 0, 2);
    Session transacted = transacted();
    send(transacted, "q", 2, 4);
    transacted.commit();
    restart();

    assertThat(drain("q")).hasToString(kept);
    assertThat(drain("b")).containsExactly(1, 3);
    assertThat(drain("tap")).hasToString(copied);
  }

  @Test
  void aMessageThatNoRuleTakesFromAForwardOnlyQueueIsCountedAsDropped() throws JMSException {
    start(ODD_TO_B + "&forward.odd.mode=forwardOnly");
    send(session(), "q", 0, 2);
    Session transacted = transacted();
    send(transacted, "q", 2, 4);
    transacted.commit();

    assertThat(drain("b")).containsExactly(1, 3);
    assertThat(admin().overview().counters().dropped()).isEqualTo(2);
  }

  @Test
  void rulesChainAndAMirrorNamesItsSource() throws JMSException {
    start(
        "forward.in.from=topic://in&forward.in.to=orders.eu"
            + "&forward.mirror.from=orders.>&forward.mirror.to=topic://VirtualTopic.Mirror.{queue}"
            + "&queues=Consumer.A.VirtualTopic.Mirror.orders.eu");
    Session session = session();
    MessageConsumer mirror = session.createConsumer(session.createTopic("VirtualTopic.Mirror.>"));
    send(session, "topic://in", 0, 1);
    send(session, "in", 1, 2);

    assertThat(mirror.receiveNoWait().getJMSDestination())
        .isEqualTo(session.createTopic("VirtualTopic.Mirror.orders.eu"));
    assertThat(drain(mirror)).isEmpty();
    assertThat(drain("orders.eu")).containsExactly(0);
    assertThat(drain("Consumer.A.VirtualTopic.Mirror.orders.eu")).containsExactly(0);
  }

  @Test
  void aTargetsLimitRefusesTheWholeSendAndItsRightsAreNotNeeded() throws JMSException {
    start(
        "forward.f.from=q&forward.f.to=b&destination.b.maxMessages=2&whenFull=fail&rights.*.send=q&rights.*.consume=>");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);

    assertThatThrownBy(() -> send(session, producer, 0, 3)).hasMessageContaining("'b' is full");
    assertThat(drain("q")).containsExactly(0, 1);
    assertThat(drain("b")).containsExactly(0, 1);
  }

  @Test
  void aCopyKeepsItsDelayAndGroupAndADuplicateIsNotForwarded() throws JMSException {
    start("forward.f.from=q&forward.f.to=b");
    Session session = session();
    MessageProducer producer = producer(session, "q");
    producer.setDeliveryDelay(5000);
    send(
        session,
        producer,
        0,
        2,
        (message, number) -> {
          message.setStringProperty("JMSXGroupID", "g");
          message.setStringProperty("_AMQ_DUPL_ID", "id");
        });
    assertThat(drain("b")).isEmpty();
    pass(5000);

    MessageConsumer consumer = consumer(session, "b");
    Message copy = consumer.receiveNoWait();
    assertThat(copy.getStringProperty("JMSXGroupID")).isEqualTo("g");
    assertThat(copy.getJMSMessageID())
        .isEqualTo(consumer(session, "q").receiveNoWait().getJMSMessageID());
    assertThat(drain(consumer)).isEmpty();
  }

  @Test
  void aBadSelectorStopsTheStartBeforeAnythingIsWritten() {
    assertThatThrownBy(() -> start("forward.f.from=q&forward.f.to=b&forward.f.selector=n >"))
        .hasMessageContaining("'forward.f.selector' is invalid");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void virtualTopicsCanHaveOtherNames() throws JMSException {
    start(
        "virtualTopics=Sub.*.{>}, {events.>}.*.inbox&rights.*.send=>&rights.*.consume=Sub.>,Consumer.>,news,events.>,VirtualTopic.>");
    for (String queue : List.of("Sub.A.news", "events.eu.B.inbox", "Consumer.A.VirtualTopic.X")) {
      consumer(session(), queue).close();
    }
    restart();
    send(session(), "topic://news,topic://events.eu,topic://VirtualTopic.X", 0, 1);

    assertThat(drain("topic://news::Sub.A.news")).containsExactly(0);
    assertThat(drain("events.eu.B.inbox")).containsExactly(0);
    assertThat(drain("Consumer.A.VirtualTopic.X")).isEmpty();
    assertThatThrownBy(() -> drain("Sub.A.secret")).isInstanceOf(JMSSecurityException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "populateUserId=true&user=ann&password=secret, ann",
    "broker.populateJMSXUserID=true&user=ann&password=secret, ann",
    "populateUserId=true,",
    "user=ann&password=secret, bob"
  })
  void theBrokerReplacesTheUserIdThatASenderGives(String options, String expected)
      throws JMSException {
    start(options + "&users.ann=secret&allowAnonymous=true");
    Setup forged =
        (message, number) -> {
          message.setStringProperty("JMSXUserID", "bob");
          message.setStringProperty("_AMQ_DUPL_ID", "id");
        };
    Session session = session();
    send(session, producer(session, "q"), 0, 2, forged);
    Session transacted = transacted();
    send(transacted, producer(transacted, "a,b"), 0, 2, forged);
    transacted.commit();

    String selector = expected == null ? "JMSXUserID IS NULL" : "JMSXUserID = '" + expected + "'";
    for (String queue : List.of("q", "a", "b")) {
      assertThat(depth(queue)).isOne();
      assertThat(consumer(session, queue, selector).receiveNoWait().getStringProperty("JMSXUserID"))
          .isEqualTo(expected);
    }
  }
}
