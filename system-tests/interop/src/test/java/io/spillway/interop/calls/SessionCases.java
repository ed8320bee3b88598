package io.spillway.interop.calls;

import static io.spillway.interop.calls.Client.nextText;

import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.util.Enumeration;
import java.util.List;

/** Client ids, session modes, producers' arguments, subscriptions and closed objects. */
final class SessionCases {
  private SessionCases() {}

  static Cases table() {
    var cases = new Cases();
    clientIds(cases);
    modes(cases);
    producers(cases);
    consumers(cases);
    subscriptions(cases);
    closedObjects(cases);
    return cases;
  }

  private static void clientIds(Cases cases) {
    cases.query("no client id", c -> c.connect().getClientID() == null);
    cases.action("set a null client id", c -> c.connect().setClientID(null));
    cases.action("set an empty client id", c -> c.connect().setClientID(""));
    cases.action("a client id with odd characters", c -> c.otherSession("a.b c:é/" + c.name));
    cases.action("set a client id after use", c -> c.connection.setClientID(c.name));
    cases.action(
        "set the same client id twice",
        c -> {
          Connection connection = c.connect();
          connection.setClientID(c.name);
          connection.setClientID(c.name);
        });
    cases.action(
        "set a client id after a listener and the metadata",
        c -> {
          Connection connection = c.connect();
          connection.setExceptionListener(e -> {});
          connection.getMetaData();
          connection.setClientID(c.name);
        });
    cases.action(
        "a client id that is taken",
        c -> {
          c.otherSession(c.name);
          c.otherSession(c.name);
        });
  }

  private static void modes(Cases cases) {
    for (int mode : List.of(0, 1, 4, 101, 100, 9, -1)) {
      cases.query(
          "session mode " + mode,
          c -> c.connection.createSession(false, mode).getAcknowledgeMode());
      cases.query(
          "a transacted session of mode " + mode,
          c -> c.connection.createSession(true, mode).getAcknowledgeMode());
    }
    cases.action("commit with no transaction", c -> c.session.commit());
    cases.action("roll back with no transaction", c -> c.session.rollback());
    cases.action("recover automatic acknowledgements", c -> c.session.recover());
    cases.action("recover a transaction", c -> c.connection.createSession(true, 0).recover());
    cases.action("commit nothing", c -> c.connection.createSession(true, 0).commit());
    cases.action("acknowledge a new message", c -> c.session.createMessage().acknowledge());
    cases.action(
        "acknowledge automatically and by hand", c -> c.roundTripWith(m -> {}).acknowledge());
  }

  private static void producers(Cases cases) {
    cases.action("send null", c -> c.session.createProducer(c.queue).send(null));
    cases.action(
        "send nowhere", c -> c.session.createProducer(null).send(c.session.createMessage()));
    cases.action(
        "send to null", c -> c.session.createProducer(null).send(null, c.session.createMessage()));
    cases.action(
        "name a producer's own destination in a send",
        c -> c.session.createProducer(c.queue).send(c.queue, c.session.createMessage()));
    cases.action(
        "name null in a send by a producer that has a destination",
        c -> c.session.createProducer(c.queue).send(null, c.session.createMessage()));
    cases.action(
        "name another destination in a send",
        c -> c.session.createProducer(c.queue).send(c.topic, c.session.createMessage()));
    cases.query(
        "send with priority 10", c -> sent(c, DeliveryMode.PERSISTENT, 10, 0).getJMSPriority());
    cases.query(
        "send with priority -1", c -> sent(c, DeliveryMode.PERSISTENT, -1, 0).getJMSPriority());
    cases.query("send with delivery mode 0", c -> sent(c, 0, 4, 0).getJMSDeliveryMode());
    cases.query(
        "send with a negative time to live",
        c -> sent(c, DeliveryMode.PERSISTENT, 4, -1).getJMSExpiration());
    cases.action("set priority 10", c -> c.session.createProducer(c.queue).setPriority(10));
    cases.action("set delivery mode 0", c -> c.session.createProducer(c.queue).setDeliveryMode(0));
    cases.action(
        "set a negative time to live", c -> c.session.createProducer(c.queue).setTimeToLive(-1));
    cases.action(
        "set a negative delay", c -> c.session.createProducer(c.queue).setDeliveryDelay(-1));
  }

  private static void consumers(Cases cases) {
    cases.action("consume from null", c -> c.session.createConsumer(null));
    cases.action("browse null", c -> c.session.createBrowser(null));
    cases.action(
        "a null listener", c -> c.session.createConsumer(c.queue).setMessageListener(null));
    cases.query(
        "receive with a negative timeout",
        c -> {
          c.send(c.queue, "body");
          c.session.createConsumer(c.queue).receive(-1);
          return "returns";
        });
    cases.query(
        "receive beside a listener",
        c -> {
          MessageConsumer consumer = c.session.createConsumer(c.queue);
          consumer.setMessageListener(m -> {});
          return consumer.receiveNoWait();
        });
    cases.query(
        "receive in a session that has a listener",
        c -> {
          c.session.createConsumer(c.topic).setMessageListener(m -> {});
          return c.session.createConsumer(c.queue).receiveNoWait();
        });
    cases.query(
        "noLocal on a queue",
        c -> {
          MessageConsumer consumer = c.session.createConsumer(c.queue, null, true);
          c.send(c.queue, "local");
          Session other = c.otherSession(null);
          other.createProducer(c.queue).send(other.createTextMessage("remote"));
          return nextText(consumer);
        });
    cases.query(
        "browse before the connection is started",
        c -> {
          c.send(c.queue, "body");
          return c.connect()
              .createSession(false, 1)
              .createBrowser(c.queue)
              .getEnumeration()
              .hasMoreElements();
        });
    cases.query(
        "browse past the end",
        c -> c.session.createBrowser(c.queue).getEnumeration().nextElement());
  }

  private static void subscriptions(Cases cases) {
    cases.action(
        "subscribe durably with no client id",
        c -> c.session.createDurableSubscriber(c.topic, "s"));
    cases.action(
        "a subscription with an empty name",
        c -> c.otherSession(c.name).createDurableSubscriber(c.topic, ""));
    cases.action(
        "a subscription with odd characters",
        c -> c.otherSession(c.name).createDurableSubscriber(c.topic, "a.b c:é"));
    cases.action("unsubscribe from nothing", c -> c.otherSession(c.name).unsubscribe("s"));
    cases.action(
        "unsubscribe with a consumer open",
        c -> {
          Session session = c.otherSession(c.name);
          session.createDurableSubscriber(c.topic, "s");
          session.unsubscribe("s");
        });
    cases.action(
        "two consumers of an unshared subscription",
        c -> {
          Session session = c.otherSession(c.name);
          session.createDurableSubscriber(c.topic, "s");
          session.createDurableSubscriber(c.topic, "s");
        });
    cases.query("subscribe again with an empty selector", c -> resubscribed(c, "", false));
    cases.query("subscribe again with another selector", c -> resubscribed(c, "1 = 1", false));
    cases.query("subscribe again with noLocal", c -> resubscribed(c, null, true));
    cases.action(
        "share a subscription under two selectors",
        c -> {
          c.session.createSharedConsumer(c.topic, c.name, "a = 1");
          c.session.createSharedConsumer(c.topic, c.name, "a = 2");
        });
    cases.action(
        "share a subscription that is not shared",
        c -> {
          Session session = c.otherSession(c.name);
          session.createDurableSubscriber(c.topic, "s").close();
          session.createSharedDurableConsumer(c.topic, "s");
        });
  }

  private static void closedObjects(Cases cases) {
    cases.action("use a closed session", c -> closed(c).createMessage());
    cases.query("the mode of a closed session", c -> closed(c).getAcknowledgeMode());
    cases.query("whether a closed session is transacted", c -> closed(c).getTransacted());
    cases.action("close a session twice", c -> closed(c).close());
    cases.action(
        "stop a closed connection",
        c -> {
          c.connection.close();
          c.connection.stop();
        });
    cases.query(
        "receive from a closed consumer",
        c -> {
          MessageConsumer consumer = c.session.createConsumer(c.queue);
          consumer.close();
          return consumer.receiveNoWait();
        });
    cases.action(
        "close a producer and a consumer after their connection",
        c -> {
          MessageProducer producer = c.session.createProducer(c.queue);
          MessageConsumer consumer = c.session.createConsumer(c.queue);
          c.connection.close();
          producer.close();
          consumer.close();
        });
    cases.query(
        "read a message after its connection has closed",
        c -> {
          Message received = c.roundTripWith(m -> {});
          c.connection.close();
          return received.getBody(String.class);
        });
    cases.action(
        "acknowledge automatically, and by hand after the close",
        c -> {
          Message received = c.roundTripWith(m -> {});
          c.session.close();
          received.acknowledge();
        });
    cases.query(
        "acknowledge after the consumer has closed",
        c -> {
          c.send(c.queue, "body");
          Session session = c.connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
          MessageConsumer consumer = session.createConsumer(c.queue);
          Message received = Client.next(consumer);
          consumer.close();
          received.acknowledge();
          session.close();
          return c.browse(c.queue, null);
        });
    cases.query(
        "go on with a closed browser",
        c -> {
          c.send(c.queue, "body");
          QueueBrowser browser = c.session.createBrowser(c.queue);
          Enumeration<?> messages = browser.getEnumeration();
          browser.close();
          return messages.hasMoreElements();
        });
  }

  private static Session closed(Client client) throws JMSException {
    client.session.close();
    return client.session;
  }

  private static Message sent(Client client, int mode, int priority, long timeToLive)
      throws JMSException {
    Message message = client.session.createMessage();
    client.session.createProducer(client.queue).send(message, mode, priority, timeToLive);
    return message;
  }

  /** Returns whether the first message that arrives was published before or after the change. */
  private static String resubscribed(Client client, String selector, boolean noLocal)
      throws JMSException {
    Session session = client.otherSession(client.name);
    session.createDurableSubscriber(client.topic, "s").close();
    client.send(client.topic, "before");
    MessageConsumer again = session.createDurableSubscriber(client.topic, "s", selector, noLocal);
    client.send(client.topic, "after");
    return nextText(again);
  }
}
