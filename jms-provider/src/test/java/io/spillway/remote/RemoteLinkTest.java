package io.spillway.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.wire.Op;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import org.junit.jupiter.api.Test;

class RemoteLinkTest {
  /** Connection pools open hundreds of sessions at once. */
  @Test
  void openingASessionCostsOneRequest() throws JMSException {
    try (var broker = new StubBroker();
        var factory = new SpillwayConnectionFactory(broker.url());
        Connection connection = factory.createConnection()) {
      for (int i = 0; i < 500; i++) {
        connection.createSession();
      }
      assertThat(broker.received()).hasSize(500).containsOnly(Op.OPEN_SESSION);
    }
  }

  @Test
  void aMalformedAnswerFailsItsCall() throws JMSException {
    try (var broker = new StubBroker();
        var factory = new SpillwayConnectionFactory(broker.url());
        Connection connection = factory.createConnection()) {
      broker.garbleAt(Op.OPEN_SESSION);

      assertThatThrownBy(connection::createSession).hasMessageContaining("a frame is cut short");
    }
  }
}
