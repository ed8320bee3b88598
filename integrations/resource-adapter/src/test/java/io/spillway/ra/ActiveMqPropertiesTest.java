package io.spillway.ra;

import static io.spillway.ra.Bean.Outcome.COMMIT;
import static io.spillway.ra.Bean.Outcome.ROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.spillway.server.BrokerListener;
import jakarta.jms.JMSContext;
import jakarta.jms.Message;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What was written for ActiveMQ's adapters is honoured, or refused by name. */
class ActiveMqPropertiesTest {
  private static final String TOPIC = "destinationType=jakarta.jms.Topic";

  @AutoClose private final Container container = new Container();

  ActiveMqPropertiesTest() throws Exception {}

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void aBeansRedeliveryPolicyIsItsOwn(boolean remote) throws Exception {
    String url = Container.newUrl();
    try (var server = remote ? BrokerListener.start(url + "&port=0") : null;
        var own = new Container(remote ? server.url() : url)) {
      var strict = new Bean(true, message -> ROLLBACK);
      var patient = new Bean(false, message -> throwUntil(15, message));
      var usual = new Bean(true, message -> ROLLBACK);
      own.deploy(strict, "destination=a", "maximumRedeliveries=1", "initialRedeliveryDelay=0");
      own.deploy(patient, "destination=b", "maximumRedeliveries=-1", "initialRedeliveryDelay=0");
      own.deploy(usual, "destination=c");

      own.send("a", "a");
      own.send("b", "b");
      own.send("c", "c");

      await()
          .atMost(Duration.ofMillis(Container.WAIT_MILLIS))
          .until(() -> own.browse("DLQ").size() >= 2);
      assertThat(strict.calls).hasSize(2);
      assertThat(usual.calls).hasSize(10);
      assertThat(own.browse("DLQ")).containsExactlyInAnyOrder("a", "c");
      assertThat(patient.awaitCalls(15)).hasSize(15);
    }
  }

  private static Bean.Outcome throwUntil(int delivery, Message message) throws Exception {
    if (message.getIntProperty("JMSXDeliveryCount") < delivery) {
      throw new IllegalStateException("Not yet.");
    }
    return COMMIT;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          maximumRedeliveries=often
          useExponentialBackOff=perhaps
          useLocalTx=true
          useLocalTx=perhaps
          useRAManagedTransaction=TRUE
          shareSubscriptions=perhaps
          shareSubscriptions=false;subscriptionDurability=Durable;subscriptionName=s
          transactionTimeout=30
          jndiParams=java.naming.provider.url=vm://other
          connectionParameters=host=shop.invalid;maxSessions=1
          preAcknowledge=true
          serverUrl=vm://one;brokerURL=vm://another
          """)
  void whatCannotBeHonouredFailsTheActivationAndIsNamed(String properties) {
    assertThatThrownBy(
            () ->
                container.deploy(
                    new Bean(), ("destination=t;" + TOPIC + ";" + properties).split(";")))
        .hasMessageStartingWith("Property '" + properties.split("=", 2)[0] + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"useSessionArgs", "allowLocalTransactions", "autoGroup"})
  void aFactoryRefusesAFlagThatItCannotHonourUnlessItIsOff(String name) throws Exception {
    assertThatThrownBy(() -> container.pool(name + "=true"))
        .hasMessageStartingWith("Property '" + name + "'");
    container.pool(name + "=false").close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"brokerXmlConfig=xbean:broker.xml", "clientid=shop"})
  void theAdapterDoesNotStartWithWhatItCannotHonour(String property) throws Exception {
    var adapter = Container.configure(new SpillwayResourceAdapter(), property);

    assertThatThrownBy(() -> adapter.start(container.context()))
        .hasMessageContaining("Property '" + property.split("=", 2)[0] + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"useLocalTx=true", "useRAManagedTransaction=true"})
  void aLocalTransactionBringsAMessageAgainAfterAnException(String property) throws Exception {
    var bean = new Bean(false, message -> throwUntil(2, message));
    container.deploy(bean, "destination=q", "queuePrefix=jms.queue.", property);

    container.send("jms.queue.q", "a");

    assertThat(bean.awaitCalls(2)).containsExactly("a#1", "a#2");
  }

  @Test
  void beansThatMayNotShareASubscriptionEachGetEveryMessage() throws Exception {
    var one = new Bean();
    var other = new Bean();
    String[] properties = {
      "destination=t", TOPIC, "subscriptionName=s", "shareSubscriptions=false"
    };
    container.deploy(one, properties);
    container.deploy(other, properties);

    try (JMSContext jms = container.outside.createContext()) {
      jms.createProducer().send(jms.createTopic("t"), "a");
    }

    assertThat(one.awaitCalls(1)).containsExactly("a#1");
    assertThat(other.awaitCalls(1)).containsExactly("a#1");
  }

  @Test
  void aFactoryGoesToClassicsServerUrlWithItsClientId() throws Exception {
    try (var other = new Container();
        Pool pool = container.pool("serverUrl=" + other.adapter.getBrokerURL(), "clientid=shop");
        JMSContext jms = pool.factory.createContext()) {
      jms.createProducer().send(jms.createQueue("q"), "there");

      assertThat(jms.getClientID()).isEqualTo("shop");
      assertThat(other.browse("q")).containsExactly("there");
    }
  }
}
