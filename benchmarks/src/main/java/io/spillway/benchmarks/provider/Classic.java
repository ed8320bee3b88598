package io.spillway.benchmarks.provider;

import jakarta.jms.ConnectionFactory;
import java.nio.file.Path;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.ActiveMQConnectionMetaData;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ Classic on KahaDB, with the fastest settings that we know of that still sync. */
final class Classic {
  private static final String NAME = "benchmark";
  static final String IN_PROCESS_URL = "vm://" + NAME + "?create=false";

  private Classic() {}

  static void start(Path data, int port, Client client, boolean storesFirst) throws Exception {
    var broker = new BrokerService();
    broker.setBrokerName(NAME);
    broker.setAdvisorySupport(false);
    broker.setUseJmx(false);
    broker.setDataDirectoryFile(data.toFile());
    KahaDBPersistenceAdapter store = storeIn(data.resolve("kahadb"));
    store.setConcurrentStoreAndDispatchQueues(!storesFirst);
    broker.setPersistenceAdapter(store);
    broker.setDestinationPolicy(policies());
    broker.getSystemUsage().getMemoryUsage().setLimit(Provider.MEMORY_BYTES);
    if (port != Provider.IN_PROCESS) {
      broker.addConnector(
          client == Client.STOMP ? "stomp://127.0.0.1:" + port : Provider.loopback(port));
    }
    broker.start();
  }

  /** An fdatasync on files that are zeroed ahead of time, as the other two have. */
  private static KahaDBPersistenceAdapter storeIn(Path directory) {
    System.setProperty("org.apache.activemq.kahaDB.files.skipMetadataUpdate", "true");
    var kahaDb = new KahaDBPersistenceAdapter();
    kahaDb.setPreallocationScope("entire_journal_async");
    kahaDb.setPreallocationStrategy("zeros");
    kahaDb.setDirectory(directory.toFile());
    return kahaDb;
  }

  private static PolicyMap policies() {
    var everyDestination = new PolicyEntry();
    // A backlog must go to disk, and not stop its producer.
    everyDestination.setProducerFlowControl(false);
    // A transaction that is larger than a page stalls its consumer.
    everyDestination.setMaxPageSize(1000);
    var policies = new PolicyMap();
    policies.setDefaultEntry(everyDestination);
    return policies;
  }

  static ConnectionFactory connect(String url) {
    var client = new ActiveMQConnectionFactory(url);
    client.setWatchTopicAdvisories(false);
    return client;
  }

  static String version() {
    return ActiveMQConnectionMetaData.PROVIDER_VERSION;
  }
}
