package io.spillway.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.IllegalStateException;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import org.junit.jupiter.api.Test;

class SubscriptionTest extends Conformance {
  private Session sessionOf(String clientId) throws JMSException {
    Connection named = connect();
    named.setClientID(clientId);
    named.start();
    return named.createSession(Session.CLIENT_ACKNOWLEDGE);
  }

  @Test
  void aSharedSubscriptionGivesEachMessageToOneConsumerAndEndsWithTheLast() throws Exception {
    MessageConsumer one = connection.createSession().createSharedConsumer(topic, "s");
    MessageConsumer two = session.createSharedConsumer(topic, "s");
    send(topic, "a", "b", "c");
    assertThat(describe(take(one))).isEqualTo("a");
    one.close();
    assertThat(describe(take(two))).isEqualTo("b");
    two.close();

    assertThat(drain(session.createSharedConsumer(topic, "s"))).isEmpty();
  }

  @Test
  void aClashingSubscriptionIsRefusedAndChangesNothing() throws Exception {
    Session own = sessionOf("me");
    MessageConsumer active = own.createDurableConsumer(topic, "s");
    send(topic, "a");

    assertThatThrownBy(() -> own.createDurableConsumer(topic, "s"))
        .isInstanceOf(JMSException.class);
    assertThatThrownBy(() -> own.unsubscribe("s")).isInstanceOf(JMSException.class);
    active.close();
    assertThatThrownBy(() -> own.createSharedDurableConsumer(topic, "s"))
        .isInstanceOf(JMSException.class);
    assertThatThrownBy(() -> own.createDurableConsumer(topic, "s", "a = ", false))
        .isInstanceOf(InvalidSelectorException.class);
    assertThat(drain(own.createDurableConsumer(topic, "s"))).containsExactly("a");
  }

  @Test
  void aDurableSubscriptionWithAnotherSelectorStartsAfresh() throws Exception {
    Session own = sessionOf("me");
    own.createDurableConsumer(topic, "s").close();
    send(topic, "a");

    assertThat(drain(own.createDurableConsumer(topic, "s", "JMSPriority = 4", false))).isEmpty();
  }

  @Test
  void noLocalOnADurableSubscriptionGoesByClientId() throws Exception {
    try (JMSContext first = factory.createContext()) {
      first.setClientID("me");
      first.createDurableConsumer(topic, "s", null, true);
    }
    Session later = sessionOf("me");
    later.createProducer(topic).send(later.createTextMessage("mine"));
    send(topic, "theirs");

    assertThat(drain(later.createDurableConsumer(topic, "s", null, true)))
        .containsExactly("theirs");
  }

  @Test
  void oneSubscribersRecoverDoesNotTouchAnother() throws Exception {
    Session own = sessionOf("me");
    MessageConsumer recovering = own.createConsumer(topic);
    MessageConsumer other = session.createConsumer(topic);
    send(topic, "a");
    take(recovering);
    own.recover();

    assertThat(drain(recovering)).containsExactly("a#2");
    assertThat(drain(other)).containsExactly("a");
  }

  @Test
  void aTemporaryQueueIsItsConnectionsAloneAndGoesWithIt() throws Exception {
    Session own = connection.createSession();
    TemporaryQueue temporary = own.createTemporaryQueue();
    MessageConsumer consumer = own.createConsumer(temporary);
    MessageProducer replier = session.createProducer(temporary);
    replier.send(session.createTextMessage("reply"));

    assertThatThrownBy(() -> session.createConsumer(temporary)).isInstanceOf(JMSException.class);
    assertThatThrownBy(temporary::delete).isInstanceOf(JMSException.class);
    assertThat(drain(consumer)).containsExactly("reply");
    connection.close();
    assertThatThrownBy(() -> replier.send(session.createTextMessage("late")))
        .isInstanceOf(InvalidDestinationException.class);
  }

  @Test
  void aFactorysClientIdServesOneConnectionAtATimeAndIsFixed() throws Exception {
    SpillwayConnectionFactory named = broker.newFactory();
    named.setClientID("me");
    try (Connection first = named.createConnection()) {
      assertThatThrownBy(named::createConnection).isInstanceOf(InvalidClientIDException.class);
      assertThatThrownBy(() -> first.setClientID("other"))
          .isInstanceOf(IllegalStateException.class);
    }

    assertThat(closeLater(named.createConnection()).getClientID()).isEqualTo("me");
  }
}
