package io.spillway.interop.openwire;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Messages pass between Classic's clients, and to and from our own, with nothing changed. */
class MessagesTest extends ClientSuite {
  private static final String AWKWARD = "a\u0000é€\ud83d\ude00";
  private static final Map<String, Object> VALUES =
      Map.ofEntries(
          entry("flag", true),
          entry("tiny", (byte) -1),
          entry("small", (short) 300),
          entry("number", 70_000),
          entry("large", Long.MIN_VALUE),
          entry("single", 1.5f),
          entry("precise", -2.25),
          entry("text", AWKWARD),
          entry("list", List.of(1, 2L)));

  @Test
  void fromClassicToOurClient() throws Exception {
    exchange(classic(), own());
    exchange(classic("jms.useCompression=true"), own());
  }

  @Test
  void fromOurClientToClassic() throws Exception {
    exchange(own(), classic());
  }

  @Test
  void betweenClassicClientsInEachEncoding() throws Exception {
    exchange(classic("wireFormat.tightEncodingEnabled=false"), classic("wireFormat.version=10"));
    exchange(
        classic("wireFormat.cacheEnabled=false", "wireFormat.sizePrefixDisabled=true"),
        classic("wireFormat.tightEncodingEnabled=false", "wireFormat.cacheEnabled=false"));
  }

  private void exchange(Session from, Session to) throws JMSException {
    MessageProducer producer = from.createProducer(from.createQueue(name));
    MessageConsumer consumer = consumer(to);
    headersAndProperties(from, producer, consumer);

    producer.send(from.createTextMessage(AWKWARD));
    assertThat(texts(consumer, 1)).containsExactly(AWKWARD);

    BytesMessage bytes = from.createBytesMessage();
    bytes.writeUTF(AWKWARD);
    producer.send(bytes);
    bytes = (BytesMessage) next(consumer);
    assertThat(bytes.readUTF()).isEqualTo(AWKWARD);
    assertThat(bytes.readBytes(new byte[1])).isEqualTo(-1);

    MapMessage map = from.createMapMessage();
    for (var value : VALUES.entrySet()) {
      map.setObject(value.getKey(), value.getValue());
    }
    map.setBytes("raw", new byte[] {1, 2});
    producer.send(map);
    map = (MapMessage) next(consumer);
    for (var value : VALUES.entrySet()) {
      assertThat(map.getObject(value.getKey())).isEqualTo(value.getValue());
    }
    assertThat(map.getBytes("raw")).containsExactly(1, 2);

    StreamMessage stream = from.createStreamMessage();
    stream.writeString(AWKWARD);
    stream.writeChar('é');
    stream.writeObject(null);
    producer.send(stream);
    stream = (StreamMessage) next(consumer);
    assertThat(Arrays.asList(stream.readObject(), stream.readObject(), stream.readObject()))
        .containsExactly(AWKWARD, 'é', null);

    producer.send(from.createObjectMessage(new ArrayList<>(List.of(1, "two"))));
    assertThat(((ObjectMessage) next(consumer)).getObject()).isEqualTo(List.of(1, "two"));
    consumer.close();
  }

  private void headersAndProperties(
      Session from, MessageProducer producer, MessageConsumer consumer) throws JMSException {
    Message sent = from.createMessage();
    sent.setJMSCorrelationID(AWKWARD);
    sent.setJMSType("order");
    sent.setJMSReplyTo(from.createTopic("answers"));
    sent.setStringProperty("JMSXGroupID", name);
    sent.setIntProperty("JMSXGroupSeq", 3);
    for (var value : VALUES.entrySet()) {
      sent.setObjectProperty(value.getKey(), value.getValue());
    }
    producer.send(sent, DeliveryMode.NON_PERSISTENT, 7, 600_000);

    Message received = next(consumer);

    assertThat(headersOf(received)).isEqualTo(headersOf(sent));
    assertThat(received.getJMSRedelivered()).isFalse();
    assertThat(received.getIntProperty("JMSXDeliveryCount")).isOne();
    for (var value : VALUES.entrySet()) {
      assertThat(received.getObjectProperty(value.getKey())).isEqualTo(value.getValue());
    }
  }

  private static List<Object> headersOf(Message message) throws JMSException {
    return List.of(
        message.getJMSMessageID(),
        message.getJMSTimestamp(),
        message.getJMSExpiration(),
        message.getJMSPriority(),
        message.getJMSDeliveryMode(),
        message.getJMSCorrelationID(),
        message.getJMSType(),
        ((Queue) message.getJMSDestination()).getQueueName(),
        ((Topic) message.getJMSReplyTo()).getTopicName(),
        message.getStringProperty("JMSXGroupID"),
        message.getIntProperty("JMSXGroupSeq"));
  }

  @Test
  void largeBodiesPassBothWays() throws Exception {
    String text = ("x".repeat(1000) + AWKWARD).repeat(3000);
    Session classic = classic();
    MessageConsumer consumer = consumer(classic);

    send(own(), text);
    send(classic, text);

    assertThat(texts(consumer, 2).stream().allMatch(text::equals)).isTrue();
    consumer.close();
    send(classic, text);
    assertThat(drain().equals(List.of(text))).isTrue();
  }

  @Test
  void aMessageThatIsTooLargeCostsOnlyItsSend() throws Exception {
    String text = "x".repeat(9 << 20);
    for (Session session : List.of(classic(), classic("jms.useCompression=true"))) {
      assertThatThrownBy(() -> send(session, text)).hasMessageContaining("maxMessageSize");
      send(session, "small");
    }

    assertThat(drain()).containsExactly("small", "small");
  }

  @Test
  void repliesReachATemporaryQueueOfEitherClient() throws Exception {
    requestAndReply(classic(), own());
    requestAndReply(own(), classic());
    requestAndReply(classic(), classic());
  }

  private void requestAndReply(Session asker, Session answerer) throws JMSException {
    TemporaryQueue replies = asker.createTemporaryQueue();
    MessageConsumer answers = asker.createConsumer(replies);
    Message request = asker.createTextMessage("question");
    request.setJMSReplyTo(replies);
    asker.createProducer(asker.createQueue(name)).send(request);

    try (MessageConsumer requests = consumer(answerer)) {
      Destination replyTo = next(requests).getJMSReplyTo();
      assertThat(replyTo).isInstanceOf(TemporaryQueue.class);
      send(answerer, replyTo, "answer");
      // A program may also pass the name on, and make a queue of it.
      send(answerer, answerer.createQueue(((Queue) replyTo).getQueueName()), "by name");
    }

    assertThat(texts(answers, 2)).containsExactly("answer", "by name");
  }

  @Test
  void aScheduleIsKeptAndRepeated() throws Exception {
    Session session = classic();
    Message message = session.createTextMessage("tick");
    message.setLongProperty("AMQ_SCHEDULED_DELAY", 100);
    message.setLongProperty("AMQ_SCHEDULED_PERIOD", 10);
    message.setIntProperty("AMQ_SCHEDULED_REPEAT", 2);
    long before = System.currentTimeMillis();

    session.createProducer(session.createQueue(name)).send(message);

    assertThat(texts(consumer(session), 3)).containsOnly("tick");
    assertThat(System.currentTimeMillis() - before).isGreaterThanOrEqualTo(100);
  }

  @Test
  void aCompositeReachesEachMemberAndAWildcardEachTopic() throws Exception {
    Session session = classic();
    MessageConsumer wildcard = session.createConsumer(session.createTopic(name + ".>"));

    send(session, session.createQueue(name + ",topic://" + name + ".a.b"), "both");

    assertThat(texts(wildcard, 1)).containsExactly("both");
    assertThat(drain()).containsExactly("both");
  }
}
