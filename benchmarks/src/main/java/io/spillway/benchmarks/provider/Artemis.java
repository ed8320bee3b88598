package io.spillway.benchmarks.provider;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.ClusterConnectionConfiguration;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.ha.ReplicaPolicyConfiguration;
import org.apache.activemq.artemis.core.config.ha.ReplicatedPolicyConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.cluster.impl.MessageLoadBalancingType;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.utils.VersionLoader;

/** ActiveMQ Artemis, with the fastest settings that we know of that still sync. */
final class Artemis {
  static final String IN_PROCESS_URL = "vm://0";

  // How long Artemis gathers writes before a sync. The defaults are for disks that take
  // milliseconds.
  private static final int JOURNAL_NANOS = Integer.getInteger("artemis.journalNanos", 40_000);
  private static final int PAGE_NANOS = Integer.getInteger("artemis.pageNanos", 100_000);

  private static final long POLL_MILLIS = 100;
  private static final int MOST_POLLS = 600;

  private Artemis() {}

  static void start(Path data, int port, Client client, JournalType journal) throws Exception {
    // It would otherwise load every protocol on the class path, which its own client does not need.
    Configuration settings =
        settings(data, port, journal).setResolveProtocols(client != Client.OWN);
    start(settings, ActiveMQServer::isActive);
  }

  static void startInPair(Path data, int port, int partnerPort, boolean backup) throws Exception {
    Configuration settings =
        settings(data, port, JournalType.ASYNCIO)
            .setHAPolicyConfiguration(
                backup ? new ReplicaPolicyConfiguration() : new ReplicatedPolicyConfiguration())
            .addConnectorConfiguration("self", Provider.loopback(port))
            .addConnectorConfiguration("partner", Provider.loopback(partnerPort))
            .addClusterConfiguration(
                new ClusterConnectionConfiguration()
                    .setName("pair")
                    .setConnectorName("self")
                    .setStaticConnectors(List.of("partner"))
                    .setMessageLoadBalancingType(MessageLoadBalancingType.OFF));
    start(settings, backup ? ActiveMQServer::isReplicaSync : ActiveMQServer::isActive);
  }

  private static Configuration settings(Path data, int port, JournalType journal) throws Exception {
    Configuration settings =
        new ConfigurationImpl()
            .setJournalType(journal)
            .setJournalBufferTimeout_AIO(JOURNAL_NANOS)
            .setJournalBufferTimeout_NIO(JOURNAL_NANOS)
            .setPageSyncTimeout(PAGE_NANOS)
            .setJournalMinFiles(4)
            .setJournalPoolFiles(20)
            .setGlobalMaxSize(Provider.MEMORY_BYTES)
            .setJMXManagementEnabled(false)
            .setSecurityEnabled(false)
            .addAddressSetting("#", everyAddress())
            .addAcceptorConfiguration("in-process", IN_PROCESS_URL);
    settings.setBrokerInstance(data.toFile());
    if (port != Provider.IN_PROCESS) {
      settings.addAcceptorConfiguration("loopback", Provider.loopback(port));
    }
    return settings;
  }

  private static void start(Configuration settings, Predicate<ActiveMQServer> isReady)
      throws Exception {
    JournalType journal = settings.getJournalType();
    ActiveMQServer server = ActiveMQServers.newActiveMQServer(settings);
    server.start();
    // Artemis only logs these two failures, so the results would be mislabelled.
    for (int polls = 0; !isReady.test(server); polls++) {
      if (polls == MOST_POLLS) {
        throw new IllegalStateException("Artemis did not start. Its log says why.");
      }
      Thread.sleep(POLL_MILLIS);
    }
    if (settings.getJournalType() != journal) {
      throw new IllegalStateException(
          "Artemis cannot use libaio here. Install it, or measure artemis-nio instead.");
    }
  }

  private static AddressSettings everyAddress() {
    return new AddressSettings()
        // Neither address is used, but without them Artemis logs two warnings for each queue.
        .setDeadLetterAddress(SimpleString.of("DLQ"))
        .setExpiryAddress(SimpleString.of("expired"))
        .setAutoDeleteAddresses(false)
        .setAutoDeleteQueues(false)
        .setAddressFullMessagePolicy(AddressFullMessagePolicy.PAGE);
  }

  static ConnectionFactory connect(String url) {
    return new ActiveMQConnectionFactory(url);
  }

  static String version() {
    return VersionLoader.getVersion().getFullVersion();
  }
}
