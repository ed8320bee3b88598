package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.io.IOException;
import org.apache.qpid.jms.JmsConnectionFactory;

/** Short ways to use Qpid JMS, and a client that sends single frames, on the test's listener. */
abstract class AmqpFixture extends RemoteFixture {
  /** Returns a started connection. A user's password follows from the name. */
  final Connection qpidAt(int port, String options, String user) throws JMSException {
    var factory = new JmsConnectionFactory("amqp://127.0.0.1:" + port + "?" + options);
    Connection connection =
        closeLater(factory.createConnection(user, user == null ? null : "secret of " + user));
    connection.start();
    return connection;
  }

  final Session qpid(String options, int mode) throws JMSException {
    return qpidAt(listener.port(), options, null).createSession(mode);
  }

  final Session qpid(int mode) throws JMSException {
    return qpid("", mode);
  }

  /** Returns a client that has opened its connection and one session. */
  final RawAmqpClient raw() throws IOException {
    return closeLater(new RawAmqpClient(listener.port())).open().begin(Integer.MAX_VALUE);
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    Message message = consumer.receive(PATIENCE_MILLIS);
    assertThat(message).as("a message").isNotNull();
    return message;
  }
}
