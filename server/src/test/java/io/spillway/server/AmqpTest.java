package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.TransactionRolledBackException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Qpid JMS beside Spillway's own client. The TCK covers what the JMS specification asks. */
@Tag("slow")
class AmqpTest extends AmqpFixture {
  @Test
  void aRequestIsAnsweredFromSpillwaysClient() throws JMSException {
    start("");
    Session asking = qpid(Session.AUTO_ACKNOWLEDGE);
    Session answering = session();
    for (Destination replies :
        List.of(
            asking.createTemporaryQueue(),
            asking.createTemporaryTopic(),
            asking.createTopic("replies"))) {
      MessageConsumer waiting = asking.createConsumer(replies);
      Message request = asking.createTextMessage("ping");
      request.setJMSReplyTo(replies);
      asking.createProducer(asking.createQueue("q")).send(request);

      try (MessageConsumer requests = consumer(answering, "q")) {
        Message asked = next(requests);
        assertThat(Collections.list((Enumeration<?>) asked.getPropertyNames()))
            .allMatch("JMSXDeliveryCount"::equals);
        Message reply = answering.createTextMessage("pong");
        reply.setJMSCorrelationID(asked.getJMSMessageID());
        answering.createProducer(asked.getJMSReplyTo()).send(reply);
      }
      assertThat(next(waiting).getJMSCorrelationID()).isEqualTo(request.getJMSMessageID());
    }
  }

  @Test
  void aMessageThatAnApplicationChangesAndSendsOnArrivesChanged() throws JMSException {
    start("");
    Session qpid = qpid(Session.AUTO_ACKNOWLEDGE);
    send(qpid, "in", "old");
    Session own = session();
    var message = (TextMessage) next(consumer(own, "in"));
    message.clearBody();
    message.setText("new");
    message.setJMSType("changed");
    own.createProducer(own.createQueue("out")).send(message);

    Message arrived = next(consumer(qpid, "out"));
    assertThat(arrived.getBody(String.class)).isEqualTo("new");
    assertThat(arrived.getJMSType()).isEqualTo("changed");
  }

  @Test
  void aRollbackBringsMessagesAgainInOrderAndACommitRemovesThem() throws JMSException {
    start("");
    fill("q", 300);
    Session session = qpid(Session.SESSION_TRANSACTED);
    MessageConsumer consumer = consumer(session, "q");
    for (int i = 0; i < 200; i++) {
      take(consumer);
    }
    send(session, "out", "dropped");
    session.rollback();

    for (int i = 0; i < 300; i++) {
      Message message = next(consumer);
      assertThat(message.getBody(String.class)).isEqualTo("" + i);
      assertThat(message.getJMSRedelivered()).isEqualTo(i < 200);
    }
    send(session, "out", "kept");
    session.commit();
    session.close();
    assertThat(drain("q")).isEmpty();
    assertThat(drain("out")).containsExactly("kept");
  }

  @Test
  void aConsumerThatClosesGivesBackItsPrefetchUnflagged() throws JMSException {
    start("");
    fill("q", 3);
    Session session = qpid(Session.AUTO_ACKNOWLEDGE);
    for (String expected : numbers(0, 3)) {
      try (MessageConsumer consumer = consumer(session, "q")) {
        Message message = next(consumer);
        assertThat(message.getBody(String.class)).isEqualTo(expected);
        assertThat(message.getJMSRedelivered()).isFalse();
      }
    }
  }

  @Test
  void aSharedSubscriptionIsTheSameOneForBothClients() throws JMSException {
    start("");
    Session qpid = qpid(Session.AUTO_ACKNOWLEDGE);
    qpid.createSharedDurableConsumer(qpid.createTopic("news"), "all", "n > 1").close();
    Session own = session();
    for (int n = 1; n <= 2; n++) {
      Message message = own.createTextMessage("" + n);
      message.setIntProperty("n", n);
      own.createProducer(own.createTopic("news")).send(message);
    }
    try (var consumer = own.createSharedDurableConsumer(own.createTopic("news"), "all", "n > 1")) {
      assertThat(drain(consumer)).containsExactly("2");
      assertThatThrownBy(() -> qpid.unsubscribe("all")).hasMessageContaining("has a consumer");
    }
    qpid.unsubscribe("all");
    assertThatThrownBy(() -> own.unsubscribe("all"))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aClientIdIsOneConnectionsOnly() throws JMSException {
    start("");
    qpidAt(listener.port(), "jms.clientID=one", null);
    assertThatThrownBy(() -> qpidAt(listener.port(), "jms.clientID=one", null))
        .isInstanceOf(InvalidClientIDException.class);
  }

  @Test
  void aSendThatWaitsForRoomLetsItsOwnSessionsAcknowledgementsPass() throws Exception {
    start("destination.q.maxMessages=2");
    Connection connection = qpidAt(listener.port(), "jms.forceAsyncSend=true", null);
    var sending =
        inAnotherThread(
            () -> {
              send(connection.createSession(), "q", numbers(0, 1500).toArray(String[]::new));
              return true;
            });
    MessageConsumer consumer = consumer(connection.createSession(), "q");
    for (String expected : numbers(0, 1500)) {
      assertThat(take(consumer)).isEqualTo(expected);
    }
    assertThat(sending.get()).isTrue();
  }

  @Test
  void aFullQueueRefusesASendAndRollsBackACommit() throws JMSException {
    start("destination.q.maxMessages=1&sendTimeout=1ms");
    Session session = qpid(Session.AUTO_ACKNOWLEDGE);
    assertThatThrownBy(() -> send(session, "q", "fits", "not"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContaining("maxMessages");
    Session transacted = qpid(Session.SESSION_TRANSACTED);
    send(transacted, "other", "not");
    send(transacted, "q", "not");
    assertThatThrownBy(transacted::commit).isInstanceOf(TransactionRolledBackException.class);
    assertThat(drain("other")).isEmpty();
  }

  @Test
  void anExpiredMessageReachesAConsumerOfDeadLetters() throws JMSException {
    start("destination.q.expiryQueue=late");
    Session session = qpid(Session.AUTO_ACKNOWLEDGE);
    Message message = session.createTextMessage("old");
    session.createProducer(session.createQueue("q")).send(message, DeliveryMode.PERSISTENT, 4, 1);

    Message letter = next(consumer(session, "late"));
    assertThat(letter.getJMSMessageID()).isEqualTo(message.getJMSMessageID());
    assertThat(letter.getJMSExpiration()).isZero();
    assertThat(letter.getStringProperty("JMS_Spillway_OriginalQueue")).isEqualTo("q");
  }

  @Test
  void largeBodiesOfEveryTypePassBetweenTheClientsAndCanBeBrowsed() throws Exception {
    start("");
    String text = "é🐢".repeat(200_000);
    byte[] bytes = Generated.bytes(1_000_000);
    Session qpid = qpid(Session.AUTO_ACKNOWLEDGE);
    Session own = session();
    for (Session from : List.of(qpid, own)) {
      for (Session to : List.of(qpid, own)) {
        MessageProducer producer = from.createProducer(from.createQueue("q"));
        BytesMessage raw = from.createBytesMessage();
        raw.writeBytes(bytes);
        MapMessage map = from.createMapMessage();
        map.setString("text", text);
        for (Message message : List.of(from.createTextMessage(text), raw, map)) {
          producer.send(message);
        }

        try (QueueBrowser browser = qpid.createBrowser(qpid.createQueue("q"))) {
          assertThat(Collections.list((Enumeration<?>) browser.getEnumeration()).size())
              .isEqualTo(3);
        }
        try (MessageConsumer consumer = consumer(to, "q")) {
          assertThat(take(consumer).equals(text)).isTrue();
          assertThat(Arrays.mismatch(next(consumer).getBody(byte[].class), bytes)).isEqualTo(-1);
          assertThat(((MapMessage) next(consumer)).getString("text").equals(text)).isTrue();
        }
      }
    }
  }
}
