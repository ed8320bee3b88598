package io.spillway.replication;

import io.spillway.broker.storage.Storage;
import io.spillway.journal.JournalCorruptException;
import io.spillway.platform.NewerFormatException;
import io.spillway.platform.Platform;
import io.spillway.replication.NodeIdentity.Stage;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What comes before Ratis runs: finding the cluster, and files that are fit to start from. Used by
 * the supervisor's thread.
 */
final class Startup {
  private static final Logger LOG = LoggerFactory.getLogger(Startup.class);

  private final LocalNode node;
  private final NodeFiles files;
  private final Admission admission;

  Startup(LocalNode node, Admission admission) {
    this.node = node;
    this.files = node.files();
    this.admission = admission;
  }

  /** Asks the others before anything is opened, so that a node that must stop changes no file. */
  void checkWelcome() {
    node.peers().refresh(node.otherAddresses()).completeOnTimeout(null, 2, TimeUnit.SECONDS).join();
    admission.checkWelcome();
  }

  /** Returns once the node belongs to a cluster, and its settings fit that. */
  void findCluster() {
    if (node.identity().stage() == Stage.BLANK) {
      foundOrJoin();
    } else {
      admission.checkSettings();
    }
    node.saveIdentity(node.identity().withSettingsMembers(node.settingsMembers()));
  }

  private void foundOrJoin() {
    while (node.identity().stage() == Stage.BLANK) {
      node.checkRunning();
      Admission.Step step = admission.nextStep();
      if (step instanceof Admission.Join join) {
        node.saveIdentity(
            node.identity()
                .in(join.leader().clusterId(), join.leader().storeId())
                .at(Stage.COPYING));
      } else if (step instanceof Admission.Wait wait) {
        if (node.setDetail(wait.detail())) {
          LOG.info("{}", wait.detail());
        }
        node.pause();
      } else {
        found();
      }
    }
  }

  private void found() {
    Platform platform = node.platform();
    NodeIdentity blank = node.identity();
    files.deleteRaftFiles();
    files.discardCopy();
    try (var storage = new Storage(platform, files.dataDir(), node.brokerSettings())) {
      storage.sealJournal();
      files.save(
          new Snapshot(
              0,
              -1,
              storage.journal().lastAppend(),
              List.of(new Member(blank.id(), node.address())),
              false));
      var clusterId = new UUID(platform.secrets().getAsLong(), platform.secrets().getAsLong());
      node.saveIdentity(
          blank
              .in(clusterId, storage.journal().storeId())
              .withJournal(platform.secrets().getAsLong())
              .at(Stage.FOUNDING));
      LOG.info("Node '{}' has founded cluster {}", node.name(), clusterId);
    }
  }

  /** Returns the snapshot from which Raft can start, or throws {@link CopyNeededException}. */
  Snapshot prepareFiles() {
    if (files.completedCopy().isPresent()) {
      node.saveIdentity(StoreTransfer.install(node.platform(), files, node.identity()));
    }
    if (node.identity().stage() == Stage.COPYING) {
      throw new CopyNeededException("");
    }
    Snapshot snapshot;
    try {
      snapshot =
          files
              .readSnapshot()
              .orElseThrow(() -> new CopyNeededException("Its snapshot is damaged or missing."));
      UUID clusterId = node.identity().clusterId();
      long lastTerm = files.raftLog(clusterId).repair(snapshot);
      new RaftVotes(files, clusterId).restore(lastTerm, node.identity().id());
    } catch (CopyNeededException e) {
      requireOthers(e);
      // It may have forgotten votes and entries that the others count on, so it gives up its id.
      node.saveIdentity(
          node.identity().withId(Member.newId(node.name(), node.platform())).at(Stage.COPYING));
      throw e;
    }
    node.setReached(snapshot);
    if (files.copyOrigin().isPresent() || !files.hasJournal()) {
      throw new CopyNeededException(
          files.copyOrigin().isPresent() ? "" : "Its journal is missing.");
    }
    return snapshot;
  }

  /** Returns why a failure calls for a copy of the store, or throws it if a copy would not help. */
  String reasonToCopy(RuntimeException failure) {
    node.checkRunning();
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // A damaged version number reads as a newer format. If it is one, the copy fails likewise.
      if (cause instanceof CopyNeededException
          || cause instanceof JournalCorruptException
          || cause instanceof NewerFormatException) {
        requireOthers(cause);
        return String.valueOf(cause.getMessage());
      }
    }
    throw failure instanceof UncheckedIOException
        ? new ClusterException(
            "The store in %s cannot be written or read (%s). Check the disk, and start the node again."
                .formatted(files.dataDir(), failure.getMessage()),
            failure)
        : failure;
  }

  private void requireOthers(Throwable damage) {
    if (node.otherAddresses().isEmpty() || node.identity().stage() == Stage.FOUNDING) {
      throw new ClusterException(
          damage.getMessage() + " There is no other node to copy the store from.");
    }
  }
}
