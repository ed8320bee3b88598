package io.spillway.replication;

import io.spillway.journal.JournalCorruptException;
import io.spillway.journal.SegmentCopy;
import io.spillway.platform.Disk;
import io.spillway.platform.Platform;
import io.spillway.replication.PeerProtocol.Call;
import io.spillway.replication.PeerProtocol.Manifest;
import io.spillway.store.CopiedStore;
import io.spillway.store.StoreOptions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies another node's journal, while that node goes on working. Each round fetches the segments'
 * new bytes and indexes them, which checks them too. Once a round is short, the Raft log covers the
 * rest. The copy lies aside until then, and a restart resumes it. Used by the supervisor's thread.
 */
final class StoreTransfer {
  private static final Logger LOG = LoggerFactory.getLogger(StoreTransfer.class);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(20);
  private static final long SHORT_ROUND_MILLIS = 5000;
  private static final int CACHE_PAGES = 1024;

  /** How long a source that has gone is waited for, for each segment that would be copied again. */
  private static final long PATIENCE_MILLIS_PER_SEGMENT = 200;

  private static final long MAX_PATIENCE_MILLIS = 60_000;
  private static final long SHUN_MILLIS = 30_000;

  private final LocalNode node;
  private final NodeFiles files;
  private final Disk disk;
  private final StoreOptions options;

  /** An older copy would lack entries that this node has acknowledged, and has since purged. */
  private final long oldestUsableIndex;

  /** When each journal that has proved damaged did so. */
  private final Map<Long, Long> shunnedNanos = new HashMap<>();

  private long progressNanos = System.nanoTime();

  StoreTransfer(LocalNode node) {
    this.node = node;
    this.files = node.files();
    this.disk = node.platform().disk();
    this.options =
        StoreOptions.durable(
            files.copyFolder(), node.brokerSettings().journalFileSize(), CACHE_PAGES);
    this.oldestUsableIndex =
        node.identity().stage() == NodeIdentity.Stage.COPYING
            ? 0
            : Math.min(
                node.reached().index(), files.raftLog(node.identity().clusterId()).firstIndex());
  }

  /** Returns once a complete copy is waiting for {@link #install}. */
  void copy() {
    while (true) {
      node.checkRunning();
      NodeReport source = chooseSource();
      if (source == null) {
        node.setDetail("Waiting for a node with a sound store, to copy it.");
      } else if (tryToCopy(source)) {
        return;
      }
      node.pause();
    }
  }

  private @Nullable NodeReport chooseSource() {
    shunnedNanos.values().removeIf(since -> Threads.millisSince(since) > SHUN_MILLIS);
    List<NodeReport> sources =
        node.peers().reports().stream()
            .filter(
                report ->
                    report.is(NodeReport.Flag.CAN_BE_COPIED)
                        && !shunnedNanos.containsKey(report.identity().journalId()))
            .filter(report -> report.status().appliedIndex() >= oldestUsableIndex)
            .toList();
    Optional<Long> origin = files.copyOrigin();
    for (NodeReport source : sources) {
      if (origin.equals(Optional.of(source.identity().journalId()))) {
        return source;
      }
    }
    long patience =
        Math.min(
            MAX_PATIENCE_MILLIS,
            PATIENCE_MILLIS_PER_SEGMENT * disk.list(options.journalDirectory()).size());
    return sources.isEmpty() || Threads.millisSince(progressNanos) < patience
        ? null
        : sources.get(0);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its daily scrub would find the damage too.
  private boolean tryToCopy(NodeReport source) {
    long journalId = source.identity().journalId();
    if (!files.copyOrigin().equals(Optional.of(journalId))) {
      files.beginCopy(journalId);
    }
    try {
      LOG.info("Copying the store of node '{}'", source.name());
      return copyInRounds(source, journalId);
    } catch (PeerException e) {
      LOG.info("The copy from node '{}' is held up: {}", source.name(), e.getMessage());
    } catch (JournalCorruptException e) {
      LOG.warn(
          "The copy from node '{}' is damaged, and is thrown away. {}",
          source.name(),
          e.getMessage());
      files.discardCopy();
      shunnedNanos.put(journalId, System.nanoTime());
      node.peers().call(source.address(), Call.SCRUB, Codec.Encoder.NOTHING, CALL_TIMEOUT);
    }
    return false;
  }

  private boolean copyInRounds(NodeReport source, long journalId) {
    var segments = new SegmentCopy(disk, options.journalDirectory());
    while (true) {
      long begun = System.nanoTime();
      Manifest manifest =
          Codec.decode(call(source, Call.MANIFEST, Codec.Encoder.NOTHING), Manifest::readFrom);
      if (manifest.journalId() != journalId || manifest.snapshot().index() < oldestUsableIndex) {
        return false;
      }
      node.setCopiedIndex(manifest.snapshot().index());
      makeRoom(segments.segmentsLeft(manifest.extent()));
      SegmentCopy.Source pieces =
          (position, limit) -> {
            node.setDetail(
                "Copying the store of node '%s': %d segments to go."
                    .formatted(source.name(), segments.segmentsLeft(manifest.extent())));
            return read(source, journalId, position, limit);
          };
      if (segments.extendTo(manifest.extent(), pieces)) {
        node.setDetail("Indexing the copy of the store of node '%s'.".formatted(source.name()));
        CopiedStore.index(node.platform(), options, manifest.extent().end());
        if (Threads.millisSince(begun) < SHORT_ROUND_MILLIS) {
          files.completeCopy(manifest.snapshot().asCopied());
          return true;
        }
      }
    }
  }

  /** The old store is the last resort if the others fail, so it goes early only if it must. */
  private void makeRoom(int segments) {
    long needed = (long) segments * options.segmentSize() + node.brokerSettings().diskFloor();
    boolean othersServe =
        node.peers()
            .leader()
            .filter(leader -> leader.status().role() == NodeStatus.Role.LEADER)
            .isPresent();
    if (othersServe && files.hasJournal() && disk.usableBytes(files.dataDir()) < needed) {
      LOG.warn(
          "Deleting the old store in {}, since the disk has no room for both", files.dataDir());
      files.deleteStore();
    }
  }

  private byte @Nullable [] read(NodeReport source, long journalId, long position, int limit) {
    byte[] reply =
        call(
            source,
            Call.READ_JOURNAL,
            out -> {
              out.writeLong(journalId);
              out.writeLong(position);
              out.writeInt(limit);
            });
    return reply[0] == 0 ? null : Arrays.copyOfRange(reply, 1, reply.length);
  }

  private byte[] call(NodeReport source, Call call, Codec.Encoder request) {
    node.checkRunning();
    byte[] reply = Threads.join(node.peers().call(source.address(), call, request, CALL_TIMEOUT));
    progressNanos = System.nanoTime();
    return reply;
  }

  /**
   * Makes a complete copy the node's store, if there is one, and returns the identity that the node
   * has then. Each step can be done again after a crash.
   */
  static NodeIdentity install(Platform platform, NodeFiles files, NodeIdentity identity) {
    Snapshot snapshot = files.completedCopy().orElse(null);
    if (snapshot == null) {
      return identity;
    }
    boolean voting = identity.stage() != NodeIdentity.Stage.COPYING;
    NodeIdentity installed = identity.withJournal(platform.secrets().getAsLong());
    files.save(installed);
    files.moveCopyIntoPlace();
    if (!voting) {
      files.deleteRaftFiles();
    } else if (!files.raftLog(identity.clusterId()).contains(snapshot)) {
      // As for any snapshot in Raft: the log ends before it, or goes another way that was given up.
      files.raftLog(identity.clusterId()).deleteLog();
    }
    files.save(snapshot);
    installed = voting ? installed : installed.at(NodeIdentity.Stage.READY);
    files.save(installed);
    files.discardCopy();
    return installed;
  }
}
