package io.spillway.interop.calls;

import static io.spillway.interop.calls.Client.next;
import static io.spillway.interop.calls.Client.nextText;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.List;

/** Delays, lifetimes, groups, duplicates and redelivery. */
final class DeliveryCases {
  private static final long HOUR = 3_600_000;

  private DeliveryCases() {}

  static Cases table() {
    var cases = new Cases();
    delays(cases);
    groupsAndDuplicates(cases);
    redelivery(cases);
    return cases;
  }

  private static void delays(Cases cases) {
    cases.ofClassic().query("a delay as a property", c -> waiting(c, "AMQ_SCHEDULED_DELAY", HOUR));
    cases.ofClassic().query("a delay as text", c -> waiting(c, "AMQ_SCHEDULED_DELAY", "3600000"));
    cases.query("a delay that is no number", c -> waiting(c, "AMQ_SCHEDULED_DELAY", "soon"));
    cases.query("a negative delay", c -> waiting(c, "AMQ_SCHEDULED_DELAY", -1));
    cases.ofClassic().query("a period", c -> waiting(c, "AMQ_SCHEDULED_PERIOD", HOUR));
    cases.ofClassic().query("a cron entry", c -> waiting(c, "AMQ_SCHEDULED_CRON", "0 0 1 1 *"));
    cases
        .ofArtemis()
        .query(
            "a time of delivery",
            c -> waiting(c, "_AMQ_SCHED_DELIVERY", System.currentTimeMillis() + HOUR));
    cases.query("a past time of delivery", c -> waiting(c, "_AMQ_SCHED_DELIVERY", 1L));
    cases
        .ofClassic()
        .query(
            "a delay as a property, with a time to live",
            c -> {
              Message message = c.text("body", m -> m.setLongProperty("AMQ_SCHEDULED_DELAY", 500));
              long sent = System.currentTimeMillis();
              c.session.createProducer(c.queue).send(message, DeliveryMode.PERSISTENT, 4, HOUR);
              return c.receive(c.queue).getJMSExpiration() >= sent + 500 + HOUR;
            });
    cases.query(
        "a producer's delay, with a time to live",
        c -> {
          MessageProducer producer = c.session.createProducer(c.queue);
          producer.setDeliveryDelay(HOUR);
          Message message = c.session.createMessage();
          producer.send(message, DeliveryMode.PERSISTENT, 4, 2 * HOUR);
          return message.getJMSExpiration() < System.currentTimeMillis() + 2 * HOUR + 1;
        });
    cases
        .ofClassic()
        .query(
            "a received delay",
            c ->
                c.roundTripWith(m -> m.setLongProperty("AMQ_SCHEDULED_DELAY", 1))
                    .propertyExists("AMQ_SCHEDULED_DELAY"));
  }

  private static void groupsAndDuplicates(Cases cases) {
    cases.query("a group stays with its consumer", c -> secondConsumerGets(c, "JMSXGroupID"));
    cases
        .ofArtemis()
        .query("so does a group by Artemis's name", c -> secondConsumerGets(c, "_AMQ_GROUP_ID"));
    cases.ofArtemis().query("a duplicate id", c -> sentTwice(c, "_AMQ_DUPL_ID", "once"));
    cases.query("a duplicate id that is a number", c -> sentTwice(c, "_AMQ_DUPL_ID", 1));
    cases.query("a last-value name on an ordinary queue", c -> sentTwice(c, "_AMQ_LVQ_NAME", "k"));
    cases
        .ofArtemis()
        .query(
            "a duplicate id in a transaction",
            c -> {
              c.send(c.queue, c.text("first", m -> m.setStringProperty("_AMQ_DUPL_ID", "once")));
              Session session = c.connection.createSession(true, 0);
              MessageProducer producer = session.createProducer(c.queue);
              producer.send(c.text("second", m -> m.setStringProperty("_AMQ_DUPL_ID", "once")));
              producer.send(session.createTextMessage("third"));
              session.commit();
              return c.browse(c.queue, null);
            });
  }

  private static void redelivery(Cases cases) {
    cases.query(
        "the count after a recover",
        c -> {
          c.send(c.queue, "body");
          Session session = c.connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
          MessageConsumer consumer = session.createConsumer(c.queue);
          next(consumer);
          session.recover();
          Message again = next(consumer);
          return List.of(again.getJMSRedelivered(), again.getIntProperty("JMSXDeliveryCount"));
        });
    cases.query(
        "forward a redelivered message",
        c -> {
          c.send(c.queue, "body");
          Session session = c.connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
          next(session.createConsumer(c.queue));
          session.close();
          return c.roundTrip(c.receive(c.queue)).getIntProperty("JMSXDeliveryCount");
        });
  }

  /** Returns which comes first: a message with a property, or a plain one that follows it. */
  private static String waiting(Client client, String property, Object value) throws JMSException {
    client.send(client.queue, client.text("at once", m -> m.setObjectProperty(property, value)));
    client.send(client.queue, "held back");
    return nextText(client.session.createConsumer(client.queue));
  }

  private static List<String> sentTwice(Client client, String property, Object value)
      throws JMSException {
    for (String body : List.of("first", "second")) {
      client.send(client.queue, client.text(body, m -> m.setObjectProperty(property, value)));
    }
    return client.browse(client.queue, null);
  }

  /** Gives a group to one consumer, and returns what another gets of it and of an ungrouped one. */
  private static String secondConsumerGets(Client client, String property) throws JMSException {
    MessageConsumer owner = client.session.createConsumer(client.queue, "grouped");
    Client.Edit grouped =
        message -> {
          message.setStringProperty(property, "g");
          message.setBooleanProperty("grouped", true);
        };
    client.send(client.queue, client.text("the group's", grouped));
    next(owner);
    MessageConsumer other = client.otherSession(null).createConsumer(client.queue);
    client.send(client.queue, client.text("the group's", grouped));
    client.send(client.queue, client.text("the group's", grouped));
    client.send(client.queue, "the ungrouped");
    return nextText(other);
  }
}
