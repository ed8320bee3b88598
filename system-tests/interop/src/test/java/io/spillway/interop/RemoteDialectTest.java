package io.spillway.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.jndi.SpillwayInitialContextFactory;
import io.spillway.server.BrokerListener;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.io.StringReader;
import java.util.Properties;
import javax.naming.Context;
import javax.naming.InitialContext;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files that name a server. The peer's own factory reads each first, to show that it is valid. */
class RemoteDialectTest {
  private static final String CLASSIC =
      """
      java.naming.provider.url = failover:(URL?wireFormat.maxInactivityDuration=30000)?randomize=false&maxReconnectAttempts=-1&jms.prefetchPolicy.all=10
      connectionFactoryNames = jms/Factory
      connection.jms/Factory.clientID = shop
      userName = ann
      password = secret
      redeliveryPolicy.maximumRedeliveries = 3
      queue.jms/Orders = orders
      """;
  private static final String ARTEMIS =
      """
      connectionFactory.jms/Factory = (URL,URL)?ha=true&reconnectAttempts=-1;consumerWindowSize=0&type=XA_CF&user=ann&password=secret&clientID=shop
      queue.jms/Orders = orders
      """;

  private static Context context(String file, String factoryClass) throws Exception {
    var environment = new Properties();
    environment.load(new StringReader(file));
    environment.put(Context.INITIAL_CONTEXT_FACTORY, factoryClass);
    return new InitialContext(environment);
  }

  @ParameterizedTest
  @Tag("slow")
  @EnumSource
  void aPeersFileReachesASpillwayServerWithOnlyTheFactoryClassChanged(Peer.Kind kind)
      throws Exception {
    try (var server =
        BrokerListener.start("vm://remote?persistent=false&port=0&users.ann=secret")) {
      String file = (kind == Peer.Kind.CLASSIC ? CLASSIC : ARTEMIS).replace("URL", server.url());
      assertThat(context(file, kind.contextFactory).lookup("jms/Factory"))
          .hasFieldOrPropertyWithValue("clientID", "shop");

      Context jndi = context(file, SpillwayInitialContextFactory.class.getName());
      try (JMSContext jms = ((ConnectionFactory) jndi.lookup("jms/Factory")).createContext()) {
        Queue orders = (Queue) jndi.lookup("jms/Orders");
        jms.createProducer().send(orders, "tea");

        assertThat(jms.createConsumer(orders).receiveBody(String.class)).isEqualTo("tea");
        assertThat(jms.getClientID()).isEqualTo("shop");
      }
    }
  }

  @Test
  void aClientThatAsksForTlsNeverSpeaksInTheClear() {
    try (var server = BrokerListener.start("vm://plain?persistent=false&port=0");
        var factory =
            new SpillwayConnectionFactory(server.url() + "?sslEnabled=true&connectTimeout=2s")) {
      assertThatThrownBy(factory::createConnection)
          .isInstanceOf(JMSException.class)
          .hasMessageContaining("ssl://");
    }
  }

  @Test
  void blockingAcknowledgementsNeedAServerThatGivesThem() throws JMSException {
    try (var usual = BrokerListener.start("vm://usual?persistent=false&port=0");
        var strict = BrokerListener.start("vm://strict?persistent=false&port=0&ackSync=always")) {
      assertThatThrownBy(
              new SpillwayConnectionFactory(usual.url() + "?blockOnAcknowledge=true")
                  ::createConnection)
          .hasMessageContaining("ackSync=always");
      new SpillwayConnectionFactory(strict.url() + "?blockOnAcknowledge=true")
          .createConnection()
          .close();
    }
  }
}
