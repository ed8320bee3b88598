package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.spillway.message.BodyType;
import io.spillway.server.StompClient.Frame;
import jakarta.jms.BytesMessage;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.proton.amqp.Binary;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each type of body and of property, from each protocol to each. */
@Tag("slow")
class ProtocolMatrixTest extends StompFixture {
  private static final String TEXT = "héllo 😀";
  private static final byte[] BYTES = {0, -1, 2};
  private static final long EXPIRY_MILLIS = 3_600_000;

  /** The types that JMS allows a property. */
  private static final List<Object> VALUES =
      List.of(true, (byte) -1, (short) 2, 3, 1L << 40, 1.5f, -2.25, TEXT);

  private static final List<BodyType> BODY_TYPES = List.of(BodyType.values());

  /** The protocols that have a JMS client. */
  enum Jms {
    SPILLWAY,
    OPENWIRE,
    AMQP
  }

  @BeforeEach
  void startTheListener() {
    start("");
  }

  private Session sessionOver(Jms protocol) throws JMSException {
    Connection connection =
        switch (protocol) {
          case SPILLWAY -> connect(listener.url());
          case OPENWIRE -> classic("");
          case AMQP ->
              closeLater(
                  new JmsConnectionFactory("amqp://127.0.0.1:" + listener.port())
                      .createConnection());
        };
    connection.start();
    return connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  private static String nameOf(Object value) {
    return "a" + value.getClass().getSimpleName();
  }

  /** Returns what a map or a stream may hold, which is two types more. */
  private static List<Object> contents() {
    return Stream.concat(VALUES.stream(), Stream.of('é', BYTES)).toList();
  }

  private static Message create(Session session, BodyType type) throws JMSException {
    return switch (type) {
      case NONE -> session.createMessage();
      case TEXT -> session.createTextMessage(TEXT);
      case OBJECT -> session.createObjectMessage(TEXT);
      case BYTES -> {
        BytesMessage bytes = session.createBytesMessage();
        bytes.writeBytes(BYTES);
        yield bytes;
      }
      case MAP -> {
        MapMessage map = session.createMapMessage();
        for (Object value : contents()) {
          map.setObject(nameOf(value), value);
        }
        yield map;
      }
      case STREAM -> {
        StreamMessage stream = session.createStreamMessage();
        for (Object value : contents()) {
          stream.writeObject(value);
        }
        yield stream;
      }
    };
  }

  /** Returns the name of a message's type, and then its values. */
  private static List<Object> bodyOf(Message message) throws JMSException {
    List<Object> values = new ArrayList<>();
    if (message instanceof TextMessage text) {
      values.addAll(List.of(BodyType.TEXT, text.getText()));
    } else if (message instanceof ObjectMessage object) {
      values.addAll(List.of(BodyType.OBJECT, object.getObject()));
    } else if (message instanceof BytesMessage bytes) {
      byte[] body = new byte[(int) bytes.getBodyLength()];
      bytes.readBytes(body);
      values.addAll(List.of(BodyType.BYTES, body));
    } else if (message instanceof MapMessage map) {
      values.add(BodyType.MAP);
      for (Object value : contents()) {
        values.add(map.getObject(nameOf(value)));
      }
    } else if (message instanceof StreamMessage stream) {
      values.add(BodyType.STREAM);
      for (int left = contents().size(); left > 0; left--) {
        values.add(stream.readObject());
      }
    } else {
      values.add(BodyType.NONE);
    }
    return values;
  }

  private static void assertBody(Message message, BodyType type, String route) throws JMSException {
    List<Object> values =
        switch (type) {
          case NONE -> List.of();
          case TEXT, OBJECT -> List.of(TEXT);
          case BYTES -> List.of((Object) BYTES);
          case MAP, STREAM -> contents();
        };
    assertThat(bodyOf(message))
        .as(route)
        .containsExactlyElementsOf(Stream.concat(Stream.of(type), values.stream()).toList());
  }

  /** An AMQP client sees a topic's name with its scheme, so that a plain client can reply to it. */
  private static void assertHeaders(Message message, long expiration, String route)
      throws JMSException {
    assertThat(
            List.of(
                message.getJMSDeliveryMode(),
                message.getJMSPriority(),
                message.getJMSExpiration(),
                message.getJMSCorrelationID(),
                message.getJMSType(),
                ((Topic) message.getJMSReplyTo()).getTopicName().replace("topic://", ""),
                message.getStringProperty("JMSXGroupID")))
        .as(route)
        .containsExactly(
            DeliveryMode.PERSISTENT, 7, expiration, "order-7", "order", "back", "north");
  }

  /** Sends one message of each body type, and returns them. */
  private static List<Message> sendEach(Session session, String queue) throws JMSException {
    List<Message> sent = new ArrayList<>();
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    for (BodyType type : BODY_TYPES) {
      Message message = create(session, type);
      for (Object value : VALUES) {
        message.setObjectProperty(nameOf(value), value);
      }
      message.setObjectProperty("nothing", null);
      message.setStringProperty("JMSXGroupID", "north");
      message.setJMSCorrelationID("order-7");
      message.setJMSType("order");
      message.setJMSReplyTo(session.createTopic("back"));
      producer.send(message, DeliveryMode.PERSISTENT, 7, EXPIRY_MILLIS);
      sent.add(message);
    }
    return sent;
  }

  @ParameterizedTest
  @EnumSource
  void betweenJmsClientsEverythingKeepsItsType(Jms from) throws JMSException {
    Session sender = sessionOver(from);
    for (Jms to : Jms.values()) {
      MessageConsumer consumer = consumer(sessionOver(to), to.name());
      Iterator<Message> sent = sendEach(sender, to.name()).iterator();
      for (BodyType type : BODY_TYPES) {
        String route = type + " from " + from + " to " + to;
        Message original = sent.next();
        Message message = consumer.receive(PATIENCE_MILLIS);
        assertBody(message, type, route);
        assertHeaders(message, original.getJMSExpiration(), route);
        assertThat(message.getJMSMessageID()).as(route).isEqualTo(original.getJMSMessageID());
        for (Object value : VALUES) {
          assertThat(message.getObjectProperty(nameOf(value))).as(route).isEqualTo(value);
        }
        assertThat(message.getObjectProperty("nothing")).as(route).isNull();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void toStompEverythingBecomesTextOrBytes(Jms from) throws Exception {
    StompClient client = subscriber("q", "auto");
    Iterator<Message> sent = sendEach(sessionOver(from), "q").iterator();
    for (BodyType type : BODY_TYPES) {
      Frame frame = client.read();
      Message original = sent.next();
      switch (type) {
        case NONE -> assertThat(frame.body()).isEmpty();
        case TEXT -> assertThat(frame.text()).isEqualTo(TEXT);
        case BYTES -> assertThat(frame.body()).isEqualTo(BYTES);
        case OBJECT ->
            assertThat(new ObjectInputStream(new ByteArrayInputStream(frame.body())).readObject())
                .isEqualTo(TEXT);
        case MAP, STREAM ->
            assertThat(new ObjectMapper().readTree(frame.body()))
                .map(JsonNode::toString)
                .containsExactlyInAnyOrder(
                    "true",
                    "-1",
                    "2",
                    "3",
                    "1099511627776",
                    "1.5",
                    "-2.25",
                    '"' + TEXT + '"',
                    "\"é\"",
                    "\"AP8C\"");
      }
      assertThat(frame.headers().containsKey("content-length"))
          .isEqualTo(type == BodyType.BYTES || type == BodyType.OBJECT);
      assertThat(frame.headers())
          .containsAllEntriesOf(
              Map.of(
                  "persistent",
                  "true",
                  "priority",
                  "7",
                  "correlation-id",
                  "order-7",
                  "type",
                  "order",
                  "reply-to",
                  "/topic/back",
                  "JMSXGroupID",
                  "north",
                  "nothing",
                  "null"))
          .containsEntry("message-id", original.getJMSMessageID().replace(":", "\\c"))
          .containsEntry("expires", Long.toString(original.getJMSExpiration()));
      VALUES.forEach(
          value -> assertThat(frame.headers()).containsEntry(nameOf(value), value.toString()));
    }
  }

  /** Sends text, bytes and a map, which are all that STOMP can express. */
  private void sendOverStomp(long expiration) throws IOException {
    List<String> headers =
        new ArrayList<>(
            List.of(
                "destination:/queue/q",
                "persistent:true",
                "priority:7",
                "expires:" + expiration,
                "correlation-id:order-7",
                "type:order",
                "reply-to:/topic/back",
                "JMSXGroupID:north"));
    VALUES.forEach(value -> headers.add(nameOf(value) + ":" + value));
    List<String> types =
        List.of(
            "boolean",
            "byte",
            "short",
            "int",
            "long",
            "float",
            "double",
            "string",
            "char",
            "byte-array");
    var map = new StringBuilder("<map>");
    for (int i = 0; i < types.size(); i++) {
      Object value = contents().get(i);
      map.append(
          "<entry><string>%s</string><%s>%s</%2$s></entry>"
              .formatted(nameOf(value), types.get(i), value instanceof byte[] ? "AP8C" : value));
    }
    String common = String.join("\n", headers);
    StompClient client = stomp();
    client.write("SEND", TEXT, common);
    client.write("SEND", BYTES, common, "content-length:" + BYTES.length);
    client.write("SEND", map + "</map>", common, "transformation:jms-map-xml");
    client.call("DISCONNECT");
  }

  @ParameterizedTest
  @EnumSource
  void fromStompEachHeaderIsTextThatJmsCanConvert(Jms to) throws Exception {
    long expiration = System.currentTimeMillis() + EXPIRY_MILLIS;
    sendOverStomp(expiration);
    MessageConsumer consumer = consumer(sessionOver(to), "q");
    for (BodyType type : List.of(BodyType.TEXT, BodyType.BYTES, BodyType.MAP)) {
      Message message = consumer.receive(PATIENCE_MILLIS);
      assertBody(message, type, type.name());
      assertHeaders(message, expiration, type.name());
      assertThat(
              List.of(
                  message.getBooleanProperty("aBoolean"),
                  message.getByteProperty("aByte"),
                  message.getShortProperty("aShort"),
                  message.getIntProperty("aInteger"),
                  message.getLongProperty("aLong"),
                  message.getFloatProperty("aFloat"),
                  message.getDoubleProperty("aDouble"),
                  message.getObjectProperty("aString")))
          .isEqualTo(VALUES);
    }
  }

  @Test
  void betweenStompClientsBodiesAndHeadersAreUnchanged() throws IOException {
    sendOverStomp(0);
    List<Frame> frames = subscriber("q", "auto").read(3);
    assertThat(frames.get(0).text()).isEqualTo(TEXT);
    assertThat(frames.get(1).body()).isEqualTo(BYTES);
    assertThat(frames.get(2).text())
        .startsWith("<map><entry><string>aBoolean</string><boolean>true</boolean></entry>")
        .endsWith("<byte-array>AP8C</byte-array></entry></map>");
    for (Frame frame : frames) {
      VALUES.forEach(
          value -> assertThat(frame.headers()).containsEntry(nameOf(value), value.toString()));
    }
  }

  @Test
  void propertiesOfTypesThatJmsLacksReachEveryProtocol() throws Exception {
    Session classic = sessionOver(Jms.OPENWIRE);
    var message = (ActiveMQMessage) classic.createMessage();
    Map<String, Object> nested = Map.of("lines", List.of(1, "two"));
    message.setProperty("letter", 'x');
    message.setProperty("raw", BYTES);
    message.setProperty("nested", nested);
    classic.createProducer(classic.createQueue("SPILLWAY,OPENWIRE,AMQP,STOMP")).send(message);
    for (Jms to : Jms.values()) {
      Message received = consumer(sessionOver(to), to.name()).receive(PATIENCE_MILLIS);
      Object raw = received.getObjectProperty("raw");
      assertThat(to == Jms.SPILLWAY ? ((List<?>) raw).get(0) : raw)
          .as(to.name())
          .satisfiesAnyOf(
              it -> assertThat(it).isEqualTo(BYTES),
              it -> assertThat(it).isEqualTo(new Binary(BYTES)));
      assertThat(received.getObjectProperty("letter"))
          .as(to.name())
          .isEqualTo(to == Jms.SPILLWAY ? "x" : 'x');
      assertThat(received.getObjectProperty("nested")).as(to.name()).hasToString(nested.toString());
    }
    assertThat(subscriber("STOMP", "auto").read().headers())
        .containsAllEntriesOf(Map.of("letter", "x", "raw", "00ff02", "nested", "{lines=[1, two]}"))
        .doesNotContainKey("JMS_Spillway_WrappedProperties");
  }
}
