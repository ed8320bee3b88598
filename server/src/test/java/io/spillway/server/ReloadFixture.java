package io.spillway.server;

import io.spillway.admin.ReloadReport;
import io.spillway.broker.audit.Actor;
import io.spillway.config.BrokerUrl;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.qpid.jms.JmsConnectionFactory;

/** A listener whose settings a test can replace. */
abstract class ReloadFixture extends LoginFixture {
  enum Protocol {
    SPILLWAY,
    OPENWIRE,
    AMQP
  }

  /** Sets what the next reload will read, in place of what {@link #start} was given. */
  final void write(String settings) {
    String url =
        "vm://any?port=0&journalFileSize=1MB&dataDir=%s&%s"
            .formatted(directory.resolve("data"), settings);
    listener.server().readSettingsFrom(taker -> taker.accept(BrokerUrl.parse(url).settings()));
  }

  final ReloadReport reload(String settings) {
    write(settings);
    return listener.server().reload(new Actor("test", ""));
  }

  final Connection logIn(Protocol protocol, String user, String password) throws JMSException {
    ConnectionFactory factory =
        switch (protocol) {
          case SPILLWAY -> closeLater(new SpillwayConnectionFactory(listener.url()));
          case OPENWIRE -> new ActiveMQConnectionFactory(listener.url());
          case AMQP -> new JmsConnectionFactory("amqp://127.0.0.1:" + listener.port());
        };
    Connection connection = factory.createConnection(user, password);
    closeLater(() -> closeEvenIfLost(connection));
    connection.start();
    return connection;
  }

  private static void closeEvenIfLost(Connection connection) {
    try {
      connection.close();
    } catch (JMSException expected) {
      // Classic's client throws if the broker has closed the connection first.
    }
  }
}
