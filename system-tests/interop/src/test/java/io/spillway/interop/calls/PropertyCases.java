package io.spillway.interop.calls;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Headers, properties, and the names by which the peers reach one through the other. */
final class PropertyCases {
  private PropertyCases() {}

  static Cases table() {
    var cases = new Cases();
    headersSetAsProperties(cases);
    headersReadAsProperties(cases);
    headers(cases);
    groupProperties(cases);
    namesAndValues(cases);
    conversions(cases);
    reuse(cases);
    return cases;
  }

  private static void headersSetAsProperties(Cases cases) {
    cases.query(
        "set JMSCorrelationID as a property",
        c -> with(c, "JMSCorrelationID", "42").getJMSCorrelationID());
    cases.query(
        "set JMSCorrelationID as a number",
        c -> with(c, "JMSCorrelationID", 42).getJMSCorrelationID());
    cases.query("set JMSType as a property", c -> with(c, "JMSType", "order").getJMSType());
    cases.query(
        "set JMSReplyTo as a property", c -> with(c, "JMSReplyTo", "replies").getJMSReplyTo());
    cases.query(
        "set JMSReplyTo as a property that names a topic",
        c -> with(c, "JMSReplyTo", "topic://replies").getJMSReplyTo());
    cases.query("set JMSPriority as a property", c -> with(c, "JMSPriority", 9).getJMSPriority());
    cases
        .ofClassic()
        .query(
            "set JMSPriority as a property, and send with the message's priority",
            c -> {
              Message message = c.text("body", m -> m.setIntProperty("JMSPriority", 9));
              c.session
                  .createProducer(c.queue)
                  .send(message, DeliveryMode.PERSISTENT, message.getJMSPriority(), 0);
              return c.receive(c.queue).getJMSPriority();
            });
    cases.query(
        "set JMSExpiration as a property", c -> with(c, "JMSExpiration", 5L).getJMSExpiration());
    cases.query(
        "set JMSDeliveryMode as a property",
        c -> with(c, "JMSDeliveryMode", "NON_PERSISTENT").getJMSDeliveryMode());
    cases.query(
        "set JMSXDeliveryCount",
        c -> with(c, "JMSXDeliveryCount", 5).getIntProperty("JMSXDeliveryCount"));
    cases.query(
        "a header that was set as a property is listed",
        c -> names(with(c, "JMSCorrelationID", "42")).contains("JMSCorrelationID"));
    cases.query(
        "set JMSCorrelationID as a property, then as a header",
        c ->
            c.roundTripWith(
                    m -> {
                      m.setStringProperty("JMSCorrelationID", "first");
                      m.setJMSCorrelationID("second");
                    })
                .getStringProperty("JMSCorrelationID"));
    cases.query(
        "set JMSCorrelationID as a JMSProducer's property",
        c -> {
          c.context().createProducer().setProperty("JMSCorrelationID", "42").send(c.queue, "body");
          return c.receive(c.queue).getJMSCorrelationID();
        });
  }

  private static void headersReadAsProperties(Cases cases) {
    Client.Edit headers =
        m -> {
          m.setJMSCorrelationID("42");
          m.setJMSType("order");
        };
    for (String name :
        List.of(
            "JMSCorrelationID",
            "JMSType",
            "JMSPriority",
            "JMSDeliveryMode",
            "JMSExpiration",
            "JMSRedelivered",
            "JMSReplyTo",
            "JMSXDeliveryCount",
            "JMSXGroupID",
            "JMSXUserID")) {
      cases
          .ofClassic()
          .query("read " + name, c -> c.roundTripWith(headers).getStringProperty(name));
      cases.ofClassic().query(name + " exists", c -> c.roundTripWith(headers).propertyExists(name));
    }
    cases.query("read JMSPriority as an int", c -> plain(c).getIntProperty("JMSPriority"));
    cases.query("read JMSTimestamp as a long", c -> plain(c).getLongProperty("JMSTimestamp") > 0);
    cases.query("read JMSExpiration as a long", c -> plain(c).getLongProperty("JMSExpiration"));
    cases.query(
        "read JMSMessageID", c -> plain(c).getStringProperty("JMSMessageID").substring(0, 3));
    cases.query(
        "read JMSDestination", c -> plain(c).getStringProperty("JMSDestination").substring(0, 8));
    cases.query("read JMSXGroupSeq as an int", c -> plain(c).getIntProperty("JMSXGroupSeq"));
    cases.query(
        "read JMSXDeliveryCount before a send",
        c -> c.session.createMessage().getIntProperty("JMSXDeliveryCount"));
    cases.query("list the properties of a plain message", c -> names(plain(c)));
  }

  private static void headers(Cases cases) {
    cases.query(
        "a correlation id in bytes",
        c ->
            c.roundTripWith(m -> m.setJMSCorrelationIDAsBytes(new byte[] {1, -1}))
                .getJMSCorrelationIDAsBytes());
    cases.query(
        "a correlation id in bytes, read as text",
        c ->
            c.roundTripWith(m -> m.setJMSCorrelationIDAsBytes(new byte[] {65}))
                .getJMSCorrelationID());
    cases.query(
        "an empty correlation id",
        c -> c.roundTripWith(m -> m.setJMSCorrelationID("")).getJMSCorrelationID());
    cases.query("an empty type", c -> c.roundTripWith(m -> m.setJMSType("")).getJMSType());
    cases.query(
        "a message id that the sender set",
        c ->
            c.roundTripWith(m -> m.setJMSMessageID("ID:mine")).getJMSMessageID().equals("ID:mine"));
    cases.query(
        "disabled message ids",
        c -> {
          MessageProducer producer = c.session.createProducer(c.queue);
          producer.setDisableMessageID(true);
          producer.send(c.session.createMessage());
          return c.receive(c.queue).getJMSMessageID() == null;
        });
    cases.query(
        "disabled timestamps",
        c -> {
          MessageProducer producer = c.session.createProducer(c.queue);
          producer.setDisableMessageTimestamp(true);
          producer.send(c.session.createMessage());
          return c.receive(c.queue).getJMSTimestamp();
        });
    cases.query(
        "the headers of a new message",
        c -> {
          Message m = c.session.createMessage();
          return Arrays.asList(
              m.getJMSMessageID(),
              m.getJMSDestination(),
              m.getJMSPriority(),
              m.getJMSDeliveryMode());
        });
    cases.query(
        "change a received message's headers",
        c -> {
          Message received = plain(c);
          received.setJMSCorrelationID("42");
          received.setJMSReplyTo(c.queue);
          return ((Queue) c.roundTrip(received).getJMSReplyTo())
              .getQueueName()
              .equals(c.queue.getQueueName());
        });
    cases.query(
        "clearProperties and the headers",
        c -> {
          Message received = c.roundTripWith(m -> m.setJMSCorrelationID("42"));
          received.clearProperties();
          return received.getJMSCorrelationID();
        });
  }

  private static void groupProperties(Cases cases) {
    cases
        .ofArtemis()
        .query(
            "set _AMQ_GROUP_ID, and read JMSXGroupID",
            c -> with(c, "_AMQ_GROUP_ID", "g").getStringProperty("JMSXGroupID"));
    cases
        .ofArtemis()
        .query(
            "set _AMQ_GROUP_ID, and read it",
            c -> with(c, "_AMQ_GROUP_ID", "g").getStringProperty("_AMQ_GROUP_ID"));
    cases
        .ofArtemis()
        .query(
            "set JMSXGroupID, and read _AMQ_GROUP_ID",
            c -> with(c, "JMSXGroupID", "g").getStringProperty("_AMQ_GROUP_ID"));
    cases
        .ofArtemis()
        .query("set _AMQ_GROUP_ID, and list", c -> names(with(c, "_AMQ_GROUP_ID", "g")));
    cases
        .ofArtemis()
        .query(
            "set _AMQ_GROUP_SEQUENCE, and read JMSXGroupSeq",
            c -> with(c, "_AMQ_GROUP_SEQUENCE", 3).getIntProperty("JMSXGroupSeq"));
    cases.query(
        "a group id that is a number", c -> typed(with(c, "JMSXGroupID", 7), "JMSXGroupID"));
    cases.query(
        "a group sequence that is text", c -> typed(with(c, "JMSXGroupSeq", "-1"), "JMSXGroupSeq"));
    cases.query(
        "a group sequence that is a long",
        c -> with(c, "JMSXGroupSeq", 3L).getIntProperty("JMSXGroupSeq"));
    cases.query("a null group id", c -> typed(with(c, "JMSXGroupID", null), "JMSXGroupID"));
    cases.query("set JMSXUserID", c -> typed(with(c, "JMSXUserID", "bob"), "JMSXUserID"));
  }

  private static void namesAndValues(Cases cases) {
    for (String name :
        List.of(
            "a-b", "a.b", "a b", "1a", "größe", "$", "NOT", "JMSFoo", "JMSXFoo", "JMS_foo", "")) {
      cases.query(
          "a property named '" + name + "'", c -> with(c, name, "v").getStringProperty(name));
    }
    cases.action("set a property named null", c -> with(c, null, "v"));
    cases.query("read a property named null", c -> plain(c).getStringProperty(null));
    cases.query("ask for a property named null", c -> plain(c).propertyExists(null));
    cases.query("a null value exists", c -> with(c, "p", null).propertyExists("p"));
    cases.query(
        "a long string", c -> with(c, "p", "é".repeat(70_000)).getStringProperty("p").length());
    Map.<String, Object>of(
            "empty",
            "",
            "NUL and an emoji",
            "\0😀",
            "NaN",
            Double.NaN,
            "a Character",
            'c',
            "a BigDecimal",
            BigDecimal.ONE,
            "a list",
            List.of(1),
            "a map",
            Map.of("k", 1))
        .forEach(
            (what, value) ->
                cases.query("a value: " + what, c -> with(c, "p", value).getStringProperty("p")));
    cases.query("a value: bytes", c -> with(c, "p", new byte[] {1}).getObjectProperty("p"));
  }

  private static void conversions(Cases cases) {
    Map<String, Getter> getters =
        Map.of(
            "boolean", Message::getBooleanProperty,
            "byte", Message::getByteProperty,
            "int", Message::getIntProperty,
            "long", Message::getLongProperty,
            "float", Message::getFloatProperty,
            "double", Message::getDoubleProperty,
            "String", Message::getStringProperty);
    getters.forEach(
        (type, getter) -> {
          for (Object value :
              Arrays.asList(null, true, (short) 1, 2L, 0.1f, 0.1, "7", " 7", "TRUE")) {
            String from =
                value == null ? "null" : value.getClass().getSimpleName() + " '" + value + "'";
            cases.query(
                "read " + from + " as " + type,
                c -> getter.get(c.text("body", m -> m.setObjectProperty("p", value)), "p"));
          }
        });
  }

  private static void reuse(Cases cases) {
    cases.action("set a property of a received message", c -> plain(c).setIntProperty("p", 1));
    cases.action(
        "set JMSCorrelationID as a property of a received message",
        c -> plain(c).setStringProperty("JMSCorrelationID", "42"));
    cases.query(
        "change a message after its send, and send it again",
        c -> {
          Message message = c.text("body", m -> m.setIntProperty("p", 1));
          c.send(c.queue, message);
          message.setIntProperty("p", 2);
          c.send(c.queue, message);
          return c.receive(c.queue).getIntProperty("p") + c.receive(c.queue).getIntProperty("p");
        });
    cases.query(
        "forward a received message", c -> c.roundTrip(with(c, "p", "v")).getStringProperty("p"));
    cases.query(
        "copy every property to a new message",
        c -> {
          Message received = with(c, "JMSXGroupID", "g");
          Message copy = c.session.createMessage();
          for (String name : names(received)) {
            copy.setObjectProperty(name, received.getObjectProperty(name));
          }
          return c.roundTrip(copy).getStringProperty("JMSXGroupID");
        });
  }

  private interface Getter {
    @Nullable Object get(Message message, String name) throws JMSException;
  }

  private static Message plain(Client client) throws JMSException {
    return client.roundTripWith(message -> {});
  }

  private static Message with(Client client, @Nullable String name, @Nullable Object value)
      throws JMSException {
    return client.roundTripWith(message -> message.setObjectProperty(name, value));
  }

  private static String typed(Message message, String name) throws JMSException {
    Object value = message.getObjectProperty(name);
    return value == null ? "null" : value.getClass().getSimpleName() + " " + value;
  }

  private static List<String> names(Message message) throws JMSException {
    Enumeration<?> names = message.getPropertyNames();
    return Collections.list(names).stream().map(String::valueOf).sorted().toList();
  }
}
