package io.spillway.tck;

import io.spillway.server.BrokerListener;
import io.spillway.server.demo.LoopbackCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A throwaway cluster of three nodes in this JVM, which talk to each other over loopback. */
final class ClusterFixture implements AutoCloseable {
  /** The tests' lanes share a few cores, and an election would roll their transactions back. */
  private static final String ELECTION_TIMEOUT = "5s";

  private final List<BrokerListener> nodes = new ArrayList<>();
  private final LoopbackCluster layout;

  ClusterFixture(Path directory, Map<String, String> brokerSettings) {
    layout = new LoopbackCluster(directory);
    for (String node : LoopbackCluster.NODES) {
      layout.init(node);
      Map<String, String> settings = layout.settingsOf(node);
      settings.putAll(brokerSettings);
      settings.put("cluster.electionTimeout", ELECTION_TIMEOUT);
      nodes.add(BrokerListener.start("vm://fixture-" + UUID.randomUUID(), settings));
    }
  }

  /** Returns a URL whose clients wait for the first leader. */
  String url() {
    return layout.url();
  }

  @Override
  public void close() {
    nodes.forEach(BrokerListener::close);
  }
}
