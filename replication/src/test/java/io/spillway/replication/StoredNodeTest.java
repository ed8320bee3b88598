package io.spillway.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.broker.Broker;
import io.spillway.platform.Platform;
import io.spillway.store.ClusterMarker;
import io.spillway.store.DiskLimits;
import io.spillway.store.MessageStore;
import io.spillway.store.StoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a stored copy of a node's directory, taken while it ran. Its version 4 journal has two
 * messages, and two more are only in its Raft log.
 */
class StoredNodeTest {
  private static final Path STORED = Path.of("src/test/resources/node-1");

  @Test
  void recoveryFindsWhatIsInTheJournalAndWhatIsOnlyInTheLog(@TempDir Path root) throws IOException {
    try (var cluster = new TestCluster(root, "a")) {
      TestCluster.Node node = cluster.node("a");
      for (Path file : new TestFiles(STORED).matching(".*")) {
        Path copy = node.directory.resolve(STORED.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
      assertThat(lastAppendIn(node.directory)).isEqualTo(3);

      ClusterNode.recover(Platform.system(), node.brokerSettings(), node.clusterSettings());

      assertThat(lastAppendIn(node.directory)).isEqualTo(5);
      new TestFiles(node.directory.resolve(ClusterMarker.FOLDER))
          .reversed()
          .forEach(TestFiles::delete);
      try (Broker broker = Broker.open(Platform.system(), node.brokerSettings())) {
        assertThat(new TestClient(broker).drain("q"))
            .containsExactly("journal0", "journal1", "log0", "log1");
      }
    }
  }

  private static long lastAppendIn(Path directory) {
    try (var store =
        MessageStore.open(Platform.system(), StoreOptions.offline(directory), DiskLimits.NONE)) {
      return store.lastAppend();
    }
  }
}
