package io.spillway.interop.calls;

import static io.spillway.interop.calls.Client.nextText;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.util.List;

/** Names, temporary destinations and reply addresses. */
final class DestinationCases {
  private DestinationCases() {}

  static Cases table() {
    var cases = new Cases();
    names(cases);
    temporariesByName(cases);
    temporaries(cases);
    return cases;
  }

  private static void names(Cases cases) {
    for (String suffix : List.of(" b", "/b", ":b", "..b", "é", "?", "$", "::b")) {
      cases.query(
          "a queue whose name ends in '" + suffix + "'",
          c -> {
            Queue queue = c.session.createQueue(c.name + suffix);
            c.send(queue, "body");
            return c.browse(queue, null);
          });
    }
    cases.query("send to a name with a space at its end", c -> sentAs(c, c.name + " "));
    cases.query("send to a name with queue://", c -> sentAs(c, "queue://" + c.name));
    cases.query(
        "send to a name with an option", c -> sentAs(c, c.name + "?consumer.prefetchSize=1"));
    cases
        .ofClassic()
        .query("send to a list of queues", c -> sentAs(c, c.name + "," + c.name + "b"));
    cases.query("send to a name in capitals", c -> sentAs(c, "CASE" + c.name.substring(4)));
    cases.query(
        "the name of a queue with an option",
        c -> c.session.createQueue("q?consumer.exclusive=true").getQueueName());
    cases.action("a queue named null", c -> c.session.createQueue(null));
    cases.action("a queue with an empty name", c -> c.session.createQueue(""));
    cases.query("a queue as text", c -> c.session.createQueue("q").toString());
    cases.query(
        "queues of one name are equal",
        c -> c.queue.equals(c.session.createQueue(c.queue.getQueueName())));
    cases.query(
        "the destination of a received message",
        c -> c.queue.equals(c.roundTripWith(m -> {}).getJMSDestination()));
    cases.query("a topic to reply to", c -> c.topic.equals(replyTo(c, c.topic)));
    cases.query(
        "a queue of the application's own class",
        c -> {
          Queue own = () -> c.queue.getQueueName();
          c.send(own, "body");
          return c.browse(c.queue, null);
        });
    cases.query(
        "the destination of a message that a wildcard matched",
        c -> {
          MessageConsumer consumer = c.session.createConsumer(c.session.createTopic(c.name + ".*"));
          c.send(c.topic, "body");
          return c.topic.equals(Client.next(consumer).getJMSDestination());
        });
  }

  private static void temporariesByName(Cases cases) {
    cases.query(
        "reply to a temporary queue by its name",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          Session other = c.otherSession(null);
          other
              .createProducer(other.createQueue(temporary.getQueueName()))
              .send(other.createTextMessage("reply"));
          return c.browse(temporary, null);
        });
    cases.query(
        "reply to a temporary topic by its name",
        c -> {
          TemporaryTopic temporary = c.session.createTemporaryTopic();
          MessageConsumer consumer = c.session.createConsumer(temporary);
          Session other = c.otherSession(null);
          other
              .createProducer(other.createTopic(temporary.getTopicName()))
              .send(other.createTextMessage("reply"));
          c.send(temporary, "no reply");
          return nextText(consumer);
        });
    cases.query(
        "reply to a temporary queue by its name, in the application's own class",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          Queue own = temporary::getQueueName;
          c.send(own, "reply");
          return c.browse(temporary, null);
        });
    cases.query(
        "read a temporary queue by its name",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          c.send(temporary, "body");
          return c.browse(c.session.createQueue(temporary.getQueueName()), null);
        });
    cases
        .ofClassic()
        .query(
            "a temporary queue equals the queue of its name",
            c -> {
              TemporaryQueue temporary = c.session.createTemporaryQueue();
              return temporary.equals(c.session.createQueue(temporary.getQueueName()));
            });
    cases
        .ofClassic()
        .action(
            "send to a deleted temporary queue by its name",
            c -> {
              TemporaryQueue temporary = c.session.createTemporaryQueue();
              temporary.delete();
              c.send(c.session.createQueue(temporary.getQueueName()), "reply");
            });
  }

  private static void temporaries(Cases cases) {
    cases.query(
        "a temporary queue to reply to",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          return replyTo(c, temporary) instanceof TemporaryQueue copy && copy.equals(temporary);
        });
    cases.query(
        "delete a received temporary queue, and use the original",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          ((TemporaryQueue) replyTo(c, temporary)).delete();
          c.send(temporary, "reply");
          return c.browse(temporary, null);
        });
    cases.action(
        "delete a received temporary topic",
        c -> ((TemporaryTopic) replyTo(c, c.session.createTemporaryTopic())).delete());
    cases.action(
        "delete a temporary queue twice",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          temporary.delete();
          temporary.delete();
        });
    cases.action(
        "delete a temporary queue that has a consumer",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          c.session.createConsumer(temporary);
          temporary.delete();
        });
    cases.action(
        "delete a temporary queue whose session has closed",
        c -> {
          TemporaryQueue temporary = c.session.createTemporaryQueue();
          c.session.close();
          temporary.delete();
        });
    cases.action(
        "consume from another connection's temporary queue",
        c -> c.otherSession(null).createConsumer(c.session.createTemporaryQueue()));
    cases.action(
        "browse another connection's temporary queue",
        c -> c.browse(c.otherSession(null).createTemporaryQueue(), null));
    cases
        .ofClassic()
        .action(
            "send to a deleted temporary queue",
            c -> {
              TemporaryQueue temporary = c.session.createTemporaryQueue();
              temporary.delete();
              c.send(temporary, "reply");
            });
    cases.action(
        "subscribe durably to a temporary topic",
        c -> {
          Session session = c.otherSession(c.name);
          Topic temporary = session.createTemporaryTopic();
          session.createDurableSubscriber(temporary, "s");
        });
  }

  /** Sends to one name, and returns what the queue with the case's plain name holds. */
  private static List<String> sentAs(Client client, String name) throws JMSException {
    client.send(client.session.createQueue(name), "body");
    return client.browse(client.session.createQueue(client.name), null);
  }

  private static Destination replyTo(Client client, Destination given) throws JMSException {
    return client.roundTripWith(message -> message.setJMSReplyTo(given)).getJMSReplyTo();
  }
}
