package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.admin.QueueRef;
import io.spillway.admin.Selection;
import io.spillway.server.StompClient.Frame;
import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.List;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Clients of AMQP and STOMP meet each other, and the broker's other features. */
@Tag("slow")
class MixedProtocolsTest extends StompFixture {
  private Session amqp(String options, int mode) throws JMSException {
    Connection connection =
        closeLater(
            new JmsConnectionFactory("amqp://127.0.0.1:" + listener.port() + "?" + options)
                .createConnection());
    connection.start();
    return connection.createSession(mode);
  }

  private Session amqp() throws JMSException {
    return amqp("", Session.AUTO_ACKNOWLEDGE);
  }

  @Test
  void eachRepliesToTheOthersTemporaryQueueAndTopic() throws Exception {
    start("");
    Session amqp = amqp();
    StompClient stomp = subscriber("to-stomp", "auto");
    MessageConsumer requests = consumer(amqp, "to-amqp");
    for (String own : List.of("/temp-queue/r", "/temp-topic/r")) {
      stomp.call("SUBSCRIBE", "id:" + own, "destination:" + own);
      stomp.write("SEND", "ping", "destination:to-amqp", "reply-to:" + own);
      amqp.createProducer(next(requests).getJMSReplyTo()).send(amqp.createTextMessage("pong"));
      assertThat(stomp.read().headers())
          .containsEntry("destination", own)
          .containsEntry("subscription", own);
    }
    for (Destination own : List.of(amqp.createTemporaryQueue(), amqp.createTemporaryTopic())) {
      MessageConsumer answers = amqp.createConsumer(own);
      Message request = amqp.createMessage();
      request.setJMSReplyTo(own);
      amqp.createProducer(amqp.createQueue("to-stomp")).send(request);
      stomp.ask("SEND", "pong", "destination:" + stomp.read().header("reply-to"));
      assertThat(next(answers).getText()).isEqualTo("pong");
    }
  }

  @Test
  void aDeadLetterThatAnOperatorRetriesKeepsItsTypesAndLosesItsMarks() throws Exception {
    start("");
    Session amqp = amqp();
    MapMessage order = amqp.createMapMessage();
    order.setShort("count", (short) 2);
    order.setByteProperty("grade", (byte) 1);
    amqp.createProducer(amqp.createQueue("q")).send(order);
    StompClient stomp = subscriber("q", "client");
    Frame frame = stomp.read();
    assertThat(frame.text()).isEqualTo("{\"count\":2}");
    stomp.call("NACK", naming(frame));
    stomp.call("DISCONNECT");
    eventually().ignoreExceptions().until(() -> queue("DLQ").depth() == 1);
    Message letter =
        (Message) amqp.createBrowser(amqp.createQueue("DLQ")).getEnumeration().nextElement();
    assertThat(letter.getStringProperty("JMS_Spillway_OriginalQueue")).isEqualTo("q");
    admin().retry(QueueRef.named("DLQ"), Selection.ALL);
    var again = (MapMessage) consumer(amqp, "q").receive(PATIENCE_MILLIS);
    assertThat(
            List.of(
                again.getObject("count"),
                again.getObjectProperty("grade"),
                again.getJMSMessageID()))
        .containsExactly((short) 2, (byte) 1, order.getJMSMessageID());
    assertThat(again.propertyExists("JMS_Spillway_DeadLetterReason")).isFalse();
  }

  @Test
  void anAmqpSendersJobsDuplicateIdsAndVirtualTopicsAreHonoured() throws Exception {
    start("");
    Session amqp = amqp();
    StompClient stomp = subscriber("Consumer.a.VirtualTopic.t", "auto");
    MessageConsumer own = consumer(amqp, "Consumer.b.VirtualTopic.t");
    MessageProducer producer = amqp.createProducer(amqp.createTopic("VirtualTopic.t"));
    for (String text : List.of("once", "twice")) {
      Message message = amqp.createTextMessage(text);
      message.setStringProperty("_AMQ_DUPL_ID", "same");
      producer.send(message);
    }
    Message job = amqp.createTextMessage("tick");
    job.setLongProperty("AMQ_SCHEDULED_PERIOD", 50);
    job.setIntProperty("AMQ_SCHEDULED_REPEAT", 1);
    producer.send(job);
    assertThat(textsOf(stomp.read(3))).containsExactly("once", "tick", "tick");
    List<TextMessage> copies = List.of(next(own), next(own), next(own));
    assertThat(copies.get(2).propertyExists("AMQ_SCHEDULED_REPEAT")).isFalse();
    assertThat(copies.get(2).getJMSMessageID()).isNotEqualTo(copies.get(1).getJMSMessageID());
  }

  @Test
  void largeBodiesPassThroughFilesInBothDirections() throws Exception {
    start("");
    Session amqp = amqp();
    String text = "é😀 ".repeat(600_000);
    StompClient stomp = subscriber("to-stomp", "auto");
    send(amqp, "to-stomp", text);
    assertThat(stomp.read().text().equals(text)).isTrue();
    stomp.ask("SEND", text, "destination:to-amqp", "persistent:true");
    assertThat(next(consumer(amqp, "to-amqp")).getText().equals(text)).isTrue();
  }

  @Test
  void aMessageThatAnAmqpConsumerKeepsRollingBackEndsAsADeadLetter() throws Exception {
    start("maxDeliveries=3&redeliveryDelay=0");
    stomp().ask("SEND", "poison", "destination:q", "persistent:true", "size:12");
    Session amqp = amqp("", Session.SESSION_TRANSACTED);
    MessageConsumer consumer = amqp.createConsumer(amqp.createQueue("q"), "size = '12'");
    for (int attempt = 1; attempt <= 3; attempt++) {
      assertThat(next(consumer).getIntProperty("JMSXDeliveryCount")).isEqualTo(attempt);
      amqp.rollback();
    }
    assertThat(subscriber("DLQ", "auto").read().headers())
        .containsEntry("original-destination", "/queue/q");
  }

  @Test
  void aDurableSubscriptionPassesFromOneProtocolToAnother() throws Exception {
    start("");
    StompClient stomp = stomp("client-id:c");
    stomp.call("SUBSCRIBE", "id:s", "destination:/topic/news", "activemq.subscriptionName:d");
    stomp.call("UNSUBSCRIBE", "id:s");
    stomp.ask("SEND", "kept", "destination:/topic/news", "persistent:true");
    stomp.call("DISCONNECT");
    Session amqp = amqp("jms.clientID=c", Session.AUTO_ACKNOWLEDGE);
    assertThat(next(amqp.createDurableConsumer(amqp.createTopic("news"), "d")).getText())
        .isEqualTo("kept");
  }

  @Test
  void anAmqpConsumerHearsAdvisoriesOfAStompClient() throws Exception {
    start("");
    Session amqp = amqp();
    MessageConsumer advisories =
        amqp.createConsumer(amqp.createTopic("ActiveMQ.Advisory.Consumer.Queue.q"));
    subscriber("q", "auto");
    assertThat(advisories.receive(PATIENCE_MILLIS).getIntProperty("consumerCount")).isOne();
  }
}
