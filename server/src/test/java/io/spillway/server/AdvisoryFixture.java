package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Short ways to subscribe to advisories, and to read them. */
abstract class AdvisoryFixture extends RemoteFixture {
  final Connection connectAs(String user) throws JMSException {
    return connect(listener.url() + "?user=" + user + "&password=secret-of-" + user);
  }

  static MessageConsumer watch(Session session, String topic) throws JMSException {
    return session.createConsumer(session.createTopic("ActiveMQ.Advisory." + topic));
  }

  static Message next(MessageConsumer advisories) throws JMSException {
    Message advisory = advisories.receive(PATIENCE_MILLIS);
    assertThat(advisory).as("an advisory").isNotNull();
    return advisory;
  }

  /** Returns the next advisory's event, and then the values of some of its properties. */
  static String next(MessageConsumer advisories, String... properties) throws JMSException {
    Message advisory = next(advisories);
    var line = new StringJoiner(" ").add(advisory.getStringProperty("event"));
    for (String name : properties) {
      line.add(String.valueOf(advisory.getObjectProperty(name)));
    }
    return line.toString();
  }

  static List<String> next(int count, MessageConsumer advisories, String... properties)
      throws JMSException {
    List<String> lines = new ArrayList<>();
    while (lines.size() < count) {
      lines.add(next(advisories, properties));
    }
    return lines;
  }
}
