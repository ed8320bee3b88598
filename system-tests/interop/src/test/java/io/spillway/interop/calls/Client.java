package io.spillway.interop.calls;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one case has of one provider: a started connection, a session, and names of its own. */
final class Client {
  private static final long ARRIVAL_MILLIS = 20_000;

  final String name;
  final Connection connection;
  final Session session;
  final Queue queue;
  final Topic topic;

  private final ConnectionFactory factory;
  private final List<AutoCloseable> opened = new ArrayList<>();

  /** Something that a case does to a message before it is sent. */
  interface Edit {
    void apply(Message message) throws JMSException;
  }

  Client(ConnectionFactory factory, String name) throws JMSException {
    this.factory = factory;
    this.name = name;
    connection = connect();
    connection.start();
    session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
    queue = session.createQueue(name + ".queue");
    topic = session.createTopic(name + ".topic");
  }

  /** Opens another connection, which nothing has used yet. */
  Connection connect() throws JMSException {
    Connection another = factory.createConnection();
    opened.add(another);
    return another;
  }

  /** Opens a session on another started connection, which may have a client id. */
  Session otherSession(@Nullable String clientId) throws JMSException {
    Connection another = connect();
    if (clientId != null) {
      another.setClientID(clientId);
    }
    another.start();
    return another.createSession(false, Session.AUTO_ACKNOWLEDGE);
  }

  JMSContext context() {
    JMSContext context = factory.createContext();
    opened.add(context);
    return context;
  }

  TextMessage text(String body, Edit edit) throws JMSException {
    TextMessage message = session.createTextMessage(body);
    edit.apply(message);
    return message;
  }

  void send(Destination to, String body) throws JMSException {
    send(to, session.createTextMessage(body));
  }

  void send(Destination to, Message message) throws JMSException {
    session.createProducer(to).send(message);
  }

  /** Sends a message through the case's queue, and returns it as it arrives. */
  <T extends Message> T roundTrip(T message) throws JMSException {
    send(queue, message);
    @SuppressWarnings("unchecked") // A message keeps its interface.
    T received = (T) receive(queue);
    return received;
  }

  Message roundTripWith(Edit edit) throws JMSException {
    return roundTrip(text("body", edit));
  }

  Message receive(Destination from) throws JMSException {
    try (MessageConsumer consumer = session.createConsumer(from)) {
      return next(consumer);
    }
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(ARRIVAL_MILLIS);
    if (message == null) {
      throw new AssertionError("No message arrived.");
    }
    return message;
  }

  static String nextText(MessageConsumer consumer) throws JMSException {
    return ((TextMessage) next(consumer)).getText();
  }

  /** Returns the bodies that wait in a queue, which takes no timeout to find that none do. */
  List<String> browse(Queue browsed, @Nullable String selector) throws JMSException {
    List<String> bodies = new ArrayList<>();
    Enumeration<?> messages = session.createBrowser(browsed, selector).getEnumeration();
    for (Object message : Collections.list(messages)) {
      bodies.add(((TextMessage) message).getText());
    }
    Collections.sort(bodies);
    return bodies;
  }

  void close() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }
}
