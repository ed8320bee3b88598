package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.config.BrokerSettings;
import io.spillway.config.BrokerUrl;
import io.spillway.config.NetworkSettings;
import io.spillway.jms.SpillwayConnectionFactory;
import jakarta.jms.Connection;
import java.time.Duration;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.RedeliveryPolicy;
import org.apache.activemq.broker.BrokerRegistry;
import org.apache.activemq.broker.BrokerService;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Gives the same URL to a peer's client and to ours. No socket is opened. */
@Tag("slow")
class UrlComparisonTest {
  private static org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory artemis(
      String url) {
    return new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url);
  }

  @Test
  void aFactoryWithNoUrlNamesTheSameServerAsBothPeers() throws Exception {
    try (var artemis = new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory()) {
      assertThat(Reading.of(new SpillwayConnectionFactory()))
          .isEqualTo(Reading.of(new ActiveMQConnectionFactory()))
          .isEqualTo(Reading.of(artemis));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://a:1",
        "tcp://a.example:1/",
        "tcp://[::1]:1",
        "ssl://a:1?socket.verifyHostName=false",
        "nio://a:1?wireFormat.maxInactivityDuration=0&soTimeout=60000",
        "auto+nio+ssl://a:1",
        "tcp://a:1?jms.userName=ann&jms.password=p%40ss;word&jms.clientID=shop%201",
        "tcp://a:1?jms.clientID=first&jms.clientID=last",
        "tcp://a:1?jms.useAsyncSend=true&",
        "failover:tcp://a:1",
        "failover://tcp://a:1,ssl://b:2",
        "failover:tcp://a:1?keepAlive=true,tcp://b:2?keepAlive=true",
        "failover://(tcp://a:1,nio+ssl://b:2)?randomize=false&jms.clientID=shop",
        "failover:(tcp://a:1)/?timeout=3000",
        "failover:(tcp://a:1,)",
        "failover:(ssl://a:1?verifyHostName=false,ssl://b:2?connectionTimeout=5)?nested.keepAlive=true",
        "failover:(tcp://a:1,tcp://b:2)?priorityURIs=tcp://a:1,tcp://b:2&priorityBackup=false",
        "failover:(tcp://a:1)?startupMaxReconnectAttempts=2&useExponentialBackOff=false&jms.password=a%26b"
      })
  void aUrlOfClassicsNamesTheSameBrokersAndLogin(String url) throws Exception {
    assertThat(Reading.of(new SpillwayConnectionFactory(url)))
        .isEqualTo(Reading.of(new ActiveMQConnectionFactory(url)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://a:1",
        "tcp://a:1?",
        "tcp://a:1?user=ann;password=p%40ss;clientID=shop;",
        "tcp://a:1?sslEnabled=true&trustStorePath=t.p12&trustStorePassword=x&type=XA_CF",
        "tcp://a:1?port=2&host=b",
        "tcp://a:1?ha=true#tcp://b:2,tcp://c:3",
        "(tcp://a:1,tcp://b:2)?ha=true&reconnectAttempts=-1&clientID=shop",
        "(tcp://a:1,tcp://b:2)?sslEnabled=true",
        "(tcp://a:1?sslEnabled=true,tcp://b:2)",
        "(tcp://a:1,tcp://b:2?sslEnabled=true)",
        "(tcp://a:1,tcp://b:2?sslEnabled=false)?sslEnabled=true",
        "(tcp://a:1?user=inner,tcp://b:2)?user=outer"
      })
  void aUrlOfArtemissNamesTheSameBrokersAndLogin(String url) throws Exception {
    try (var artemis = artemis(url)) {
      assertThat(Reading.of(new SpillwayConnectionFactory(url))).isEqualTo(Reading.of(artemis));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "vm://localhost:61616?broker.persistent=false&broker.useJmx=false",
        "vm://embedded?broker.useJmx=false&broker.persistent=false,useShutdownHook=false",
        "vm://a?broker.persistent=false&broker.useJmx=false&broker.splitSystemUsageForProducersConsumers=true",
        "vm://?broker.persistent=false&broker.useJmx=false",
        "vm:(broker:()/named?persistent=false&useJmx=false)?marshal=false",
        "failover:(vm://b?broker.persistent=false&broker.useJmx=false)"
      })
  void anEmbeddedUrlOfClassicsStartsTheSameBroker(String url) throws Exception {
    BrokerUrl ours = BrokerUrl.parse(url);
    BrokerSettings settings = ours.settings().broker(ours.name());
    try (Connection connection = new ActiveMQConnectionFactory(url).createConnection()) {
      connection.start();
      BrokerService theirs = BrokerRegistry.getInstance().getBrokers().get(ours.name());

      assertThat(settings.persistent()).isEqualTo(theirs.isPersistent());
      assertThat(settings.jmx()).isEqualTo(theirs.isUseJmx());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://a:1?jms.useAsyncSend=true&jms.clientIdd=x",
        "failover:(tcp://a:1)?jms.clientID=x&jms.redeliveryPolicy.maximumRedelivery=1",
        "tcp://a b:1"
      })
  void whatClassicRefusesIsRefused(String url) {
    assertThatThrownBy(() -> new ActiveMQConnectionFactory(url))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> new SpillwayConnectionFactory(url))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "useExponentialBackOff=true",
        "initialRedeliveryDelay=30&useExponentialBackOff=true&backOffMultiplier=2.5",
        "initialRedeliveryDelay=7&redeliveryDelay=7&maximumRedeliveries=0"
      })
  void aRedeliveryPolicyGivesTheSamePausesAsClassics(String policy) {
    String url = "tcp://a:1?jms.redeliveryPolicy." + policy.replace("&", "&jms.redeliveryPolicy.");
    RedeliveryPolicy theirs = new ActiveMQConnectionFactory(url).getRedeliveryPolicy();
    var ours =
        BrokerUrl.parse(url)
            .settings()
            .client()
            .redelivery()
            .applyTo(BrokerUrl.parse("vm://a").settings().broker("a").forDestination("q"));

    long first = ours.redeliveryDelay().toMillis();
    assertThat(first).isEqualTo(theirs.getInitialRedeliveryDelay());
    assertThat((long) (first * ours.redeliveryMultiplier()))
        .isEqualTo(theirs.getNextRedeliveryDelay(first));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tcp://a:1?reconnectAttempts=5",
        "tcp://a:1?initialConnectAttempts=3&retryInterval=500&retryIntervalMultiplier=1.5",
        "(tcp://a:1?retryInterval=50,tcp://b:2)?reconnectAttempts=5&maxRetryInterval=9000"
      })
  void limitedAttemptsHaveTheSamePausesAsArtemiss(String url) {
    NetworkSettings ours = NetworkSettings.of(BrokerUrl.parse(url));
    try (var theirs = artemis(url)) {
      assertThat(ours.initialReconnectDelay())
          .isEqualTo(Duration.ofMillis(theirs.getRetryInterval()));
      assertThat(ours.reconnectMultiplier()).isEqualTo(theirs.getRetryIntervalMultiplier());
      assertThat(ours.maxReconnectDelay())
          .isEqualTo(Duration.ofMillis(theirs.getMaxRetryInterval()));
    }
  }
}
