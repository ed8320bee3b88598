package io.spillway.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import org.junit.jupiter.api.Test;

class BrokerCloseTest extends BrokerFixture {
  @Test
  void aMessageThatIsHeldWhenTheBrokerClosesIsFlaggedAndKeepsItsAttempts() throws JMSException {
    start("maxDeliveries=1");
    Session session = broker.session(Session.CLIENT_ACKNOWLEDGE);
    Queue queue = session.createQueue("q");
    session.createProducer(queue).send(session.createMessage());
    assertThat(session.createConsumer(queue).receiveNoWait()).isNotNull();
    broker.broker().close();
    broker.restart();
    Message again = broker.session(Session.AUTO_ACKNOWLEDGE).createConsumer(queue).receiveNoWait();
    assertThat(again).isNotNull();
    assertThat(again.getJMSRedelivered()).isTrue();
  }
}
