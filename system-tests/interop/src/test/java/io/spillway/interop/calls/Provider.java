package io.spillway.interop.calls;

import io.spillway.jms.SpillwayConnectionFactory;
import io.spillway.junit.TestBroker;
import io.spillway.server.BrokerListener;
import io.spillway.server.demo.LoopbackCluster;
import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;

/** A running broker, and its own client's factory. The peers keep their messages in memory. */
record Provider(String name, ConnectionFactory factory, AutoCloseable broker) {
  /** With the scheduler, which every shop that delays messages has turned on. */
  static Provider classic(Path directory) throws Exception {
    return classic(directory, new PolicyEntry());
  }

  static Provider classic(Path directory, PolicyEntry policy) throws Exception {
    var policies = new PolicyMap();
    policies.setDefaultEntry(policy);
    var broker = new BrokerService();
    broker.setDestinationPolicy(policies);
    broker.setDataDirectoryFile(directory.toFile());
    broker.setPersistent(false);
    broker.setSchedulerSupport(true);
    broker.setUseJmx(false);
    broker.setUseShutdownHook(false);
    broker.getSystemUsage().getMemoryUsage().setLimit(128 << 20);
    TransportConnector connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    String url = "tcp://127.0.0.1:" + connector.getConnectUri().getPort();
    return new Provider("Classic", new ActiveMQConnectionFactory(url), broker::stop);
  }

  /** With the dead-letter and expiry queues of the {@code broker.xml} that Artemis ships. */
  static Provider artemis(Path directory) throws Exception {
    String url = "tcp://127.0.0.1:" + LoopbackCluster.freePort();
    var configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(directory.toFile());
    configuration
        .setPersistenceEnabled(false)
        .setSecurityEnabled(false)
        .setJMXManagementEnabled(false)
        .setMaxDiskUsage(-1)
        .addAcceptorConfiguration("loopback", url)
        .addQueueConfiguration(QueueConfiguration.of("DLQ").setRoutingType(RoutingType.ANYCAST))
        .addQueueConfiguration(
            QueueConfiguration.of("ExpiryQueue").setRoutingType(RoutingType.ANYCAST))
        .addAddressSetting(
            "#",
            new AddressSettings()
                .setDeadLetterAddress(SimpleString.of("DLQ"))
                .setExpiryAddress(SimpleString.of("ExpiryQueue")));
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    return new Provider(
        "Artemis",
        new org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory(url),
        broker::stop);
  }

  static Provider embeddedSpillway() {
    TestBroker broker = TestBroker.start();
    return new Provider("Spillway, embedded", broker.connectionFactory(), broker);
  }

  static Provider remoteSpillway() {
    TestBroker broker = TestBroker.start();
    BrokerListener listener = BrokerListener.start(broker.url() + "?port=0");
    var factory = new SpillwayConnectionFactory(listener.url());
    return new Provider(
        "Spillway, over TCP",
        factory,
        () -> {
          factory.close();
          listener.close();
          broker.close();
        });
  }
}
