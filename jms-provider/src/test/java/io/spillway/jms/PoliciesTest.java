package io.spillway.jms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.jms.Connection;
import jakarta.jms.IllegalStateRuntimeException;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;

class PoliciesTest {
  private static final String LIMIT = "redeliveryPolicy.maximumRedeliveries";

  /** Counts the deliveries of a message that is always rolled back. */
  private static int deliveries(Connection connection) throws JMSException {
    try (connection) {
      Session session = connection.createSession(Session.SESSION_TRANSACTED);
      Queue queue = session.createTemporaryQueue();
      session.createProducer(queue).send(session.createMessage());
      session.commit();
      connection.start();
      MessageConsumer consumer = session.createConsumer(queue);
      int count = 0;
      while (count < 100 && consumer.receiveNoWait() != null) {
        count++;
        session.rollback();
      }
      return count;
    }
  }

  private static SpillwayConnectionFactory embedded(String options) {
    return new SpillwayConnectionFactory(
        "vm://policies?persistent=false&maxDeliveries=9" + options);
  }

  @Test
  void aChangeToThePolicyAppliesToLaterConnections() throws JMSException {
    try (var factory = embedded("")) {
      Connection earlier = factory.createConnection();
      factory.getRedeliveryPolicy().setMaximumRedeliveries(3);

      assertThat(deliveries(factory.createConnection())).isEqualTo(4);
      assertThat(deliveries(earlier)).isEqualTo(9);
    }
  }

  @Test
  void aSharedPolicyStaysLiveUntilItIsReplaced() throws JMSException {
    var shared = new RedeliveryPolicy();
    try (var one = embedded("");
        var other = embedded("&jms." + LIMIT + "=5")) {
      one.setRedeliveryPolicy(shared);
      other.setRedeliveryPolicy(shared);
      shared.setMaximumRedeliveries(1);
      assertThat(one.getRedeliveryPolicy()).isSameAs(shared);
      assertThat(deliveries(other.createConnection())).isEqualTo(2);

      other.setRedeliveryPolicy(new RedeliveryPolicy());
      shared.setMaximumRedeliveries(2);

      assertThat(deliveries(one.createConnection())).isEqualTo(3);
      assertThat(deliveries(other.createConnection())).isEqualTo(6);
    }
  }

  @Test
  void aConnectionHasItsOwnPolicyUntilItsFirstSession() throws JMSException {
    try (var factory = embedded("&" + LIMIT + "=5")) {
      var connection = (SpillwayConnection) factory.createConnection();
      RedeliveryPolicy own = connection.getRedeliveryPolicy();
      assertThat(own.getMaximumRedeliveries()).isEqualTo(5);
      own.setMaximumRedeliveries(1);
      connection.createSession();

      assertThatThrownBy(() -> own.setMaximumRedeliveries(2))
          .isInstanceOf(IllegalStateRuntimeException.class);
      assertThatThrownBy(() -> connection.setRedeliveryPolicy(new RedeliveryPolicy()))
          .hasMessageContaining("before createSession");
      assertThat(deliveries(connection)).isEqualTo(2);
      assertThat(deliveries(factory.createConnection())).isEqualTo(6);
    }
  }

  @Test
  void gettersShowWhatIsInForce() {
    var factory =
        new SpillwayConnectionFactory(
            "tcp://127.0.0.1:1?jms.prefetchPolicy.all=7&redeliveryPolicy.redeliveryDelay=2s&redeliveryPolicy.useExponentialBackOff=TRUE");
    assertThat(factory.getPrefetchPolicy().getQueuePrefetch()).isEqualTo(7);
    assertThat(factory.getRedeliveryPolicy().getRedeliveryDelay()).isEqualTo(2000);
    assertThat(factory.getRedeliveryPolicy().isUseExponentialBackOff()).isTrue();
    assertThat(factory.getRedeliveryPolicy().getMaximumRedeliveryDelay()).isEqualTo(-1);

    factory.getRedeliveryPolicy().setMaximumRedeliveries(1);
    factory.set(LIMIT, "2");
    factory.getPrefetchPolicy().setTopicPrefetch(3);
    factory.getPrefetchPolicy().setAll(4);
    factory.getPrefetchPolicy().setDurableTopicPrefetch(5);

    assertThat(factory.getRedeliveryPolicy().getMaximumRedeliveries()).isEqualTo(2);
    assertThat(factory.getPrefetchPolicy().getTopicPrefetch()).isEqualTo(4);
    assertThat(factory.getPrefetchPolicy().getDurableTopicPrefetch()).isEqualTo(5);
  }

  @Test
  void policiesBecomeTheSettingsThatAReferenceCarries() throws Exception {
    var prefetch = new PrefetchPolicy();
    prefetch.setQueuePrefetch(9);
    prefetch.setAll(10);
    prefetch.setQueuePrefetch(1);
    var factory = new SpillwayConnectionFactory("tcp://127.0.0.1:1");
    factory.setPrefetchPolicy(prefetch);
    factory.getRedeliveryPolicy().setMaximumRedeliveries(3);

    var copy =
        (SpillwayConnectionFactory)
            NamingManager.getObjectInstance(factory.getReference(), null, null, null);

    assertThat(factory.getReference().get("prefetch").getContent()).isEqualTo("1");
    assertThat(copy.getPrefetchPolicy().getQueuePrefetch()).isEqualTo(1);
    assertThat(copy.getRedeliveryPolicy().getMaximumRedeliveries()).isEqualTo(3);
  }

  @Test
  void whatAUrlRefusesASetterRefuses() throws JMSException {
    var policy = new RedeliveryPolicy();
    assertThatThrownBy(() -> policy.setMaximumRedeliveries(-2)).hasMessageContaining(LIMIT);
    assertThatThrownBy(() -> policy.setQueue("orders")).hasMessageContaining("maxDeliveries");
    assertThatThrownBy(() -> new PrefetchPolicy().setMaximumPendingMessageLimit(5))
        .hasMessageContaining("dropOldest");
    assertThat(policy.getMaximumRedeliveries()).isEqualTo(6);

    try (var factory = embedded("&nonBlockingRedelivery=false")) {
      factory.getPrefetchPolicy().setAll(1);
      factory.createConnection().close();
      factory.getRedeliveryPolicy().setRedeliveryDelay(5);
      assertThatThrownBy(factory::createConnection).hasMessageContaining("nonBlockingRedelivery");
    }
  }
}
