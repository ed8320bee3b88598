package io.spillway.replication;

import io.spillway.broker.log.ClusterRole;
import io.spillway.broker.storage.Storage;
import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterSettings;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.store.ClusterMarker;
import io.spillway.store.MessageStore;
import io.spillway.store.body.BodyStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What is done to a node's data directory while the node is not running. */
final class OfflineNode {
  private static final Logger LOG = LoggerFactory.getLogger(OfflineNode.class);

  private OfflineNode() {}

  /** Gives the directory a new id, which no cluster knows. So this is safe on a wiped node too. */
  static boolean init(Platform platform, BrokerSettings broker, ClusterSettings cluster) {
    var files = new NodeFiles(platform.disk(), broker.dataDir());
    platform.disk().createDirectories(broker.dataDir());
    Disk.Lock lock = files.lock();
    try (lock) {
      if (ClusterMarker.isIn(platform.disk(), broker.dataDir())) {
        throw new ClusterException(
            "%s has been initialised already. Start the node with 'spillway start'."
                .formatted(broker.dataDir()));
      }
      files.save(blank(platform, cluster));
      return files.hasJournal();
    }
  }

  /** Turns the directory into a blank node's that brings a store, and returns its new identity. */
  static NodeIdentity recover(Platform platform, BrokerSettings broker, ClusterSettings cluster) {
    var files = new NodeFiles(platform.disk(), broker.dataDir());
    files.requireInitialised();
    Disk.Lock lock = files.lock();
    try (lock) {
      NodeIdentity old = StoreTransfer.install(platform, files, identityOf(files, cluster));
      if (!files.hasJournal()) {
        throw new ClusterException(
            "%s holds no store to recover. Choose another node.".formatted(broker.dataDir()));
      }
      try (var storage = new Storage(platform, broker.dataDir(), broker, new KeepingBodies())) {
        applyRestOfLog(files, old, storage.journal());
        storage.sealJournal();
      }
      NodeIdentity blank = blank(platform, cluster);
      files.save(blank);
      return blank;
    }
  }

  /** The entries that are yet to be applied may point to files that the store does not. */
  private static final class KeepingBodies implements ClusterRole {
    @Override
    public void attach(MessageStore journal, BodyStore bodies) {
      bodies.pauseDeletion();
    }
  }

  /** Any entry in the log may have been committed, and its sender told so. So all are applied. */
  private static void applyRestOfLog(NodeFiles files, NodeIdentity old, MessageStore store) {
    Snapshot snapshot = files.readSnapshot().orElse(null);
    if (snapshot == null) {
      LOG.warn(
          "The snapshot in {} is damaged, so only what the journal holds is recovered",
          files.dataDir());
      return;
    }
    var applier = new Applier(snapshot, store, body -> {});
    files.raftLog(old.clusterId()).forEachAfter(snapshot.index(), applier::apply);
  }

  /** Reads whose directory it is, and throws unless it is that of the node in the settings. */
  static NodeIdentity identityOf(NodeFiles files, ClusterSettings cluster) {
    NodeIdentity identity =
        files
            .readIdentity()
            .orElseThrow(
                () ->
                    new ClusterException(
                        "Both files that say which node %s belongs to are damaged. Replace it with an empty directory, and run 'spillway cluster init'."
                            .formatted(files.dataDir())));
    if (!identity.name().equals(cluster.self().name())) {
      throw new ClusterException(
          "%s belongs to node '%s', but cluster.node is '%s'. Check dataDir and cluster.node."
              .formatted(files.dataDir(), identity.name(), cluster.self().name()));
    }
    return identity;
  }

  private static NodeIdentity blank(Platform platform, ClusterSettings cluster) {
    return NodeIdentity.blank(
        Member.newId(cluster.self().name(), platform),
        cluster.members().stream().map(Member::of).toList());
  }
}
