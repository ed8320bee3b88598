package io.spillway.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActiveMqOptionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          vm://a?broker.persistent=FALSE&broker.useJmx=false&marshal=false | vm://a?persistent=FALSE&jmx=false
          vm://a?jms.userName=ann&jms.password=a;b&jms.sendTimeout=0      | vm://a?user=ann&password=***
          vm:(broker:()?brokerName=a&persistent=false)?jms.clientID=c     | vm://a?persistent=false&clientId=c
          vm://a?broker.useShutdownHook=false                             | vm://a?closeAtExit=false
          vm:(broker:()?useShutdownHook=false)                            | vm://localhost?closeAtExit=false
          vm:broker:()?useJmx=false                                       | vm://localhost?jmx=false
          failover:(vm://a?create=false)?timeout=5                        | vm://a?create=false&failoverTimeout=5
          nio://h:1?wireFormat.maxInactivityDuration=0&connectionTimeout=5 | tcp://h:1?connectTimeout=5
          failover:(nio+ssl://h:1,auto://i:2)?nested.socket.verifyHostName=true | failover:(ssl://h:1,tcp://i:2)?verifyHostName=true
          failover://tcp://h:1?maxReconnectAttempts=-1&initialReconnectDelay=0 | failover:(tcp://h:1)?maxReconnectAttempts=unlimited&initialReconnectDelay=1
          tcp://h:1?jms.prefetchPolicy.all=100000                         | tcp://h:1?prefetch=65536
          tcp://h:1?consumerWindowSize=0;type=XA_CF;reconnectAttempts=0   | tcp://h:1?prefetch=0&maxReconnectAttempts=0
          tcp://h:1?reconnectAttempts=3&retryInterval=50                  | failover:(tcp://h:1)?maxReconnectAttempts=3&initialReconnectDelay=50&reconnectMultiplier=1&maxReconnectDelay=2s
          (tcp://h:1,tcp://i:2)?ha=true&preAcknowledge=false              | failover:(tcp://h:1,tcp://i:2)
          tcp://h:1?sslEnabled=true;trustStorePath=t.p12;verifyHost=false | ssl://h:1?useTls=true&trustStore=t.p12&verifyHostName=false
          (tcp://h:1?sslEnabled=true,tcp://i:2?sslEnabled=false)          | failover:(ssl://h:1?useTls=true,tcp://i:2?useTls=false)
          failover:(tcp://h:1?sslEnabled=true,tcp://i:2)                  | failover:(ssl://h:1?useTls=true,ssl://i:2?useTls=true)
          failover:(ssl://h:1?verifyHostName=false,ssl://i:2)             | failover:(ssl://h:1?verifyHostName=false,ssl://i:2)
          (tcp://h:1?sslEnabled=true&verifyHost=false,tcp://i:2)          | failover:(ssl://h:1?useTls=true&verifyHostName=false,ssl://i:2?useTls=true)
          vm://a:61616?broker.persistent=false,useShutdownHook=false      | vm://a?persistent=false&closeAtExit=false
          vm://a?broker.splitSystemUsageForProducersConsumers=true        | vm://a
          vm://a?broker.deleteAllMessagesOnStartup=true&waitForStart=5    | vm://a?deleteAllMessagesOnStartup=true&waitForStart=5
          tcp://h:1?initialConnectAttempts=-1                             | tcp://h:1?startupMaxReconnectAttempts=unlimited
          vm://a?blockOnAcknowledge=true&jms.exclusiveConsumer=true       | vm://a?ackSync=always&exclusive=true
          """)
  void aPeersUrlBecomesOurs(String theirs, String ours) {
    assertThat(BrokerUrl.parse(theirs)).hasToString(ours);
  }

  @ParameterizedTest
  @CsvSource({
    "maximumRedeliveries=0, maxDeliveries=1",
    "maximumRedeliveries=-1, maxDeliveries=unlimited",
    "backOffMultiplier=2 initialRedeliveryDelay=9, redeliveryDelay=9",
    "initialRedeliveryDelay=0 redeliveryDelay=7, redeliveryDelay=7",
    "useExponentialBackOff=true, redeliveryDelay=1000 redeliveryMultiplier=5",
    "backOffMultiplier=2 useExponentialBackOff=true initialRedeliveryDelay=9 maximumRedeliveryDelay=99, redeliveryDelay=9 redeliveryMultiplier=2 maxRedeliveryDelay=99"
  })
  void aRedeliveryPolicyMeansTheSameInAnyOrderAndFromAnyPlace(String policy, String ours) {
    List<String> parts = new ArrayList<>(List.of(policy.split(" ")));
    for (int turn = 0; turn < parts.size(); turn++) {
      Collections.rotate(parts, 1);
      Settings inOnePlace = Settings.none();
      Settings layered = Settings.none();
      for (String part : parts) {
        String[] pair = ("redeliveryPolicy." + part).split("=");
        inOnePlace = inOnePlace.with(pair[0], pair[1]);
        layered = layered.with(Settings.none().with(pair[0], pair[1]));
      }

      assertThat(inOnePlace.client().redelivery().applyTo(queueWith("")))
          .isEqualTo(queueWith(ours.replace(' ', '&')));
      assertThat(layered).isEqualTo(inOnePlace);
    }
  }

  private static QueueSettings queueWith(String query) {
    return BrokerUrl.parse("vm://a?" + query).settings().broker("a").forDestination("q");
  }

  @ParameterizedTest
  @CsvSource({
    "tcp://h:1?deserializationDenyList=secret, deserializationDenyList",
    "tcp://h:1?socket.enabledProtocols=secret, socket.enabledProtocols",
    "tcp://h:1?socksPassword=secret, socksPassword",
    "tcp://h:1?trustAll=true, trustAll",
    "tcp://h:1?consumerMaxRate=10, consumerMaxRate",
    "tcp://h:1?keyStoreType=PKCS11, keyStoreType",
    "tcp://h:1?socket.enabledProtocol=secret, socket.enabledProtocols",
    "tcp://h:1?password=ENC(secret), masked",
    "tcp://h:1?deadLetterQueue=dead, Give it to the server",
    "tcp://h:1?broker.deleteAllMessagesOnStartup=true, deleteAllMessagesOnStartup",
    "tcp://h:1?clientID=a;sslEnabeld=true, sslEnabled",
    "'tcp://h:1?ha=true,sslEnabled=true', another option",
    "'tcp://h:1?ha=true,tcp://i:2', another URL",
    "tcp://h:1?nonBlockingRedelivery=false&redeliveryPolicy.redeliveryDelay=1, JMSXGroupID",
    "failover:(tcp://h:1)?priorityBackup=true, priorityBackup",
    "'failover:(tcp://h:1?user=a,tcp://i:2?user=b)', differs",
    "vm://a?broker.useVirtualTopics=false, useVirtualTopics",
    "tcp://h:1?sslEnabled=yes, sslEnabled",
    "tcp://h:1?sslEnabeld=true, sslEnabled",
    "tcp://h:1?jms.exclusiveConsumer=true, NAME?exclusive=true",
    "vm://a?broker.persistant=false, broker.persistent",
    "vm://a?jms.redeliveryPolicy.maximumRedeliveries=few, maximumRedeliveries",
    "vm:(broker:(tcp://h:1)), BrokerListener"
  })
  void whatIsUnsafeOrWrongIsRefusedByName(String url, String cause) {
    assertThatThrownBy(() -> new SpillwayConnectionFactory(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }

  @Test
  void anIgnoredOptionIsLoggedOnce() {
    PrintStream usual = System.err;
    var log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      BrokerUrl.parse("vm://a?jms.auditDepth=1");
      BrokerUrl.parse("vm://b?auditDepth=2");
    } finally {
      System.setErr(usual);
    }

    assertThat(log.toString(UTF_8)).containsOnlyOnce("'auditDepth' is ignored");
  }

  @Test
  void bothPeersConstructorsAndSettersWork() throws Exception {
    var classic = new SpillwayConnectionFactory("ann", "x://y", "vm://a");
    var artemis = new SpillwayConnectionFactory("vm://a", "ann", "x://y");
    for (SpillwayConnectionFactory factory : List.of(classic, artemis)) {
      factory.setUseAsyncSend(true);
      SpillwayConnectionFactory.class
          .getMethod("setConsumerWindowSize", int.class)
          .invoke(factory, 0);

      assertThat(factory.getPassword()).isEqualTo("x://y");
      assertThat(factory)
          .hasToString("SpillwayConnectionFactory[vm://a?user=ann&password=***&prefetch=0]");
    }
  }

  @Test
  void thePageListsEveryOption() throws IOException {
    List<String> rows = new ArrayList<>();
    for (List<ActiveMqRule> rules : List.of(ActiveMqRules.ALL, NameOptions.RULES)) {
      for (ActiveMqRule rule : rules) {
        rows.add(
            "| `%s` | %s | %s |"
                .formatted(
                    String.join("`, `", rule.keys()),
                    rule.ignoresEveryValue() ? "Ignored" : "Refused",
                    rule.reason()));
      }
    }
    Files.write(Path.of("target/peer-options.md"), rows);
    String page = Files.readString(Path.of("../docs/reference/activemq-options.md"));

    assertThat(page.lines()).as("The rows are in target/peer-options.md").containsSubsequence(rows);
    assertThat(page)
        .contains(
            Stream.concat(ActiveMqOptions.ALIASES.keySet().stream(), RedeliveryPolicy.KEYS.stream())
                .map(key -> "`" + key + "`")
                .toList());
  }
}
