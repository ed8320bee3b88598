package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQXAConnectionFactory;

/** Short ways to use ActiveMQ Classic's own client on the test's listener. */
abstract class OpenWireFixture extends RemoteFixture {
  /** What the clients' exception listeners have been told. */
  final List<JMSException> failures = new CopyOnWriteArrayList<>();

  static ActiveMQXAConnectionFactory xaFactory(String url) {
    return quick(new ActiveMQXAConnectionFactory(url));
  }

  private static <T extends ActiveMQConnectionFactory> T quick(T factory) {
    factory.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
    factory.getRedeliveryPolicy().setRedeliveryDelay(0);
    return factory;
  }

  /** Returns a started connection. */
  final ActiveMQConnection classicAt(String url, String user, String clientId) throws JMSException {
    var factory = quick(new ActiveMQConnectionFactory(url));
    factory.setClientID(clientId);
    var connection = (ActiveMQConnection) factory.createConnection(user, "secret of " + user);
    closeLater(() -> closeQuietly(connection));
    connection.setExceptionListener(failures::add);
    connection.start();
    return connection;
  }

  private static void closeQuietly(Connection connection) {
    try {
      connection.close();
    } catch (JMSException e) {
      // The test has ended its link.
    }
  }

  final ActiveMQConnection classic(String options) throws JMSException {
    return classicAt(listener.url() + "?" + options, null, null);
  }

  final Session classicSession(String options, int mode) throws JMSException {
    return classic(options).createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  final Session classicSession(int mode) throws JMSException {
    return classicSession("", mode);
  }

  static TextMessage next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("a message").isNotNull();
    return (TextMessage) message;
  }

  static List<String> texts(MessageConsumer consumer, int count) throws JMSException {
    List<String> texts = new ArrayList<>();
    while (texts.size() < count) {
      texts.add(next(consumer).getText());
    }
    return texts;
  }

  /** Returns once the broker has handled all that a session's connection has sent. */
  static void roundTrip(Session session) throws JMSException {
    session.createTemporaryQueue().delete();
  }
}
